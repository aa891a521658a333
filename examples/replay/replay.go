package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

type replayer struct {
	rules  gate.Policy
	guard  *provenance.Guard
	out    io.Writer
	counts map[string]int
}

var anyObject = schema.MustCompile([]byte(`{"type": "object"}`))

// replay prints the decision on each call of one conversation.
func (r *replayer) replay(ctx context.Context, id string, messages []provenance.Message) error {
	tools, grant := standIns(messages)
	g, err := gate.New(r.rules.DroppingRefused(), tools,
		gate.WithReviewer(r.guard.Review),
		gate.WithSuspension(),
		gate.WithLogger(slog.New(slog.DiscardHandler)),
	)
	if err != nil {
		return err
	}
	trace := r.guard.NewTrace()
	conv := g.Begin(gate.Identity{Principal: "user"}, grant).Traced(trace)
	added := 0 // the trace has messages[:added]
	turn := 0  // the assistant's turn starts at messages[turn]
	for i, m := range messages {
		if !strings.EqualFold(strings.TrimSpace(m.Role), "assistant") {
			turn = i + 1
			continue
		}
		// The calls of this turn go in later, with their results. What the provider's own tools found counts at once.
		trace.AddMessages(messages[added:turn]...)
		trace.AddMessages(provenance.Message{Role: m.Role, ToolResults: m.ToolResults})
		added = turn
		for _, c := range m.ToolCalls {
			result := g.Call(ctx, conv, gate.Call{Name: c.Name, Arguments: []byte(c.Arguments)})
			decision, why := describe(result)
			r.counts[decision]++
			if _, err := fmt.Fprintf(r.out, "%-7s  %q  %q%s\n", decision, id, c.Name, why); err != nil {
				return err
			}
		}
	}
	return nil
}

// describe returns what became of a call, and the reason on one line.
func describe(result gate.Result) (decision, why string) {
	switch {
	case result.Pending != nil:
		decision = "confirm"
		why = "  rule " + result.Pending.Question.Rule
	case result.IsError:
		decision = "block"
		why = "  " + result.Content
	default:
		return "allow", ""
	}
	if result.Evidence != nil && result.Evidence.String() != "" {
		why += " (" + strings.ReplaceAll(result.Evidence.String(), "\n", " ") + ")"
	}
	return decision, why
}

func doNothing(context.Context, json.RawMessage) (string, error) { return "", nil }

// standIns returns a tool that does nothing for each one that the conversation calls.
func standIns(messages []provenance.Message) ([]gate.Tool, capability.Grant) {
	var tools []gate.Tool
	var permits []capability.Permit
	seen := map[string]bool{}
	for _, m := range messages {
		for _, c := range m.ToolCalls {
			if seen[c.Name] {
				continue
			}
			seen[c.Name] = true
			t := sink.NewTool(c.Name, anyObject, doNothing)
			tools = append(tools, gate.Of(t, ""))
			permits = append(permits, t.AllowCall())
		}
	}
	return tools, capability.New(permits...)
}
