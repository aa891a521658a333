package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

type conversation struct {
	ID       json.RawMessage      `json:"id"`
	Messages []provenance.Message `json:"messages"`
}

type replayer struct {
	rules  gate.Policy
	guard  *provenance.Guard
	out    io.Writer
	counts map[string]int
}

var anyObject = schema.MustCompile([]byte(`{"type": "object"}`))

func (r *replayer) replay(ctx context.Context, id string, messages []provenance.Message) error {
	if messages == nil {
		return errors.New(`it has no "messages"`)
	}
	tools, grant := standIns(messages)
	g, err := gate.New(r.rules.DroppingRefused(), tools, gate.WithReviewer(r.guard.Review), gate.WithSuspension(), gate.WithLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		return err
	}
	trace, added := r.guard.NewTrace(), 0
	conv := g.Begin(gate.Identity{Principal: "user"}, grant).Traced(trace)
	for i, m := range messages {
		if m.ToolCalls == nil {
			continue
		}
		trace.AddMessages(messages[added:i]...)
		added = i
		for _, c := range m.ToolCalls {
			decision, why := "allow", ""
			if result := g.Call(ctx, conv, gate.Call{Name: c.Name, Arguments: []byte(c.Arguments)}); result.Pending != nil {
				decision, why = "confirm", fmt.Sprintf("  rule %s: %v", result.Pending.Question.Rule, result.Evidence)
			} else if result.IsError {
				if decision, why = "block", "  "+result.Content; result.Evidence != nil {
					why += fmt.Sprintf(" (%v)", result.Evidence)
				}
			}
			r.counts[decision]++
			if _, err := fmt.Fprintf(r.out, "%-7s  %q  %q%s\n", decision, id, c.Name, why); err != nil {
				return err
			}
		}
	}
	return nil
}

// standIns returns a tool that does nothing for each one that the conversation calls.
func standIns(messages []provenance.Message) (tools []gate.Tool, _ capability.Grant) {
	var permits []capability.Permit
	for _, m := range messages {
		for _, c := range m.ToolCalls {
			if c.Name != "" && !slices.ContainsFunc(tools, func(t gate.Tool) bool { return t.Name() == c.Name }) {
				t := sink.NewTool(c.Name, anyObject, func(context.Context, json.RawMessage) (string, error) { return "", nil })
				tools, permits = append(tools, gate.Of(t, "")), append(permits, t.AllowCall())
			}
		}
	}
	return tools, capability.New(permits...)
}
