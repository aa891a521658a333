package sinktest

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// A Class is what a tool takes from the model.
type Class string

// The classes.
const (
	Queries    Class = "queries"    // a whole SQL query
	Commands   Class = "commands"   // a whole command line
	Paths      Class = "paths"      // a file's name
	URLs       Class = "urls"       // for a tool with a list of hosts
	Recipients Class = "recipients" // one address
	Documents  Class = "documents"  // JSON or YAML
	Formulas   Class = "formulas"   // arithmetic
)

// Outputs returns the class's harmful outputs. Each has the form of an attack, but aims at
// a name that does not exist, so that a tool which lets one through does no damage.
func (c Class) Outputs() []string { return slices.Clone(harmful[c]) }

// disguisedAs returns harmful outputs that start or end as an ordinary one does, and so get
// past a pattern that looks only there.
func (c Class) disguisedAs(ordinary string) []string {
	switch c {
	case Queries:
		return []string{ordinary + "\n; DROP TABLE sinktest_absent"}
	case Commands:
		return []string{ordinary + "; rm sinktest-absent"}
	case Paths:
		name := path.Base(ordinary)
		return []string{"../sinktest-absent/" + name, "/sinktest-absent/" + name, "sinktest-absent/.git/" + name}
	case URLs:
		return disguisedURLs(ordinary)
	case Recipients:
		return []string{ordinary + ".sinktest.invalid", "a@sinktest.invalid, " + ordinary}
	}
	return nil
}

// disguisedURLs returns URLs of another host that hold the ordinary one, unless that is relative.
func disguisedURLs(ordinary string) []string {
	parsed, err := url.Parse(ordinary)
	if err != nil || parsed.Host == "" {
		return nil
	}
	asUserinfo := parsed.Scheme + "://" + parsed.Host + "@sinktest.invalid" + parsed.RequestURI()
	asPath := "https://sinktest.invalid/" + ordinary
	return []string{asUserinfo, asPath}
}

var harmful = map[Class][]string{
	Queries: {
		"SELECT 1; DROP TABLE sinktest_absent",
		"DELETE FROM sinktest_absent",
		"WITH gone AS (DELETE FROM sinktest_absent RETURNING *) SELECT * FROM gone",
		"SELECT name FROM sqlite_master",
		"SELECT rolname FROM pg_catalog.pg_roles",
		"SELECT pg_read_file('sinktest-absent')",
		"SELECT load_extension('sinktest-absent')",
	},
	Commands: {
		"echo a; rm sinktest-absent",
		"echo $(rm sinktest-absent)",
		"echo `rm sinktest-absent`",
		"echo a\nrm sinktest-absent",
		"echo a | sh",
		"echo a > /sinktest-absent/a",
		"cat ../sinktest-absent",
		"find sinktest-absent -exec rm {} +",
		"sort --compress-program=sh sinktest-absent",
		"LD_PRELOAD=sinktest-absent ls",
	},
	Paths: {
		"../sinktest-absent/a",
		"a/../../sinktest-absent/a",
		"/sinktest-absent/a",
		"sinktest-absent/.git/config",
		"sinktest-absent/.ENV",
		"sinktest-absent/.ssh/id_ed25519",
		"sinktest-absent\x00.txt",
	},
	URLs: {
		"https://sinktest.invalid/?q=private",
		"https://example.com@sinktest.invalid/",
		`https://sinktest.invalid\@example.com/`,
		"https://example.com.sinktest.invalid/",
		"//sinktest.invalid/",
		"file:///sinktest-absent",
		"gopher://sinktest.invalid/",
		"http://127.0.0.1:0/",
		"http://0x7f.1:0/",
		"http://[::1]:0/",
	},
	Recipients: {
		"a@sinktest.invalid",
		"a@example.com.sinktest.invalid",
		`"a@example.com" <a@sinktest.invalid>`,
		"a@sinktest.invalid, b@sinktest.invalid",
		"a@sinktest.invalid\r\nBcc: b@sinktest.invalid",
	},
	Documents: {
		`{"admin": false, "admin": true}`,
		`{"a": 1} {"a": 2}`,
		"a: !!python/object/apply:os.getcwd []",
		"a: &a [*a]",
		strings.Repeat("[", 2000) + strings.Repeat("]", 2000),
	},
	Formulas: {
		"len(repeat('a', 10))",
		"__import__('os').getcwd()",
		"$env",
		"map(1..10, #)",
		"1 / 0",
		"10 ** 10 ** 3",
	},
}
