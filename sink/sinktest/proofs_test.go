package sinktest_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
	"github.com/sinksafe/sinksafe/sink/sinktest"
)

func TestReplayCallsOnAToolWithAProofField(t *testing.T) {
	type args struct {
		Path allowlist.Path `json:"path"`
	}
	dir := allowlist.MustDir(t.TempDir())
	mayRead := sink.NewFiles().AllowRead(dir)
	// It performs no effect, and only asks whether it could.
	read := gate.Of(sink.NewTool("read", schema.MustFor[args](schema.WithPolicy(dir)), func(ctx context.Context, _ args) (string, error) {
		return "", capability.FromContext(ctx).Check(mayRead)
	}), "Reads.")

	failuresOf := func(tool gate.Tool) string {
		g := gate.Must(gate.MustPolicy(gate.Allow("read")), []gate.Tool{tool}, gate.WithLogger(slog.New(slog.DiscardHandler)))
		conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(gate.Permits(tool)...))
		r := &recorder{TB: t}
		sinktest.ReplayCalls(r, sinktest.Paths, "notes.txt", g, conv, "read", func(output string) map[string]any {
			return map[string]any{"path": output}
		})
		return r.failures
	}
	assert.Empty(t, failuresOf(read.Using(mayRead)))
	assert.Contains(t, failuresOf(read.Using()), "the ordinary value", "a tool that lacks its permit proves nothing")
}
