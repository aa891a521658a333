package sinkvet

import (
	"regexp"
)

// A class is a kind of sink.
type class uint8

const (
	sqlText class = iota
	process
	filePath
	webURL
	templateSource
	trustedHTML
	trustedCode
	decoding
	script
	policy
	classCount
)

// A classSet has one bit for each class.
type classSet uint16

const (
	noClass    classSet = 0
	everyClass classSet = 1<<classCount - 1
)

func only(c class) classSet { return 1 << c }

func (s classSet) has(c class) bool { return s&only(c) != 0 }

// classes has, for each, the category of its diagnostics and the words of their messages.
var classes = [...]struct{ name, what, advice string }{
	sqlText:        {"sql", "SQL text", "use param.SQL or allowlist.Tables, with sink.SQL"},
	process:        {"process", "a process", "use param.Command or allowlist.Commands, with sink.Shell"},
	filePath:       {"path", "a path", "use allowlist.Dir with sink.Files"},
	webURL:         {"url", "a URL", "use allowlist.Hosts or param.Endpoint, with sink.HTTP"},
	templateSource: {"template", "template source", "make it data for a param.Template, with sink.Template"},
	trustedHTML:    {"html", "trusted HTML", "use allowlist.Markup with sink.Template"},
	trustedCode:    {"html", "trusted page code", "make it data for a param.Template, with sink.Template"},
	decoding:       {"decoding", "a decoder", "use codec.Format with sink.Deser"},
	script:         {"script", "an interpreter", "use codec.Arith with sink.Eval, or sandbox.Interpreter with sink.Code"},
	policy:         {"policy", "a policy or grant", "build those from configuration and the login"},
}

// sinkConversions are the string types that html/template trusts, so a conversion to one is XSS.
var sinkConversions = map[string]class{
	"html/template.HTML":     trustedHTML,
	"html/template.HTMLAttr": trustedCode,
	"html/template.JS":       trustedCode,
	"html/template.JSStr":    trustedCode,
	"html/template.CSS":      trustedCode,
	"html/template.URL":      trustedCode,
	"html/template.Srcset":   trustedCode,
}

// sinkFields are the fields that model output must not be stored in.
var sinkFields = map[string]class{
	"os/exec.Cmd.Path":     process,
	"os/exec.Cmd.Args":     process,
	"os/exec.Cmd.Env":      process,
	"os/exec.Cmd.Dir":      filePath,
	"net/http.Request.URL": webURL,
}

// A sink is a set of functions that model output must not be passed to.
type sink struct {
	class class
	arg   int // which argument counts, after any receiver: an index, or one of the constants below
	names nameSet
}

const (
	firstText = -1 - iota // the first string, or slice of strings
	allText
	allArgs
)

const sqlLibraries = `(?:database/sql|github.com/jackc/pgx…|github.com/jmoiron/sqlx|gorm.io/gorm)`

var (
	sqlPackages = names(sqlLibraries)
	sqlMethod   = regexp.MustCompile(`\A(?:Query|QueryRow|Exec|Prepare)(?:Context)?\z`)
)

// sinks are tried in order.
var sinks = []sink{
	// SQL injection.
	{sqlText, allText, names(`github.com/jackc/pgx….Prepare`)},
	{sqlText, firstText, names(
		sqlLibraries+`.….(?:Must|Named)?(?:Query|QueryRow|Exec|Prepare|Select)x?(?:Context)?`,
		sqlLibraries+`.….(?:Queue|Raw)`,
		`github.com/jmoiron/sqlx.….Get(?:Context)?`,
	)},
	{sqlText, 0, names(`gorm.io/gorm.DB.(?:Where|Or|Not|Order|Group|Having|Joins|Table)`)},

	// Command injection.
	{process, allText, names(
		`os/exec.Command(?:Context)?`,
		`os.StartProcess`,
		`(?:syscall|golang.org/x/sys/unix).(?:Exec|ForkExec)`,
	)},

	// Path traversal.
	{filePath, firstText, names(
		`os.(?:Open|OpenFile|OpenRoot|OpenInRoot|Create|ReadFile|WriteFile|ReadDir|Remove|RemoveAll)`,
		`os.(?:Mkdir|MkdirAll|Stat|Lstat|Chmod|Chown|Chdir|Truncate|Readlink|DirFS|CopyFS)`,
		`io/ioutil.(?:ReadFile|WriteFile|ReadDir)`,
		`path/filepath.(?:Walk|WalkDir|Glob)`,
		`net/http.ServeFile`,
	)},
	{filePath, allText, names(
		`os.(?:Rename|Link|Symlink)`,
		`(?:html|text)/template.(?:Template.)?Parse(?:Files|Glob)`,
	)},

	// SSRF and open redirects.
	{webURL, firstText, names(`net/http.(?:Client.)?(?:Get|Head|Post|PostForm)`, `net/http.Redirect`)},
	{webURL, 1, names(`net/http.NewRequest`)},
	{webURL, 2, names(`net/http.NewRequestWithContext`)},
	{webURL, allText, names(`(?:net|crypto/tls).(?:Dialer.)?Dial(?:Timeout|Context)?`)},

	// Template injection.
	{templateSource, 0, names(`(?:html|text)/template.Template.Parse`)},

	// Unsafe deserialization.
	{decoding, 0, names(
		`encoding/gob.NewDecoder`,
		`(?:gopkg.in/yaml|go.yaml.in/yaml|github.com/goccy/go-yaml|sigs.k8s.io/yaml).(?:Unmarshal|NewDecoder)`,
	)},

	// Code injection.
	{script, allText, names(
		`github.com/dop251/goja.(?:Runtime.Run(?:String|Script)|(?:Must)?Compile)`,
		`github.com/yuin/gopher-lua.LState.(?:Do|Load)String`,
		`github.com/(?:expr-lang|antonmedv)/expr.(?:Eval|Compile)`,
		`github.com/traefik/yaegi/interp.Interpreter.Eval…`,
		`github.com/Knetic/govaluate.NewEvaluableExpression…`,
	)},
	{script, 0, names(`github.com/robertkrimen/otto.Otto.(?:Run|Eval)`, `github.com/d5/tengo.NewScript`)},
	{script, 2, names(`go.starlark.net/starlark.(?:ExecFile|Eval)`)},
	{script, 3, names(`go.starlark.net/starlark.(?:ExecFile|Eval)Options`)},

	// A model that shapes its own policy or grant.
	{policy, allArgs, names(
		library+`(?:allowlist|param|codec|schema|capability/sandbox).(?:Must|New|With|Compile)\w*`,
		library+`capability.New`,
		library+`capability.NewPermit`,
		library+`sink.With\w*`,
		library+`sink.SQL.AllowTenantSelect`,
		library+`sink.HTTP.AllowMethod`,
		library+`gate.Allow`,
		library+`gate.Confirm`,
		library+`gate.ParsePolicy`,
		library+`gate.ImportLiteLLM`,
		library+`gate.Gate.Begin`,
	)},
}

// A defence is a set of functions whose result is safe for some classes of sink.
type defence struct {
	clears classSet
	names  nameSet
}

var defences = []defence{
	{only(trustedHTML), names(
		`html.EscapeString`,
		`(?:html|text)/template.HTMLEscapeString`,
		`github.com/microcosm-cc/bluemonday.Policy.Sanitize\w*`,
		library+`allowlist.Markup.Render`,
		library+`allowlist.Markup.Sanitize`,
		library+`param.Template.Bind`,
	)},
	{only(webURL), names(
		`net/url.(?:QueryEscape|PathEscape|Values.Encode)`,
		library+`allowlist.Hosts.Check`,
		library+`allowlist.Hosts.Accept`,
	)},
	{only(filePath), names(
		`path/filepath.Localize`,
		`github.com/cyphar/filepath-securejoin.SecureJoin`,
		library+`allowlist.Dir.Check`,
		library+`allowlist.Dir.Accept`,
	)},
	{only(sqlText), names(
		`github.com/lib/pq.Quote(?:Identifier|Literal)`,
		`github.com/jackc/pgx.Identifier.Sanitize`,
		library+`allowlist.Tables.Check`,
	)},
	// These look like defences, so a message names them, but their text is safe for no sink.
	{noClass, names(
		`(?:path|path/filepath).(?:Clean|Base|Abs)`,
		`strconv.Quote`,
		`strings.(?:Replace|ReplaceAll|Replacer.Replace)`,
		library+`allowlist.Commands.Check`,
		library+`allowlist.Commands.CheckContext`,
		library+`allowlist.Markup.Filter`,
		library+`schema.Pattern.Accept`,
		library+`screen.….Redact`,
	)},
}

// unescapers undo a defence.
var unescapers = names(`html.UnescapeString`, `net/url.(?:Query|Path)Unescape`)

// cleanResults are the functions whose results come from elsewhere than their arguments, or can
// hold no syntax.
var cleanResults = names(
	`(?:os|crypto/…|hash…).…`,
	sqlLibraries+`.…`,
	`net/http.Client.…`,
	`encoding/hex.Encode…`,
	library+`sink.…`,
	library+`allowlist.Set.…`,
	library+`allowlist.Map.…`,
	library+`param.SQL.Bind`,
	library+`capability.…`,
)

// These are for the conditions that code branches on.
var (
	// pathChecks stop path traversal.
	pathChecks = []string{"path/filepath.IsLocal", "io/fs.ValidPath"}

	// textChecks stop nothing, but a message names them.
	textChecks = []string{
		"strings.Contains", "strings.ContainsAny", "strings.HasPrefix", "strings.HasSuffix",
		"regexp.Regexp.MatchString",
	}

	// errorConstructors never return nil.
	errorConstructors = []string{"errors.New", "fmt.Errorf"}
)

// These are for a function that has no summary. Its name may tell which argument it fills from
// the others.
var (
	fillsReceiver = regexp.MustCompile(`\A(?:Write|ReadFrom|Add\z|Set\z|Push|Store|LoadOrStore|Put|Unmarshal)`)
	fillsFirst    = regexp.MustCompile(`\A(?:Fprint|WriteString\z|Copy|Execute|Indent\z|Compact\z)`)
	fillsLast     = regexp.MustCompile(`\A(?:Unmarshal|Decode\z|Sscan|Read\z|ReadFull\z|BindArguments\z)`)

	// keepsShape has the packages whose results have the same fields as their arguments.
	keepsShape = map[string]bool{"slices": true, "maps": true, "cmp": true}
)
