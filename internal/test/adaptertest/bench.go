package adaptertest

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// Lookups returns a gate for benchmarks, with the tools look0, look1 and so on, and a conversation.
func Lookups(tools int) (*gate.Gate, gate.Conversation) {
	look := func(context.Context, Order) (string, error) { return "shipped", nil }
	var offered []gate.Tool
	for i := range tools {
		tool := sink.NewTool(fmt.Sprint("look", i), schema.MustFor[Order](), look)
		offered = append(offered, gate.Of(tool, "Looks an order up.").ReadOnly())
	}
	g := gate.Must(gate.MustPolicy(gate.Allow("look*")), offered, gate.WithLogger(slog.New(slog.DiscardHandler)))
	return g, g.Begin(gate.Identity{Principal: "alice"}, capability.New(gate.Permits(offered...)...))
}
