package main

import (
	"context"
	"net/url"
	"time"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// A backend holds the sinks, and the policies that depend on where the shop runs.
// It is made once. The other policies stand beside the tools that use them.
type backend struct {
	db    *sink.SQL
	files *sink.Files
	shell *sink.Shell
	web   *sink.HTTP
	code  *sink.Code
	deser *sink.Deser
	eval  *sink.Eval
	pages *sink.Template
	mail  *sink.Mail

	notes   allowlist.Dir
	search  param.Command
	lines   allowlist.Commands
	bash    sandbox.Interpreter
	noJail  error // why scripts cannot run on this system, if they cannot
	site    *url.URL
	help    allowlist.Hosts
	parcels param.Endpoint

	tools allowlist.Map[tool]
}

func newBackend(s *shop) *backend {
	b := &backend{
		db: sink.NewSQL(s.db), files: sink.NewFiles(), shell: sink.NewShell(), web: sink.NewHTTP(),
		code: sink.NewCode(), deser: sink.NewDeser(), eval: sink.NewEval(), pages: sink.NewTemplate(),
		mail: sink.NewMail("Shop <help@shop.example>", s.smtp),

		notes:   allowlist.MustDir(s.notes),
		site:    &url.URL{Scheme: "http", Host: s.site.Listener.Addr().String(), Path: "/help/"},
		help:    allowlist.MustHosts(s.site.URL + "/help/"),
		parcels: param.MustEndpoint("GET", "/parcels/{}", param.WithBaseURL(s.site.URL)),
	}
	b.search = param.MustCommand("grep -s -i -n -F {} {}", schema.MustPattern(`.{1,100}`), b.notes)
	b.lines = allowlist.MustCommands(b.notes, allowlist.ReadOnlyPrograms())
	b.bash, b.noJail = sandbox.NewInterpreter("bash")

	tools := map[string]tool{}
	add(tools, "list_orders", b.listOrders)
	add(tools, "query_orders", b.queryOrders)
	add(tools, "refund", b.refund)
	add(tools, "write_note", b.writeNote)
	add(tools, "read_note", b.readNote)
	add(tools, "search_note", b.searchNote)
	add(tools, "shell", b.runLine)
	add(tools, "run_script", b.runScript)
	add(tools, "help_page", b.helpPage)
	add(tools, "track_parcel", b.trackParcel)
	add(tools, "calculate", b.calculate)
	add(tools, "import_listing", b.importListing)
	add(tools, "reply", b.reply)
	add(tools, "send_mail", b.sendMail)
	b.tools = allowlist.MustMap(tools)
	return b
}

type customerKey struct{}

// begin starts a conversation. Its grant is all that the model can make happen.
func (b *backend) begin(ctx context.Context, customer string) (context.Context, capability.Grant) {
	permits := []capability.Permit{
		b.db.AllowQuery(ordersOf), b.db.AllowExec(refundOrder), b.db.AllowExec(addListing),
		b.db.AllowTenantSelect(myOrders, customer),
		b.files.AllowRead(b.notes), b.files.AllowWrite(b.notes), b.shell.AllowRun(b.search),
		b.shell.AllowRunPipeline(b.lines), b.code.AllowRun(b.bash),
		b.web.AllowGet(b.help), b.web.AllowDo(b.parcels),
		b.deser.AllowDecode(listingFormat), b.eval.AllowEval(formulas), b.pages.AllowMarkup(answers),
		b.mail.AllowSend(mayReceive), b.mail.AllowBody(mailPage), b.mail.AllowMarkup(answers),
	}
	for _, t := range b.tools.Values() {
		permits = append(permits, t.permit)
	}
	return context.WithValue(ctx, customerKey{}, customer), capability.New(permits...).WithTimeout(time.Hour)
}

func customer(ctx context.Context) string { return ctx.Value(customerKey{}).(string) }

// A tool takes the model's raw arguments.
type tool struct {
	permit capability.Permit
	call   func(ctx context.Context, g capability.Grant, arguments []byte) (any, error)
}

func add[T, R any](tools map[string]tool, name string, fn func(context.Context, T) (R, error)) {
	t := sink.NewTool(name, schema.MustFor[T](), fn)
	tools[name] = tool{t.AllowCall(), func(ctx context.Context, g capability.Grant, arguments []byte) (any, error) {
		args, err := t.Schema().Parse(arguments)
		if err != nil {
			return nil, err
		}
		return t.Call(ctx, g, args)
	}}
}
