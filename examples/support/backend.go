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

// These sinks need nothing of the shop. Each is made once, since a permit is for one sink.
var (
	files = sink.NewFiles()
	shell = sink.NewShell()
	web   = sink.NewHTTP()
	code  = sink.NewCode()
	deser = sink.NewDeser()
	eval  = sink.NewEval()
	pages = sink.NewTemplate()
	mail  = sink.NewMail("Shop <help@shop.example>", noDelivery{})
)

// A backend holds what depends on where the shop runs. The other policies stand beside their tools.
type backend struct {
	db      *sink.SQL
	notes   allowlist.Dir
	search  param.Command
	site    *url.URL
	help    allowlist.Hosts
	parcels param.Endpoint
}

func newBackend(s *shop) *backend {
	notes := allowlist.MustDir(s.notes)
	return &backend{
		db:      sink.NewSQL(s.db),
		notes:   notes,
		search:  param.MustCommand("grep -s -i -n -F {} {}", schema.MustPattern(`.{1,100}`), notes),
		site:    &url.URL{Scheme: "http", Host: s.site.Listener.Addr().String(), Path: "/help/"},
		help:    allowlist.MustHosts(s.site.URL + "/help/"),
		parcels: param.MustEndpoint("GET", "/parcels/{}", param.WithBaseURL(s.site.URL)),
	}
}

// tools gives each tool the policies that fill its proofs, and the only permits that it may use.
func (b *backend) tools() []gate.Tool {
	notes := schema.WithPolicy(b.notes)
	readNotes := files.AllowRead(b.notes)
	tools := []gate.Tool{
		tool("list_orders", b.listOrders, "Lists the customer's orders, sorted by newest or price.").
			Using(b.db.AllowQuery(ordersOf)).ReadOnly(),
		tool("query_orders", b.queryOrders, "Runs one query on the customer's orders.", schema.WithPolicy(myOrders)).
			Using(b.db.AllowSelect(myOrders)).ReadOnly(),
		tool("create_refund", b.refund, "Refunds some or all of an order.").Using(b.db.AllowExec(refundOrder)),
		tool("write_note", writeNote, "Saves a note.", notes).Using(files.AllowWrite(b.notes)),
		tool("read_note", readNote, "Reads a note.", notes).Using(readNotes).ReadOnly(),
		tool("search_note", b.searchNote, "Finds text in a note.").Using(shell.AllowRun(b.search)).ReadOnly(),
	}
	// These two are left out on a system that lacks GNU's programs, or a jail.
	if lines, err := allowlist.NewCommands(b.notes, allowlist.ReadOnlyPrograms()); err == nil {
		tools = append(tools, tool("shell", runLine, "Runs commands, such as grep, on the notes.", schema.WithPolicy(lines)).
			Using(shell.AllowRunPipeline(lines)).ReadOnly())
	}
	if bash, err := sandbox.NewInterpreter("bash"); err == nil {
		tools = append(tools, tool("run_script", runScript, "Runs a script on a copy of a note.", schema.WithPolicy(bash), notes).
			Using(code.AllowRun(bash), readNotes).ReadOnly())
	}
	return append(tools,
		tool("help_page", helpPage, "Fetches a page under /help/.", withCheck(b.checkHelpURL)).Using(web.AllowGet(b.help)),
		tool("track_parcel", b.trackParcel, "Says where a parcel is.").Using(web.AllowDo(b.parcels)),
		tool("calculate", calculate, "Works out a formula.", schema.WithPolicy(formulas)).Using(eval.AllowEval(formulas)).ReadOnly(),
		tool("import_listing", b.importListing, "Adds a listing, given as YAML with a title and cents.", withCheck(checkListing)).
			Using(deser.AllowDecode(listingFormat), b.db.AllowExec(addListing)),
		tool("reply", reply, "Answers the customer in markdown.").Using(pages.AllowMarkup(answers)),
		tool("send_mail", sendMail, "Mails the customer or the shop.").
			Using(mail.AllowSend(mayReceive), mail.AllowBody(mailPage), mail.AllowMarkup(answers)),
	)
}

func tool[T, R any](name string, fn func(context.Context, T) (R, error), description string, policies ...schema.Option) gate.Tool {
	return gate.Of(sink.NewTool(name, schema.MustFor[T](policies...), fn), description)
}

// A check is a function that serves as a policy.
type check[P any] func(string) (P, error)

func (c check[P]) Check(text string) (P, error) { return c(text) }

func withCheck[P any](c check[P]) schema.Option { return schema.WithPolicy(c) }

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

// grant is all that the model can make happen in one conversation. No tool can know the customer,
// whose own permit is what lets query_orders run.
func (b *backend) grant(customer string, tools []gate.Tool) capability.Grant {
	permits := append(gate.Permits(tools...), b.db.AllowTenantSelect(myOrders, customer))
	return capability.New(permits...).WithTimeout(8 * time.Hour)
}
