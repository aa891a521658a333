// Package gate decides whether a conversation may call a tool at all. It denies
// whatever no rule allows.
//
//	refund := sink.NewTool("refund", schema.MustFor[Refund](), doRefund)
//	g := gate.Must(gate.MustPolicy(
//		gate.Allow("refund").When(gate.AtMost("cents", 10_000)),
//	), []gate.Tool{gate.Of(refund, "Refunds an order.")})
//
//	conv := g.Begin(gate.Identity{Principal: user.ID}, capability.New(refund.AllowCall()))
//	result := g.Call(ctx, conv, gate.Call{ID: call.ID, Name: call.Name, Arguments: call.JSON})
//
// Give result.Content back to the model, whatever it is: a refusal is a result too.
// docs/gate.md describes rules, approvals and budgets. To read the code, start at
// [Gate.CallAll] in dispatch.go, which takes a call through each stage.
package gate

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/sinksafe/sinksafe/internal/must"
)

// A Gate dispatches tool calls. It is safe for concurrent use.
type Gate struct {
	tools  []Tool
	byName map[string]*Tool
	active atomic.Pointer[index] // the policy in force
	settings
}

// New returns a gate for the tools.
func New(policy Policy, tools []Tool, opts ...Option) (*Gate, error) {
	chosen, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	g := &Gate{tools: slices.Clone(tools), byName: map[string]*Tool{}, settings: chosen}
	for i := range g.tools {
		tool := &g.tools[i]
		if err := tool.validate(); err != nil {
			return nil, err
		}
		if g.byName[tool.name] != nil {
			return nil, fmt.Errorf("gate: the tool %q is listed twice", tool.name)
		}
		g.byName[tool.name] = tool
	}
	if err := g.Reload(policy, nil); err != nil {
		return nil, err
	}
	return g, nil
}

// Must is like [New] but panics on error.
func Must(policy Policy, tools []Tool, opts ...Option) *Gate {
	return must.Get(New(policy, tools, opts...))
}

// Reload replaces the policy for every later decision, in one step. It takes what
// [ParsePolicy] returns, and after any error keeps the old policy:
//
//	err := g.Reload(gate.ParsePolicy(file))
func (g *Gate) Reload(policy Policy, err error) error {
	if err != nil {
		return err
	}
	fitted, err := policy.fittedTo(g.tools)
	if err != nil {
		return err
	}
	names := slices.Collect(maps.Keys(g.byName))
	if old := g.active.Swap(newIndex(fitted, names)); old != nil {
		close(old.replaced)
	}
	return nil
}

// Reloaded returns a channel that is closed at the next reload, after which [Gate.Tools] may differ.
func (g *Gate) Reloaded() <-chan struct{} { return g.active.Load().replaced }

// Tools returns the tools to show the model: those for which the conversation has a
// permit, and a rule that could allow a call.
func (g *Gate) Tools(conv Conversation) []Tool { return g.offeredTools(g.active.Load(), conv) }

func (g *Gate) offeredTools(policy *index, conv Conversation) []Tool {
	var offered []Tool
	for i := range g.tools {
		if g.offers(policy, conv, &g.tools[i]) {
			offered = append(offered, g.tools[i])
		}
	}
	return offered
}

// offers reports whether a conversation is shown a tool. It can call no other.
func (g *Gate) offers(policy *index, conv Conversation, tool *Tool) bool {
	if !conv.hasPrincipal() {
		return false
	}
	if conv.c.grant.Check(tool.permit) != nil {
		return false
	}
	return g.monitor || policy.mayAllow(tool.name, conv.c.Roles)
}
