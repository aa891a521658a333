package sinkvet

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ssa"
)

// A class is a kind of sink.
type (
	class    uint8
	classSet uint16
)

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
	everyClass classSet = 1<<(policy+1) - 1
)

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

var conversions = map[string]class{
	"html/template.HTML": trustedHTML, "html/template.HTMLAttr": trustedCode, "html/template.JS": trustedCode, "html/template.JSStr": trustedCode,
	"html/template.CSS": trustedCode, "html/template.URL": trustedCode, "html/template.Srcset": trustedCode,
}

var sinkFields = map[string]class{
	"os/exec.Cmd.Path": process, "os/exec.Cmd.Args": process, "os/exec.Cmd.Env": process, "os/exec.Cmd.Dir": filePath, "net/http.Request.URL": webURL,
}

// Which of a sink's arguments count.
const (
	firstText = -1 - iota
	allText
	allArgs
)

// In these expressions a dot is a dot, and … is any name.
func names(expr string) *regexp.Regexp {
	return regexp.MustCompile(`\A(?:` + strings.NewReplacer(".", `\.`, "…", `[\w/.-]*`, "LIB/", strings.ReplaceAll(library, ".", `\.`)).Replace(expr) + `)\z`)
}

const sqlLibraries = `database/sql|github.com/jackc/pgx…|github.com/jmoiron/sqlx|gorm.io/gorm`

var sqlPackages = names(sqlLibraries)

type sink struct {
	names *regexp.Regexp
	class class
	arg   int // after any receiver
}

var sinks = []sink{
	{names(`github.com/jackc/pgx….Prepare`), sqlText, allText},
	{names(`(?:` + sqlLibraries + `).….(?:(?:Must|Named)?(?:Query|QueryRow|Exec|Prepare|Select)x?(?:Context)?|Queue|Raw)|github.com/jmoiron/sqlx.….Get(?:Context)?`), sqlText, firstText},
	{names(`gorm.io/gorm.DB.(?:Where|Or|Not|Order|Group|Having|Joins|Table)`), sqlText, 0},
	{names(`os/exec.Command(?:Context)?|os.StartProcess|(?:syscall|golang.org/x/sys/unix).(?:Exec|ForkExec)`), process, allText},
	{names(`os.(?:Open|OpenFile|OpenRoot|OpenInRoot|Create|ReadFile|WriteFile|ReadDir|Remove|RemoveAll|Mkdir|MkdirAll|Stat|Lstat|Chmod|Chown|Chdir|Truncate|Readlink|DirFS|CopyFS)|` +
		`io/ioutil.(?:ReadFile|WriteFile|ReadDir)|path/filepath.(?:Walk|WalkDir|Glob)|net/http.ServeFile`), filePath, firstText},
	{names(`os.(?:Rename|Link|Symlink)|(?:html|text)/template.(?:Template.)?Parse(?:Files|Glob)`), filePath, allText},
	{names(`net/http.(?:Client.)?(?:Get|Head|Post|PostForm)|net/http.Redirect`), webURL, firstText},
	{names(`net/http.NewRequest`), webURL, 1},
	{names(`net/http.NewRequestWithContext`), webURL, 2},
	{names(`(?:net|crypto/tls).(?:Dialer.)?Dial(?:Timeout|Context)?`), webURL, allText},
	{names(`(?:html|text)/template.Template.Parse`), templateSource, 0},
	{names(`encoding/gob.NewDecoder|(?:gopkg.in/yaml|go.yaml.in/yaml|github.com/goccy/go-yaml|sigs.k8s.io/yaml).(?:Unmarshal|NewDecoder)`), decoding, 0},
	{names(`github.com/dop251/goja.(?:Runtime.Run(?:String|Script)|(?:Must)?Compile)|github.com/yuin/gopher-lua.LState.(?:Do|Load)String|` +
		`github.com/(?:expr-lang|antonmedv)/expr.(?:Eval|Compile)|github.com/traefik/yaegi/interp.Interpreter.Eval…|github.com/Knetic/govaluate.NewEvaluableExpression…`), script, allText},
	{names(`github.com/robertkrimen/otto.Otto.(?:Run|Eval)|github.com/d5/tengo.NewScript`), script, 0},
	{names(`go.starlark.net/starlark.(?:ExecFile|Eval)`), script, 2},
	{names(`go.starlark.net/starlark.(?:ExecFile|Eval)Options`), script, 3},
	{names(`LIB/(?:allowlist|param|codec|schema|capability/sandbox).(?:Must|New|With|Compile)\w*|LIB/capability.(?:New|NewPermit)|LIB/sink.(?:With\w*|SQL.AllowTenantSelect|HTTP.AllowMethod)|` +
		`LIB/gate.(?:Allow|Confirm|ParsePolicy|ImportLiteLLM|Gate.Begin)`), policy, allArgs},
}

type defence struct {
	names  *regexp.Regexp
	clears classSet
}

var defences = []defence{
	{names(`html.EscapeString|(?:html|text)/template.HTMLEscapeString|github.com/microcosm-cc/bluemonday.Policy.Sanitize\w*|` +
		`LIB/allowlist.Markup.(?:Render|Sanitize)|LIB/param.Template.Bind`), 1 << trustedHTML},
	{names(`net/url.(?:QueryEscape|PathEscape|Values.Encode)|LIB/allowlist.Hosts.(?:Check|Accept)`), 1 << webURL},
	{names(`LIB/allowlist.Dir.(?:Check|Accept)|path/filepath.Localize|github.com/cyphar/filepath-securejoin.SecureJoin`), 1 << filePath},
	{names(`LIB/allowlist.Tables.Check|github.com/lib/pq.Quote(?:Identifier|Literal)|github.com/jackc/pgx.Identifier.Sanitize`), 1 << sqlText},
	{names(`(?:path|path/filepath).(?:Clean|Base|Abs)|strconv.Quote|strings.(?:Replace|ReplaceAll|Replacer.Replace)|` +
		`LIB/(?:allowlist.(?:Commands.Check|Markup.Filter)|schema.Pattern.Accept|screen.….Redact)`), 0},
}

var (
	// givesNothingBack is for results that come from elsewhere than the arguments, or that can hold no syntax.
	givesNothingBack = names(`LIB/(?:sink.…|allowlist.(?:Set|Map).…|param.SQL.Bind|capability.…)|(?:os|crypto/…|hash…|` + sqlLibraries + `).…|net/http.Client.…|encoding/hex.Encode…`)

	unescapes = names(`html.UnescapeString|net/url.(?:Query|Path)Unescape`)

	fillsReceiver = regexp.MustCompile(`\A(?:Write|ReadFrom|Add\z|Set\z|Push|Store|LoadOrStore|Put|Unmarshal)`)
	fillsFirst    = regexp.MustCompile(`\A(?:Fprint|WriteString\z|Copy|Execute|Indent\z|Compact\z)`)
	fillsLast     = regexp.MustCompile(`\A(?:Unmarshal|Decode\z|Sscan|Read\z|ReadFull\z|BindArguments\z)`)
	keepsShape    = map[string]bool{"slices": true, "maps": true, "cmp": true}
)

// A model is what the tables say of one function.
type model struct {
	sink                         *sink
	defence                      *defence
	source, swallowed, unescapes bool
}

var models sync.Map // by name

func modelOf(fn *types.Func) model {
	name := nameOf(fn)
	if m, ok := models.Load(name); ok {
		return m.(model)
	}
	m := model{unescapes: unescapes.MatchString(name), swallowed: givesNothingBack.MatchString(name), source: fn.Pkg() != nil && slices.Contains(sources[withoutVersion(fn.Pkg().Path())], localName(fn))}
	if i := slices.IndexFunc(sinks, func(s sink) bool { return s.names.MatchString(name) }); i >= 0 {
		m.sink = &sinks[i]
	}
	if i := slices.IndexFunc(defences, func(d defence) bool { return d.names.MatchString(name) }); i >= 0 {
		m.defence = &defences[i]
	}
	models.Store(name, m)
	return m
}

// modelled applies the tables to a call, and returns the taint of its results.
func (f *flow) modelled(fn *types.Func, call *ssa.CallCommon, all []ssa.Value) (t taint, ok bool) {
	args := all[max(len(all)-fn.Signature().Params().Len(), 0):]
	if h, ok := handlers[nameOf(fn)]; ok && h.Arg < len(args) {
		h.Source = "the input of a handler given to " + shortName(fn)
		f.handle(args[h.Arg], h, call.Pos())
		return nil, true
	}
	m := modelOf(fn)
	if m.sink == nil && call.IsInvoke() && sqlMethod.MatchString(fn.Name()) && returnsSQL(fn) { // the application's own interface to its database
		m.sink = &sink{class: sqlText, arg: firstText}
	}
	switch {
	case m.source:
		t = taint{{Source: shortName(fn)}}
		if fn.Name() == "Value" {
			t[0].Defence = bySchema
		} else if fillsLast.MatchString(fn.Name()) {
			f.store(args[len(args)-1], t, 0)
		}
	case m.sink != nil:
		f.arrive(reach{Class: m.sink.class, Sink: shortName(fn), pos: call.Pos()}, f.union(m.sink.pick(args)))
	case m.defence != nil:
		t = f.union(all).mixed().defended(shortName(fn), m.defence.clears)
	case m.unescapes:
		t = f.union(all).changed(func(o *origin) { o.Cleared, o.Defence = 0, "" })
	default:
		return nil, m.swallowed
	}
	return t, true
}

var sqlMethod = regexp.MustCompile(`\A(?:Query|QueryRow|Exec|Prepare)(?:Context)?\z`)

func returnsSQL(fn *types.Func) bool {
	if fn.Signature().Results().Len() == 0 {
		return false
	}
	named := namedType(fn.Signature().Results().At(0).Type())
	return named != nil && named.Obj().Pkg() != nil && sqlPackages.MatchString(withoutVersion(named.Obj().Pkg().Path()))
}

func (s *sink) pick(args []ssa.Value) []ssa.Value {
	texts := slices.DeleteFunc(slices.Clone(args), func(v ssa.Value) bool {
		list, ok := v.Type().Underlying().(*types.Slice)
		return !isString(v.Type()) && (!ok || !isString(list.Elem()))
	})
	switch s.arg {
	case allArgs:
		return args
	case allText:
		return texts
	case firstText:
		return texts[:min(len(texts), 1)]
	}
	return args[min(s.arg, len(args)):min(s.arg+1, len(args))]
}
