package gate_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// A recorder keeps the events that it observes.
type recorder struct{ events []sinksafe.Event }

func (r *recorder) Observe(_ context.Context, event sinksafe.Event) {
	r.events = append(r.events, event)
}

func TestOneObserverSeesTheGateAndTheSinksInOrder(t *testing.T) {
	succeed := func(context.Context, struct{}) (string, error) { return "done", nil }
	call := sinksafe.GatedCall{Tool: "act", ID: "7", Principal: "alice", Conversation: "c", Rule: "r"}

	for _, test := range []struct {
		name string
		rule gate.Rule
		want []sinksafe.Event
	}{
		{"allowed", gate.Allow("act"), []sinksafe.Event{
			sinksafe.Decision{GatedCall: call, Ruling: sinksafe.RulingAllowed},
			sinksafe.Effect{Op: "tool.call", Subject: "act"},
			sinksafe.Outcome{GatedCall: call, Ending: sinksafe.EndingSucceeded},
		}},
		{"refused", gate.Allow("act").Require(gate.Func("no", func(context.Context, gate.Identity, struct{}) (bool, error) { return false, nil })), []sinksafe.Event{
			sinksafe.Decision{GatedCall: call, Ruling: sinksafe.RulingRefused, Code: sinksafe.CodeRequirement},
		}},
		{"suspended", gate.Confirm("act"), []sinksafe.Event{
			sinksafe.Decision{GatedCall: call, Ruling: sinksafe.RulingSuspended, Code: sinksafe.CodePending},
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var seen recorder
			var log journal
			tool := gate.Of(sink.NewTool("act", schema.MustFor[struct{}](), succeed, sink.WithObserver(&seen)), "")
			g := gate.Must(gate.MustPolicy(test.rule.Named("r")), []gate.Tool{tool}, gate.WithObserver(&seen), log.option(), gate.WithSuspension())
			conv := g.Begin(gate.Identity{Principal: "alice", Conversation: "c"}, capability.New(tool.AllowCall()))

			g.Call(t.Context(), conv, gate.Call{ID: "7", Name: "act"})
			assert.Equal(t, test.want, seen.events)
			assert.Equal(t, test.name, log.records(t)[0].Msg, "an observer adds to the log")
		})
	}
}

func TestAnEventHoldsArgumentsOnlyByOption(t *testing.T) {
	var seen recorder
	gatetest.NewShop(gatetest.Policy, gate.WithObserver(&seen)).Try("fetch", `{"q":"private"}`)
	require.Len(t, seen.events, 2)
	assert.Nil(t, seen.events[0].(sinksafe.Decision).Unsafe)
	assert.NotContains(t, fmt.Sprint(seen.events), "private")

	gatetest.NewShop(gatetest.Policy, gate.WithObserver(&seen), gate.WithUnsafeArgumentLogging()).Try("fetch", `{"q":"private"}`)
	assert.Equal(t, &sinksafe.UnsafeDetail{Arguments: `{"q":"private"}`}, seen.events[2].(sinksafe.Decision).Unsafe)
}

func TestAnObserverThatPanicsLosesNeitherTheResultNorTheEvent(t *testing.T) {
	var log bytes.Buffer
	before := slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	t.Cleanup(func() { slog.SetDefault(before) })

	var later recorder
	panicking := sinksafe.ObserverFunc(func(context.Context, sinksafe.Event) { panic("private") })
	shop := gatetest.NewShop(gatetest.Policy, gate.WithObserver(panicking), gate.WithObserver(&later))

	assert.Equal(t, "{}", shop.Try("fetch", "{}").Content)
	assert.Len(t, later.events, 2)
	assert.Contains(t, log.String(), "an observer panicked")
	assert.Contains(t, log.String(), "msg=allowed tool=fetch")
	assert.NotContains(t, log.String(), "private")
}

// A countedText counts how often it is decoded.
type countedText struct{}

var decodings int

func (*countedText) UnmarshalText([]byte) error {
	decodings++
	return nil
}

func TestACallIsParsedOnceThoughItIsDecidedAgain(t *testing.T) {
	type args struct {
		Text *countedText `json:"text" validate:"freetext"`
	}
	tool := gate.Of(sink.NewTool("act", schema.MustFor[args](), func(context.Context, args) (string, error) { return "done", nil }), "")
	policy := gate.MustPolicy(gate.Confirm("act"))
	var g *gate.Gate
	reloadAndApprove := func(context.Context, gate.Question) (bool, error) { return true, g.Reload(policy, nil) }
	g = gate.Must(policy, []gate.Tool{tool}, gate.WithApprover(reloadAndApprove), quiet)
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(tool.AllowCall()))

	decodings = 0
	result := g.Call(t.Context(), conv, gate.Call{ID: "1", Name: "act", Arguments: []byte(`{"text":"tea"}`)})
	assert.Equal(t, "done", result.Content)
	assert.Equal(t, 1, decodings)
}
