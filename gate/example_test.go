package gate_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

type Refund struct {
	Order string `json:"order" pattern:"ORD-[0-9]+"`
	Cents int    `json:"cents" validate:"min=1"`
}

func payBack(ctx context.Context, r Refund) (string, error) {
	return fmt.Sprintf("refunded %d cents to %s", r.Cents, gate.Principal(ctx)), nil
}

func Example() {
	refund := sink.NewTool("refund", schema.MustFor[Refund](), payBack)
	g := gate.Must(gate.MustPolicy(gate.Allow("refund").When(gate.AtMost("cents", 100))), []gate.Tool{gate.Of(refund, "Refunds an order.")})

	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(refund.AllowCall()))
	for _, arguments := range []string{`{"order":"ORD-1","cents":40}`, `{"order":"ORD-1","cents":4000}`} {
		fmt.Println(g.Call(context.Background(), conv, gate.Call{Name: "refund", Arguments: []byte(arguments)}).Content)
	}
	// Output:
	// refunded 40 cents to alice
	// no rule allows this call; cents must be at most 100
}

func ExampleParsePolicy() {
	policy, err := gate.ParsePolicy([]byte(`
version: 1
rules:
  - id: small-refunds
    effect: allow
    tools: [refund]
    roles: [agent]
    when:
      - {path: cents, min: 1, max: 100}
examples: # run at load
  - {tool: refund, roles: [agent], arguments: {cents: 100}, expect: allow}
  - {tool: refund, roles: [agent], arguments: {cents: 101}, expect: refuse}
`))
	if err != nil {
		log.Fatal(err)
	}
	refund := sink.NewTool("refund", schema.MustFor[Refund](), payBack)
	g, err := gate.New(policy, []gate.Tool{gate.Of(refund, "Refunds an order.")})
	if err != nil {
		log.Fatal(err)
	}

	call := gate.Call{Name: "refund", Arguments: []byte(`{"order":"ORD-1","cents":40}`)}
	for _, who := range []gate.Identity{{Principal: "alice", Roles: []string{"agent"}}, {Principal: "bob"}} {
		conv := g.Begin(who, capability.New(refund.AllowCall()))
		result := g.Call(context.Background(), conv, call)
		if result.IsError {
			fmt.Println("refused:", result.Code)
			continue
		}
		fmt.Println(result.Content)
	}
	// Output:
	// refunded 40 cents to alice
	// refused: not_listed
}

func ExampleLimit() {
	refund := sink.NewTool("refund", schema.MustFor[Refund](), payBack)
	g := gate.Must(gate.MustPolicy(
		gate.Allow("refund"),
		gate.Limit(gate.Budget{Name: "daily", Tools: []string{"refund"}, Sum: "cents", Max: 100, Window: 24 * time.Hour}),
	), []gate.Tool{gate.Of(refund, "Refunds an order.")})

	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(refund.AllowCall()))
	for range 3 {
		result := g.Call(context.Background(), conv, gate.Call{Name: "refund", Arguments: []byte(`{"order":"ORD-1","cents":40}`)})
		fmt.Println(result.Content)
	}
	// Output:
	// refunded 40 cents to alice
	// refunded 40 cents to alice
	// the call would go over the budget of 100 cents in 24h; do not retry it now
}

func ExampleGate_Resume() {
	ctx := context.Background()
	refund := sink.NewTool("refund", schema.MustFor[Refund](), payBack)
	g := gate.Must(gate.MustPolicy(gate.Confirm("refund")), []gate.Tool{gate.Of(refund, "Refunds an order.")}, gate.WithSuspension())
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(refund.AllowCall()))

	result := g.Call(ctx, conv, gate.Call{Name: "refund", Arguments: []byte(`{"order":"ORD-1","cents":4000}`)})
	if result.Pending == nil {
		fmt.Println(result.Content)
		return
	}
	pending := *result.Pending // can be stored as JSON; keep it from the model
	fmt.Println(pending.Question)

	// Later, the person says yes. That works only once.
	fmt.Println(g.Resume(ctx, conv, pending, true).Content)
	fmt.Println(g.Resume(ctx, conv, pending, true).Code)
	// Output:
	// Allow refund with these arguments?
	// {
	//   "order": "ORD-1",
	//   "cents": 4000
	// }
	// refunded 4000 cents to alice
	// not_approved
}
