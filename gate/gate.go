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
// docs/gate.md describes rules, approvals and budgets.
package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
)

// A Gate dispatches tool calls. It is safe for concurrent use.
type Gate struct {
	tools  []Tool
	byName map[string]*Tool
	active atomic.Pointer[index]

	store                 Store
	logger                *slog.Logger
	monitor, logArguments bool
	reviewer              Reviewer
	redactor              Redactor
	approver              Approver
	suspends              bool
	approvalTTL, remember time.Duration
}

// New returns a gate for the tools.
func New(policy Policy, tools []Tool, opts ...Option) (*Gate, error) {
	g := &Gate{tools: slices.Clone(tools), byName: map[string]*Tool{}, store: NewMemoryStore(0), approvalTTL: 15 * time.Minute}
	for _, opt := range opts {
		opt.apply(g)
	}
	for i, t := range g.tools {
		if t.parse == nil || t.name == "" || g.byName[t.name] != nil {
			return nil, fmt.Errorf("gate: the tool %q is unnamed, is listed twice, or was not made by Of", t.name)
		}
		if _, err := t.schemaTree(); err != nil { // not wrapped: the fault is the program's, so it is no Rejection
			return nil, fmt.Errorf("gate: the schema of %s: %s", t.name, err.Error())
		}
		g.byName[t.name] = &g.tools[i]
	}
	if g.store == nil || g.approvalTTL <= 0 || g.approver != nil && g.suspends {
		return nil, errors.New("gate: the store is nil, approvals have no time, or there is both an approver and suspension")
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
	var x *index
	if err == nil {
		x, err = newIndex(policy, g.tools)
	}
	if err == nil {
		g.active.Store(x)
	}
	return err
}

// An Identity says whose conversation it is. It comes from the login, never from the model.
type Identity struct {
	// Principal is who the agent acts for. Budgets and approvals are theirs.
	Principal string
	Roles     []string
	// Conversation must be the same on every replica for a repeated call to be noticed.
	// If it is empty, a new one is made up.
	Conversation string
}

// A Conversation is an identity with a grant. Neither can change. The zero Conversation,
// and one with no principal, can call nothing.
type Conversation struct{ c *conversation }

type conversation struct {
	Identity
	grant capability.Grant
	trace Trace
}

// Begin starts a conversation, or takes one up again on another replica.
func (*Gate) Begin(id Identity, grant capability.Grant) Conversation {
	id.Roles, id.Conversation = slices.Compact(slices.Sorted(slices.Values(id.Roles))), cmp.Or(id.Conversation, rand.Text())
	return Conversation{&conversation{id, grant, nil}}
}

// Tools returns the tools to show the model: those for which the conversation has a
// permit, and a rule that could allow a call.
func (g *Gate) Tools(conv Conversation) (listed []Tool) {
	x := g.active.Load()
	for i := range g.tools {
		if g.lists(x, conv, &g.tools[i]) {
			listed = append(listed, g.tools[i])
		}
	}
	return listed
}

func (g *Gate) lists(x *index, conv Conversation, t *Tool) bool {
	return conv.c != nil && conv.c.Principal != "" && conv.c.grant.Check(t.permit) == nil && (g.monitor || x.mayAllow(t.name, conv.c.Roles))
}

type principalKey struct{}

// Principal returns, within a tool's function, who the call is for.
func Principal(ctx context.Context) string {
	principal, _ := ctx.Value(principalKey{}).(string)
	return principal
}
