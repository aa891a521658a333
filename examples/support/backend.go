package main

import (
	"context"
	"net/url"
	"time"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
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
	noLines error // why command lines cannot run with this system's programs, if they cannot
	bash    sandbox.Interpreter
	noJail  error // why scripts cannot run on this system, if they cannot
	site    *url.URL
	help    allowlist.Hosts
	parcels param.Endpoint
}

func newBackend(s *shop) *backend {
	b := &backend{
		db:    sink.NewSQL(s.db),
		files: sink.NewFiles(),
		shell: sink.NewShell(),
		web:   sink.NewHTTP(),
		code:  sink.NewCode(),
		deser: sink.NewDeser(),
		eval:  sink.NewEval(),
		pages: sink.NewTemplate(),
		mail:  sink.NewMail("Shop <help@shop.example>", s.smtp),

		notes:   allowlist.MustDir(s.notes),
		site:    &url.URL{Scheme: "http", Host: s.site.Listener.Addr().String(), Path: "/help/"},
		help:    allowlist.MustHosts(s.site.URL + "/help/"),
		parcels: param.MustEndpoint("GET", "/parcels/{}", param.WithBaseURL(s.site.URL)),
	}
	b.search = param.MustCommand("grep -s -i -n -F {} {}", schema.MustPattern(`.{1,100}`), b.notes)
	b.lines, b.noLines = allowlist.NewCommands(b.notes, allowlist.ReadOnlyPrograms())
	b.bash, b.noJail = sandbox.NewInterpreter("bash")
	return b
}

func (b *backend) tools() []gate.Tool {
	return []gate.Tool{
		tool("list_orders", b.listOrders, "Lists the customer's orders, sorted by newest or price."),
		tool("query_orders", b.queryOrders, "Runs one SQLite query on the view my_orders."),
		tool("create_refund", b.refund, "Refunds some or all of an order."),
		tool("write_note", b.writeNote, "Saves a note."),
		tool("read_note", b.readNote, "Reads a note."),
		tool("search_note", b.searchNote, "Finds text in a note."),
		tool("shell", b.runLine, "Runs read-only commands, such as grep, on the notes."),
		tool("run_script", b.runScript, "Runs a bash script in a jail, on a copy of a note."),
		tool("help_page", b.helpPage, "Fetches a page under /help/."),
		tool("track_parcel", b.trackParcel, "Says where a parcel is."),
		tool("calculate", b.calculate, "Works out a formula."),
		tool("import_listing", b.importListing, "Adds a listing, given as YAML with a title and cents."),
		tool("reply", b.reply, "Answers the customer in markdown."),
		tool("send_mail", b.sendMail, "Mails the customer or the shop."),
	}
}

func tool[T, R any](name string, fn func(context.Context, T) (R, error), description string) gate.Tool {
	return gate.Of(sink.NewTool(name, schema.MustFor[T](), fn), description)
}

// newGuard asks where a mail's recipients came from. The other tools leave their URLs and
// paths to their sinks.
func newGuard(tools []gate.Tool) *provenance.Guard {
	policy := provenance.Policy{Domains: []string{"shop.example"}, Tools: map[string]provenance.Tool{}}
	for _, t := range tools {
		policy.Tools[t.Name()] = provenance.Tool{NoDestinations: true}
	}
	policy.Tools["send_mail"] = provenance.Tool{Destinations: []string{"to"}}
	return provenance.MustGuard(policy)
}

// grant is all that the model can make happen in one conversation.
func (b *backend) grant(customer string, tools []gate.Tool) capability.Grant {
	permits := []capability.Permit{
		b.db.AllowQuery(ordersOf),
		b.db.AllowExec(refundOrder),
		b.db.AllowExec(addListing),
		b.db.AllowTenantSelect(myOrders, customer),
		b.files.AllowRead(b.notes),
		b.files.AllowWrite(b.notes),
		b.shell.AllowRun(b.search),
		b.shell.AllowRunPipeline(b.lines),
		b.code.AllowRun(b.bash),
		b.web.AllowGet(b.help),
		b.web.AllowDo(b.parcels),
		b.deser.AllowDecode(listingFormat),
		b.eval.AllowEval(formulas),
		b.pages.AllowMarkup(answers),
		b.mail.AllowSend(mayReceive),
		b.mail.AllowBody(mailPage),
		b.mail.AllowMarkup(answers),
	}
	for _, t := range tools {
		permits = append(permits, t.AllowCall())
	}
	return capability.New(permits...).WithTimeout(8 * time.Hour)
}
