// Package genkitgate puts the gate into a generation of Genkit's.
//
//	text, err := genkit.GenerateText(ctx, gk,
//		ai.WithPrompt("%s", question),
//		ai.WithMiddleware(genkitgate.Middleware(g, conv)),
//	)
//
// It works in the same way with Generate, GenerateData, their streaming forms and a prompt's
// Execute, within a flow or outside. It registers nothing, so one Genkit serves any number of
// conversations at once.
//
// If the gate suspends a call, the error is a [Suspension]. docs/providers.md has the whole of it.
package genkitgate

import (
	"context"
	"errors"
	"fmt"

	"github.com/firebase/genkit/go/ai"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/internal/turn"
)

const defaultMaxTurns = 20

// An Option changes how a [Middleware] works.
type Option struct{ apply func(*guard) }

// WithMaxTurns replaces the 20 turns of calls that one generation may make.
func WithMaxTurns(n int) Option { return Option{func(g *guard) { g.maxTurns = n }} }

// A guard is the middleware's settings. Nothing changes it once it is made.
type guard struct {
	gate     *gate.Gate
	conv     gate.Conversation
	maxTurns int
}

// Middleware offers the model the conversation's tools, and takes each of its turns to the gate
// until it answers without a call.
//
// Genkit's own loop would run the calls one by one, and would run any tool of its registry that the
// model names. So it never sees a call, and ai.WithMaxTurns and ai.WithReturnToolRequests have no
// effect. ai.WithTools is an error.
//
// List it before other middleware. That then wraps each request to the model, so a retry does not
// run the tools again.
func Middleware(g *gate.Gate, conv gate.Conversation, opts ...Option) ai.ModelMiddleware {
	chosen := guard{gate: g, conv: conv, maxTurns: defaultMaxTurns}
	for _, opt := range opts {
		opt.apply(&chosen)
	}
	return func(model ai.ModelFunc) ai.ModelFunc {
		return func(ctx context.Context, request *ai.ModelRequest, stream ai.ModelStreamCallback) (*ai.ModelResponse, error) {
			if err := chosen.check(request); err != nil {
				return nil, fmt.Errorf("genkitgate: %w", err)
			}
			run := generation{guard: chosen, model: model, request: *request, stream: stream}
			return run.generate(ctx)
		}
	}
}

func (g guard) check(request *ai.ModelRequest) error {
	if g.maxTurns < 1 {
		return errors.New("WithMaxTurns takes a positive number")
	}
	if len(request.Tools) > 0 {
		return errors.New("a tool that is given to Genkit would run around the gate; give it to gate.New")
	}
	return turn.Check(g.gate, g.conv)
}

// ErrMaxTurns is the cause of an [Unfinished] whose model was still calling tools at the limit.
var ErrMaxTurns = errors.New("genkitgate: the model was still calling tools at the limit of WithMaxTurns")

// Unfinished is the error of a generation that failed after the gate had answered calls. To try
// again without running them twice, give its Messages to ai.WithMessages.
type Unfinished struct {
	// Messages is the history up to the last results.
	Messages []*ai.Message
	Err      error
}

func (u *Unfinished) Error() string { return u.Err.Error() }

func (u *Unfinished) Unwrap() error { return u.Err }
