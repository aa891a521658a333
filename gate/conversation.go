package gate

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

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
	trace Trace // or nil
}

// Begin starts a conversation, or takes one up again on another replica.
func (*Gate) Begin(id Identity, grant capability.Grant) Conversation {
	id.Roles = slices.Clone(id.Roles)
	slices.Sort(id.Roles)
	id.Roles = slices.Compact(id.Roles)
	if id.Conversation == "" {
		id.Conversation = rand.Text()
	}
	return Conversation{&conversation{Identity: id, grant: grant}}
}

// Identity returns whose conversation it is. That of the zero Conversation is zero.
func (c Conversation) Identity() Identity {
	if c.c == nil {
		return Identity{}
	}
	id := c.c.Identity
	id.Roles = slices.Clone(id.Roles)
	return id
}

func (c Conversation) hasPrincipal() bool { return c.c != nil && c.c.Principal != "" }

func noPrincipal() error {
	refusal := refuse.New(sinksafe.CodeNoProof, "the application has not said who this conversation is for, so no tool can be used")
	refusal.Detail = "give Gate.Begin an Identity with a Principal"
	return refusal
}

type principalKey struct{}

func withPrincipal(ctx context.Context, principal string) context.Context {
	return context.WithValue(ctx, principalKey{}, principal)
}

// Principal returns, within a tool's function, who the call is for.
func Principal(ctx context.Context) string {
	principal, _ := ctx.Value(principalKey{}).(string)
	return principal
}
