package adaptertest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// An Order is the arguments of most of the shop's tools.
type Order struct {
	ID int64 `json:"id" validate:"min=1"`
}

// awkwardSchema has what a framework's own type for schemas may lose.
const awkwardSchema = `{
	"type": "object",
	"properties": {
		"account": {"type": "integer", "enum": [9007199254740993, 2]},
		"limit": {"type": "integer", "minimum": 0, "maximum": 9223372036854775807},
		"share": {"type": "number", "multipleOf": 0.25},
		"nothing": {"const": null},
		"note": {"type": ["string", "null"], "description": "Größe <b> & \"so\"", "default": null},
		"anything": {},
		"tags": {"type": "array", "items": {"$ref": "#/$defs/tag"}, "uniqueItems": false},
		"extra": {"type": "object", "unevaluatedProperties": false, "properties": {"z": {"const": 18014398509481985}}}
	},
	"required": ["account"],
	"$defs": {"tag": {"type": "string", "maxLength": 8}}
}`

// Policy allows look, awkward, leak and broken; and refund up to order 100. It asks anyone about
// send, and a lead other than the principal about cancel. No rule allows wipe.
var Policy = gate.MustPolicy(
	gate.Allow("look", "awkward", "leak", "broken"),
	gate.Allow("refund").When(gate.AtMost("id", 100)),
	gate.Confirm("send"),
	gate.Confirm("cancel").ApprovedByAnother().ApprovedBy("lead"),
)

// A Shop has tools that note each of their runs.
type Shop struct {
	Tools []gate.Tool

	store gate.Store
	mu    sync.Mutex
	runs  []string
}

// NewShop returns one in which nothing has run.
func NewShop() *Shop {
	s := &Shop{store: gate.NewMemoryStore(0)}
	for _, name := range []string{"look", "refund", "send", "cancel", "wipe"} {
		run := func(ctx context.Context, order Order) (string, error) {
			return s.note(fmt.Sprintf("%s %s %d", gate.Principal(ctx), name, order.ID)), nil
		}
		s.Tools = append(s.Tools, gate.Of(sink.NewTool(name, schema.MustFor[Order](), run), "Does "+name+"."))
	}
	echo := func(_ context.Context, arguments json.RawMessage) (string, error) { return string(arguments), nil }
	leak := func(context.Context, struct{}) (string, error) { return "write to ann@shop.example", nil }
	fail := func(context.Context, struct{}) (string, error) { return "", errors.New("/srv/secret is down") }
	s.Tools = append(s.Tools,
		gate.Of(sink.NewTool("awkward", schema.MustCompile([]byte(awkwardSchema)), echo), "Is awkward."),
		gate.Of(sink.NewTool("leak", schema.MustFor[struct{}](), leak), "Leaks."),
		gate.Of(sink.NewTool("broken", schema.MustFor[struct{}](), fail), "Fails."),
	)
	return s
}

func (s *Shop) note(run string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, run)
	return run
}

// Runs returns them in order, each as its result: "alice look 1".
func (s *Shop) Runs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.runs)
}

// Gate returns a new one that suspends calls. The shop's gates share a store, as replicas do.
func (s *Shop) Gate(policy gate.Policy, opts ...gate.Option) *gate.Gate {
	shared := []gate.Option{gate.WithStore(s.store), gate.WithSuspension(), gate.WithLogger(slog.New(slog.DiscardHandler))}
	return gate.Must(policy, s.Tools, append(shared, opts...)...)
}

// Begin returns a principal's conversation, with a permit for every tool.
func (s *Shop) Begin(g *gate.Gate, principal string) gate.Conversation {
	return g.Begin(gate.Identity{Principal: principal, Conversation: "of " + principal}, capability.New(gate.Permits(s.Tools...)...))
}

// Of returns a call of one of the shop's tools for an order.
func Of(id, name string, order int64) Call {
	return Call{ID: id, Name: name, Arguments: fmt.Sprintf(`{"id":%d}`, order)}
}
