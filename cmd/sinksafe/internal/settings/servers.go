package settings

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/sinksafe/sinksafe/internal/data"
)

// A Server is one source of tools. Exactly one of its pointers is set.
type Server struct {
	Name    string
	Timeout time.Duration // of one call; zero for the default of its kind

	// TakesQuotedValues has an upstream's schemas read "5" as 5, for a client that sends only strings.
	TakesQuotedValues bool

	Program   *Program
	Endpoint  *Endpoint
	Files     *Files
	Workspace *Workspace
	Fetch     *Fetch
	Database  *Database

	Line        int
	Fingerprint string // changes when the server must be started again
	Hidden      Hidden // the values of its variables
	Unset       error  // names the first of its variables that the environment lacks
}

// Prefix returns what stands before the name of each of the server's tools.
func (s Server) Prefix() string { return s.Name + "__" }

// IsUpstream reports whether the tools are another MCP server's, and not the gateway's own.
func (s Server) IsUpstream() bool { return s.Program != nil || s.Endpoint != nil }

// A Program is an upstream that speaks over stdio.
type Program struct {
	Command []string
	Dir     string
	Env     []string // each as NAME=value
}

// An Endpoint is an upstream that speaks streamable HTTP.
type Endpoint struct {
	URL     string
	Headers http.Header
}

// MaxNameLength leaves a tool's own name half of the 64 characters that providers take.
const MaxNameLength = 30

// serverName has no two underscores in a row and none at its end, so a prefix has one reading.
var serverName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*(_[A-Za-z0-9-]+)*$`)

// keysByKind has, for the key that gives a server its kind, the further keys of that kind.
var keysByKind = map[string]string{
	"command": "env dir quoted_values", "url": "headers quoted_values",
	"files": "", "workspace": "", "fetch": "", "postgres": "", "mysql": "", "sqlite": "",
}

const kinds = "command, url, files, workspace, fetch, postgres, mysql or sqlite"

func (r *reader) servers(list *data.Value) []Server {
	entries := r.ListOrNone(list)
	r.noteDatabaseFiles(entries)

	var servers []Server
	for _, entry := range entries {
		server := r.server(&entry)
		hasName := func(other Server) bool { return strings.EqualFold(other.Name, server.Name) }
		if slices.ContainsFunc(servers, hasName) {
			r.Fail(entry.Get("name"), "another server is named %s", server.Name)
		}
		if r.Err != nil {
			return nil
		}
		servers = append(servers, server)
	}
	return servers
}

func (r *reader) server(entry *data.Value) Server {
	kind := r.kind(entry)
	r.Object(entry, "name! timeout "+kind+" "+keysByKind[kind])
	if r.Err != nil {
		return Server{}
	}

	server := Server{Line: int(entry.Line), Fingerprint: fingerprint(entry)}
	server.Name = r.text(entry.Get("name"))
	if !serverName.MatchString(server.Name) || len(server.Name) > MaxNameLength {
		r.Fail(entry.Get("name"), "a server's name starts with a letter, and has up to %d letters, digits, dashes and single underscores", MaxNameLength)
	}
	server.Timeout = r.duration(entry.Get("timeout"), 0)
	server.TakesQuotedValues = r.isTrue(entry.Get("quoted_values"))

	takenBefore := len(r.taken)
	switch kind {
	case "command":
		server.Program = r.program(entry)
	case "url":
		server.Endpoint = r.endpoint(entry)
	case "files":
		server.Files = r.files(entry.Get(kind))
	case "workspace":
		server.Workspace = r.workspace(entry.Get(kind))
	case "fetch":
		server.Fetch = &Fetch{Hosts: r.hosts(entry.Get(kind))}
	default:
		server.Database = r.database(entry.Get(kind))
	}
	server.Fingerprint += fmt.Sprintf("%q", r.denied) // which other entries can change
	r.denied = nil
	server.Hidden = hide(r.taken[takenBefore:])
	server.Unset = r.takeUnset()
	return server
}

// kind returns the one key of an entry that says what the server is.
func (r *reader) kind(entry *data.Value) string {
	r.Object(entry, "name! command env dir url headers files workspace fetch postgres mysql sqlite timeout quoted_values")
	kind := ""
	for _, member := range entry.Items {
		if _, isKind := keysByKind[member.Key]; !isKind {
			continue
		}
		if kind != "" {
			r.Fail(&member, "a server has either %s or %s, and not both", kind, member.Key)
		}
		kind = member.Key
	}
	if kind == "" {
		r.Fail(entry, "a server needs one of %s", kinds)
	}
	return kind
}

func (r *reader) program(entry *data.Value) *Program {
	written := entry.Get("command")
	program := &Program{Env: r.environment(entry.Get("env"))}
	for i, word := range r.List(written) {
		if i == 0 {
			r.checkProgram(&word)
		}
		program.Command = append(program.Command, r.withHome(&word, r.expanded(&word)))
	}
	program.Dir = cmp.Or(r.directory(entry.Get("dir")), filepath.Dir(r.path))
	return program
}

// checkProgram finds a whole command line in place of its first word. A path may have spaces.
func (r *reader) checkProgram(word *data.Value) {
	first, _, hasSpace := strings.Cut(r.text(word), " ")
	isPath := strings.ContainsAny(first, `/\`) && (!word.Bare || word.Key == "")
	if hasSpace && !isPath || strings.ContainsAny(first, ",，") {
		r.Fail(word, "command is a list of the program and its arguments, such as [npx, some-server]")
	}
}

func (r *reader) endpoint(entry *data.Value) *Endpoint {
	endpoint := &Endpoint{URL: r.expanded(entry.Get("url")), Headers: http.Header{}}
	parsed, err := url.Parse(endpoint.URL)
	isHTTP := err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !isHTTP && r.unset == nil {
		r.Fail(entry.Get("url"), "url must start with https:// or http://, and have a host")
	}

	for _, member := range r.members(entry.Get("headers"), `{Authorization: "Bearer ${API_TOKEN}"}`) {
		value := r.expanded(&member)
		if !httpguts.ValidHeaderFieldName(member.Key) || !httpguts.ValidHeaderFieldValue(value) {
			r.Fail(&member, "the header %q has a character that HTTP does not allow", member.Key)
		}
		endpoint.Headers.Add(member.Key, value)
	}
	return endpoint
}
