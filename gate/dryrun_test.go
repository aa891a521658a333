package gate_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func TestADryRunDecidesAndSpendsButRunsNothing(t *testing.T) {
	runs := 0
	run := func(context.Context, struct{}) (string, error) {
		runs++
		return "done", nil
	}
	tool := gate.Previewed(gate.Of(sink.NewTool("wipe", schema.MustFor[struct{}](), run), ""), run)
	once := gate.Limit(gate.Budget{Name: "once", Tools: []string{"wipe"}, Max: 1, Window: time.Hour})
	sayYes := func(context.Context, gate.Question) (bool, error) { return true, nil }
	g := gate.Must(gate.MustPolicy(gate.Confirm("wipe"), once), []gate.Tool{tool}, gate.WithDryRun(), gate.WithApprover(sayYes))
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(tool.AllowCall()))

	call := gate.Call{Name: "wipe", Arguments: []byte(`{}`)}
	assert.False(t, g.Call(t.Context(), conv, call).IsError)
	assert.Equal(t, sinksafe.CodeOverBudget, g.Call(t.Context(), conv, call).Code)
	assert.Zero(t, runs)
}
