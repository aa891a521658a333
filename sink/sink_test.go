package sink_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// A probe stands for every outside party, and notes whether any was reached.
type probe struct{ reached bool }

var errReached = errors.New("reached")

func (p *probe) reach() error { p.reached = true; return errReached }

func (p *probe) QueryContext(context.Context, string, ...any) (*sql.Rows, error) {
	return nil, p.reach()
}
func (p *probe) ExecContext(context.Context, string, ...any) (sql.Result, error) {
	return nil, p.reach()
}
func (p *probe) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return nil, p.reach()
}
func (p *probe) DialContext(context.Context, string, string) (net.Conn, error) { return nil, p.reach() }
func (p *probe) Send(context.Context, sink.Message) error                      { return p.reach() }
func (p *probe) Write([]byte) (int, error)                                     { return 0, p.reach() }

func (p *probe) Compile(allowlist.Catalog) (allowlist.Engine, error) {
	return probeEngine{probe: p}, nil
}

type probeEngine struct {
	allowlist.Engine
	probe *probe
}

func (probeEngine) Check(string) error { return nil }

func (e probeEngine) Run(context.Context, *sql.DB, allowlist.Run, func([]any) bool) ([]string, error) {
	return nil, e.probe.reach()
}

// A method is one sink method, ready to call with a real proof or a zero one.
type method struct {
	needs []capability.Permit
	call  func(ctx context.Context, g capability.Grant, zero bool) error
}

func using[P any](proof P, call func(context.Context, capability.Grant, P) error, needs ...capability.Permit) method {
	return method{needs, func(ctx context.Context, g capability.Grant, zero bool) error {
		if zero {
			return call(ctx, g, *new(P))
		}
		return call(ctx, g, proof)
	}}
}

func returning[P, R any](proof P, call func(context.Context, capability.Grant, P) (R, error), needs ...capability.Permit) method {
	return using(proof, func(ctx context.Context, g capability.Grant, p P) error { return errOf(call(ctx, g, p)) }, needs...)
}

func errOf[R any](_ R, err error) error { return err }

func interpreter(t *testing.T, program string, opts ...sandbox.Option) sandbox.Interpreter {
	t.Helper()
	i, err := sandbox.NewInterpreter(program, opts...)
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	return i
}

type empty struct{}

// A world has one of each sink. Each call of methods makes new policies for them.
type world struct {
	probe
	root  string
	files *sink.Files
	web   *sink.HTTP
	db    *sink.SQL
	pool  *sink.SQL
	shell *sink.Shell
	code  *sink.Code
	pages *sink.Template
	mail  *sink.Mail
	deser *sink.Deser
	eval  *sink.Eval
	tool  *sink.Tool[empty, empty]
}

func newWorld(t *testing.T) *world {
	w := &world{root: testenv.Tree(t, map[string]string{"a.txt": "a"})}
	w.files, w.web, w.db = sink.NewFiles(), sink.NewHTTP(sink.WithResolver(w), sink.WithDialer(w)), sink.NewSQL(w)
	w.shell, w.pages, w.deser, w.eval = sink.NewShell(sink.WithWorkDir(w.root)), sink.NewTemplate(), sink.NewDeser(), sink.NewEval()
	w.pool, w.code, w.mail = sink.NewSQL(new(sql.DB)), sink.NewCode(), sink.NewMail("shop@example.com", w)
	w.tool = sink.NewTool("probe", schema.MustFor[empty](), func(context.Context, empty) (empty, error) { return empty{}, w.reach() })
	return w
}

func (w *world) methods(toolSchema schema.Schema[empty]) map[string]method {
	type (
		ctx   = context.Context
		grant = capability.Grant
		path  = allowlist.Path
	)
	dir, hosts, endpoint := allowlist.MustDir(w.root), allowlist.MustHosts("https://a.example"), param.MustEndpoint("POST", "https://a.example/")
	query, command, page := param.MustSQL("SELECT 1"), param.MustCommand("mkdir ran"), param.MustTemplate("page")
	format, arith, f := codec.JSON(), codec.MustArith(), w.files
	file, fresh, top := must.Get(dir.Check("a.txt")), must.Get(dir.Check("new")), must.Get(dir.Check("."))
	tables := allowlist.MustTables(w, []allowlist.Table{{Name: "t", Columns: []string{"c"}}})
	commands := allowlist.MustCommands(dir, []allowlist.Program{{Name: "mkdir", Rest: allowlist.WritableArg()}})
	interpreter, _ := sandbox.NewInterpreter("true") // the test skips it where there is no jail
	script, _ := interpreter.Check("")
	markup, recipients := allowlist.MustMarkup(), allowlist.MustRecipients("@a.example")
	to, answer := must.Get(recipients.Check([]string{"b@a.example"}, nil, nil)), must.Get(page.Bind(must.Get(markup.Render("a"))))
	send := []capability.Permit{w.mail.AllowSend(recipients), w.mail.AllowBody(page), w.mail.AllowMarkup(markup)}
	read, write := f.AllowRead(dir), f.AllowWrite(dir)
	return map[string]method{
		"Files.ReadFile":  returning(file, f.ReadFile, read),
		"Files.ReadRange": using(file, func(c ctx, g grant, p path) error { return errOf(f.ReadRange(c, g, p, 0, 1)) }, read),
		"Files.Stat":      returning(file, f.Stat, read),
		"Files.ReadDir":   returning(top, f.ReadDir, read),
		"Files.Walk": using(top, func(c ctx, g grant, p path) error {
			return f.Walk(c, g, p, func(path, fs.DirEntry) error { return w.reach() })
		}, read),
		"Files.FS":        using(dir, func(c ctx, g grant, d allowlist.Dir) error { return errOf(fs.ReadFile(f.FS(c, g, d), "a.txt")) }, read),
		"Files.WriteFile": using(fresh, func(c ctx, g grant, p path) error { return f.WriteFile(c, g, p, nil) }, write),
		"Files.ReadWith": using(file, func(c ctx, g grant, p path) error {
			return f.ReadWith(c, g, p, func(*io.SectionReader) error { return w.reach() })
		}, read),
		"Files.WriteFileAll": using(fresh, func(c ctx, g grant, p path) error { return f.WriteFileAll(c, g, p, nil) }, write),
		"Files.EditFile": using(file, func(c ctx, g grant, p path) error {
			return f.EditFile(c, g, p, func([]byte) ([]byte, error) { return nil, w.reach() })
		}, read, write),
		"Files.Apply":     using(changesThatAddAFile(dir), f.Apply, write),
		"Files.MkdirAll":  using(fresh, f.MkdirAll, write),
		"Files.Remove":    using(file, f.Remove, write),
		"Files.Rename":    using(file, func(c ctx, g grant, p path) error { return f.Rename(c, g, p, fresh) }, read, write),
		"Files.Rename to": using(fresh, func(c ctx, g grant, p path) error { return f.Rename(c, g, file, p) }, read, write),

		"HTTP.Get": returning(must.Get(hosts.Check("https://a.example")), w.web.Get, w.web.AllowGet(hosts)),
		"HTTP.Do":  returning(must.Get(endpoint.Bind()), w.web.Do, w.web.AllowDo(endpoint)),
		"HTTP.Client": using(hosts, func(c ctx, g grant, h allowlist.Hosts) error {
			return errOf(body(w.web.Client(g, h).Do(must.Get(http.NewRequestWithContext(c, http.MethodPut, "https://a.example", nil)))))
		}, w.web.AllowMethod(http.MethodPut, hosts)),

		"SQL.Query":         returning(must.Get(query.Bind()), w.db.Query, w.db.AllowQuery(query)),
		"SQL.Exec":          returning(must.Get(query.Bind()), w.db.Exec, w.db.AllowExec(query)),
		"SQL.Select":        returning(must.Get(tables.Check("")), w.pool.Select, w.pool.AllowSelect(tables)),
		"Shell.Run":         returning(must.Get(command.Bind()), w.shell.Run, w.shell.AllowRun(command)),
		"Shell.RunPipeline": returning(must.Get(commands.Check("mkdir ran")), w.shell.RunPipeline, w.shell.AllowRunPipeline(commands)),
		"Code.Run":          using(script, func(c ctx, g grant, s sandbox.Script) error { return errOf(w.code.Run(c, g, s)) }, w.code.AllowRun(interpreter)),
		"Template.Render": using(must.Get(page.Bind(nil)), func(c ctx, g grant, p param.Page) error {
			return w.pages.Render(c, g, w, p)
		}, w.pages.AllowRender(page)),
		"Template.Render markup": using(answer, func(c ctx, g grant, p param.Page) error {
			return w.pages.Render(c, g, w, p)
		}, w.pages.AllowRender(page), w.pages.AllowMarkup(markup)),
		"Template.WriteHTML": using(must.Get(markup.Render("a")), func(c ctx, g grant, h allowlist.HTML) error {
			return w.pages.WriteHTML(c, g, w, h)
		}, w.pages.AllowMarkup(markup)),
		"Template.WriteMarkdown": using(must.Get(markup.Filter("a")), func(c ctx, g grant, m allowlist.Markdown) error {
			return w.pages.WriteMarkdown(c, g, w, m)
		}, w.pages.AllowMarkup(markup)),
		"Template.Stream": using(markup, func(c ctx, g grant, m allowlist.Markup) error { return errOf(w.pages.Stream(c, g, w, m)) }, w.pages.AllowMarkup(markup)),
		"Mail.Send":       using(to, func(c ctx, g grant, a allowlist.Addresses) error { return w.mail.Send(c, g, a, "", answer) }, send...),
		"Mail.Send body":  using(answer, func(c ctx, g grant, p param.Page) error { return w.mail.Send(c, g, to, "", p) }, send...),
		"Deser.Decode": using(must.Get(format.Check([]byte("true"))), func(c ctx, g grant, d codec.Doc) error {
			return w.deser.Decode(c, g, d, &w.reached)
		}, w.deser.AllowDecode(format)),
		"Eval.Eval": using(must.Get(arith.Check("1")), func(c ctx, g grant, e codec.Expr) error {
			return errOf(w.eval.Eval(c, g, e, nil))
		}, w.eval.AllowEval(arith)),
		"Tool.Call": returning(must.Get(toolSchema.Parse(nil)), w.tool.Call, w.tool.AllowCall()),
		"Tool.CallUsing": using(must.Get(toolSchema.Parse(nil)), func(c ctx, g grant, args schema.Valid[empty]) error {
			return errOf(w.tool.CallUsing(c, g, args))
		}, w.tool.AllowCall()),
	}
}

func changesThatAddAFile(dir allowlist.Dir) sandbox.Changes {
	ws := must.Get(sandbox.NewWorkspace(context.Background(), dir))
	defer ws.Close()
	if err := os.WriteFile(filepath.Join(ws.Dir().Root(), "applied"), nil, 0o600); err != nil {
		panic(err)
	}
	return must.Get(ws.Changes(context.Background()))
}

func (w *world) assertUntouched(t *testing.T) {
	t.Helper()
	assert.False(t, w.reached)
	assert.Equal(t, map[string]string{"a.txt": "a"}, snapshot(t, w.root))
}

// snapshot reads a folder back in the form that testenv.Tree takes.
func snapshot(t *testing.T, root string) map[string]string {
	t.Helper()
	found := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		switch full := filepath.Join(root, name); {
		case err != nil, name == ".":
		case e.IsDir():
			found[name+"/"] = ""
		case e.Type().IsRegular():
			found[name] = string(must.Get(os.ReadFile(full)))
		default:
			found[name] = "-> " + must.Get(os.Readlink(full))
		}
		return err
	}))
	return found
}

func permitsOf(methods map[string]method, except ...capability.Permit) capability.Grant {
	var permits []capability.Permit
	for _, m := range methods {
		for _, p := range m.needs {
			if len(except) == 0 || p != except[0] {
				permits = append(permits, p)
			}
		}
	}
	return capability.New(permits...)
}

func TestEveryMethodChecksTheGrantFirst(t *testing.T) {
	for name := range newWorld(t).methods(schema.MustFor[empty]()) {
		t.Run(name, func(t *testing.T) {
			if name == "Code.Run" {
				interpreter(t, "true")
			}
			w, ctx := newWorld(t), t.Context()
			all := w.methods(w.tool.Schema())
			m, full := all[name], permitsOf(all)

			testenv.Refused(t, m.call(ctx, full, true), sinksafe.CodeNoProof)
			testenv.Refused(t, m.call(ctx, capability.Grant{}, false), sinksafe.CodeNotGranted)
			testenv.Refused(t, m.call(ctx, capability.New(), false), sinksafe.CodeNotGranted)
			testenv.Refused(t, m.call(ctx, full.WithTimeout(-time.Second), false), sinksafe.CodeExpired)
			twin := w.methods(schema.MustFor[empty]())[name]
			testenv.Refused(t, twin.call(ctx, full, false), sinksafe.CodeNotGranted, "an equal policy that was not granted")
			for _, p := range m.needs {
				testenv.Refused(t, m.call(ctx, permitsOf(all, p), false), sinksafe.CodeNotGranted, "every operation but %v", p)
			}
			revoked := full.Narrow(m.needs...)
			revoked.Revoke()
			testenv.Refused(t, m.call(ctx, revoked, false), sinksafe.CodeRevoked)
			ended, cancel := context.WithCancel(ctx)
			cancel()
			require.ErrorIs(t, m.call(ended, full, false), context.Canceled)
			w.assertUntouched(t)

			if err := m.call(ctx, capability.New(m.needs...), false); err != nil {
				require.ErrorIs(t, err, errReached, "its own permits are enough")
			}
		})
	}
}

func TestEveryMethodIsInTheTable(t *testing.T) {
	w := newWorld(t)
	methods := w.methods(w.tool.Schema())
	for _, s := range []any{w.files, w.web, w.db, w.shell, w.code, w.mail, w.pages, w.deser, w.eval, w.tool} {
		typ := reflect.TypeOf(s)
		name, _, _ := strings.Cut(typ.Elem().Name(), "[")
		for m := range typ.Methods() {
			for in := range m.Type.Ins() {
				if in == reflect.TypeFor[capability.Grant]() {
					assert.NotNil(t, methods[name+"."+m.Name].call, "%s.%s", name, m.Name)
				}
			}
		}
	}
}

func TestPermitWorksOnlyOnItsOwnSink(t *testing.T) {
	arith := codec.MustArith()
	expr, issuer := must.Get(arith.Check("1")), sink.NewEval()
	testenv.Refused(t, errOf(sink.NewEval().Eval(t.Context(), capability.New(issuer.AllowEval(arith)), expr, nil)), sinksafe.CodeNotGranted)
	var zero sink.Eval
	testenv.Refused(t, errOf(zero.Eval(t.Context(), capability.New(zero.AllowEval(arith)), expr, nil)), sinksafe.CodeNoProof)
}

func TestLogNamesTheDecisionButNoValue(t *testing.T) {
	var log bytes.Buffer
	db := sink.NewSQL(new(probe), sink.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	q := param.MustSQL("SELECT ?")
	stmt, grant := must.Get(q.Bind("private")), capability.New(db.AllowExec(q))

	require.ErrorIs(t, errOf(db.Exec(t.Context(), grant, stmt)), errReached)
	testenv.Refused(t, errOf(db.Query(t.Context(), grant, stmt)), sinksafe.CodeNotGranted)
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	require.Len(t, lines, 2)
	assert.Contains(t, lines[0], `level=INFO msg=allowed op=sql.exec subject="SELECT ?" failed=true`)
	assert.Contains(t, lines[1], `level=WARN msg=refused op=sql.query subject="SELECT ?" rejection.code=not_granted`)
	assert.NotContains(t, log.String(), "private")
}

func body(resp *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return string(data), err
}
