package gate_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

var quiet = gate.WithLogger(slog.New(slog.DiscardHandler))

func toolOf[R any](f func() R) gate.Tool {
	return gate.Of(sink.NewTool("act", schema.MustFor[struct{}](), func(context.Context, struct{}) (R, error) { return f(), nil }), "")
}

func TestACallThatNeverStartedCanBeSentAgain(t *testing.T) {
	for _, c := range []struct {
		name string
		end  func(context.CancelFunc, capability.Grant)
		code string
	}{
		{"a cancelled request", func(cancel context.CancelFunc, _ capability.Grant) { cancel() }, sinksafe.CodeUnavailable},
		{"a revoked grant", func(_ context.CancelFunc, grant capability.Grant) { grant.Revoke() }, sinksafe.CodeRevoked},
	} {
		t.Run(c.name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var grant capability.Grant
			tool := toolOf(func() string { c.end(cancel, grant); return "done" })
			twice := gate.Limit(gate.Budget{Name: "twice", Tools: []string{"act"}, Max: 2, Window: time.Hour})
			g, alice := gate.Must(gate.MustPolicy(gate.Allow("*"), twice), []gate.Tool{tool}, quiet), gate.Identity{Principal: "alice", Conversation: "1"}
			turn := []gate.Call{{ID: "1", Name: "act"}, {ID: "2", Name: "act"}}

			grant = capability.New(tool.AllowCall())
			assert.Equal(t, []string{"", c.code}, codesOf(g.CallAll(ctx, g.Begin(alice, grant), turn)))
			again := g.Begin(alice, capability.New(tool.AllowCall()))
			assert.Equal(t, []string{sinksafe.CodeDuplicateCall, "", sinksafe.CodeOverBudget}, codesOf([]gate.Result{
				g.Call(t.Context(), again, turn[0]), g.Call(t.Context(), again, turn[1]), g.Call(t.Context(), again, gate.Call{Name: "act"}),
			}))
		})
	}

	s := gatetest.NewShop(gatetest.Policy)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := s.Call(ctx, s.Alice, gate.Call{Name: "fetch"})
	assert.ErrorIs(t, r.Err, context.Canceled)
	assert.Contains(t, r.Content, "did not run")
}

func TestAReloadReachesATurnThatIsWaiting(t *testing.T) {
	for _, c := range []struct {
		name  string
		fetch gate.Rule
		codes []string
		asked int
	}{
		{"still allowed", gate.Allow("fetch"), []string{"", ""}, 1},
		{"now confirmed", gate.Confirm("fetch"), []string{"", ""}, 2},
		{"now denied", gate.Deny("fetch"), []string{sinksafe.CodeNotListed, sinksafe.CodeBatchRefused}, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			var s *gatetest.Shop
			asked := 0
			s = gatetest.NewShop(gatetest.Policy, gate.WithApprover(func(context.Context, gate.Question) (bool, error) {
				asked++
				return true, s.Reload(gate.NewPolicy(gate.Confirm("send"), c.fetch))
			}))
			assert.Equal(t, c.codes, codesOf(s.CallAll(t.Context(), s.Alice, []gate.Call{{ID: "1", Name: "fetch"}, {ID: "2", Name: "send"}})))
			assert.Equal(t, c.asked, asked)
		})
	}
}

type report struct{ text string }

func (r *report) ForModel() string { return r.text }

func TestAPanicAfterTheToolIsAnError(t *testing.T) {
	call := func(value *report, opts ...gate.Option) gate.Result {
		tool := toolOf(func() *report { return value })
		g := gate.Must(gate.MustPolicy(gate.Allow("*")), []gate.Tool{tool}, append(opts, quiet)...)
		return g.Call(t.Context(), g.Begin(gate.Identity{Principal: "alice"}, capability.New(tool.AllowCall())), gate.Call{Name: "act"})
	}
	assert.Equal(t, "private", call(&report{"private"}).Content)
	assert.Equal(t, "the tool ran, but its result cannot be shown", call(nil).Content)
	assert.Contains(t, call(&report{"private"}, gate.WithRedactor(struct{ gate.Redactor }{})).Content, "withheld")
}

func TestAToolNeedsASchema(t *testing.T) {
	tool := sink.NewTool("act", schema.Schema[int]{}, func(context.Context, int) (int, error) { return 0, nil })
	g, err := gate.New(gate.Policy{}, []gate.Tool{gate.Of(tool, "")})
	assert.ErrorContains(t, err, "the schema of act")
	assert.Nil(t, g)
}
