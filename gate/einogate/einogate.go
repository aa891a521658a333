// Package einogate puts the gate into an agent that is built with Eino.
//
//	agent, err := einogate.NewChatModelAgent(ctx, g, &adk.ChatModelAgentConfig{Name: "support", Model: chatModel})
//	runner := adk.NewRunner(ctx, adk.RunnerConfig{Agent: agent})
//
//	events := runner.Query(einogate.WithConversation(ctx, conv), question) // for each request
//
// [NewReActAgent] does the same for the agent of package react. A graph of your own takes a [Model]
// and a [Node]. Each serves any number of conversations at once.
//
// A call that the gate suspends is an interrupt, whose Info is a [Waiting]. Resume it with a
// gate.Answer as the data. docs/providers.md has the whole of it.
package einogate

import (
	"context"
	"fmt"
	"sync"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/internal/turn"
)

type sessionKey struct{}

// A session is what a context carries for the runs that are started with it.
type session struct {
	conv gate.Conversation
	// taken has the []turn.Reply to each *schema.Message whose calls an agent is still going through.
	taken sync.Map
}

// WithConversation returns a context whose runs are for conv. A run without one fails before the
// model is called. A tool's function does not inherit it, since it holds the whole grant.
func WithConversation(ctx context.Context, conv gate.Conversation) context.Context {
	return context.WithValue(ctx, sessionKey{}, &session{conv: conv})
}

// withoutConversation returns the context for the gate, and so for the tools.
func withoutConversation(ctx context.Context) context.Context {
	return WithConversation(ctx, gate.Conversation{})
}

func sessionOf(ctx context.Context, g *gate.Gate) (*session, error) {
	s, ok := ctx.Value(sessionKey{}).(*session)
	if !ok {
		s = new(session)
	}
	if err := turn.Check(g, s.conv); err != nil {
		return nil, fmt.Errorf("einogate: %w; see WithConversation", err)
	}
	return s, nil
}
