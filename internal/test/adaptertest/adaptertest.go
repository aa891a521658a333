// Package adaptertest holds the table of cases that every adapter for a framework must pass, with
// a scripted model and a small shop. An adapter's tests give [Run] an [Agent] that is built on the
// real framework.
package adaptertest

import (
	"context"
	"sync"

	"github.com/sinksafe/sinksafe/gate"
)

// An Agent is a framework with an adapter, whose model answers by [Reply].
type Agent interface {
	// Start runs a new conversation with one question.
	Start(ctx context.Context, conv gate.Conversation) Outcome
	// Resume goes on from an Outcome's Stored, with answers by the ID of a Waiting.
	Resume(ctx context.Context, conv gate.Conversation, stored []byte, answers map[string]gate.Answer) Outcome
}

// An Outcome is how a run ended: with the model's answer, with calls that wait, or with an error.
type Outcome struct {
	Text string

	Waiting []Waiting
	Stored  []byte // all that another process is given
	Printed string // the suspension, as a program would log it

	Err error
}

// Waiting is a call that waits for a person.
type Waiting struct {
	ID       string
	Question gate.Question
	Code     string
}

// A Call is one that the model makes.
type Call struct{ ID, Name, Arguments string }

// A Turn is what the model says: calls, or else a text.
type Turn struct {
	Calls  []Call
	Text   string
	Finish string // the provider's finish reason
}

// A Result is what the model is told of a call.
type Result struct{ ID, Content string }

// A Request is what the model is given.
type Request struct {
	Schemas      map[string]string // of the tools that it is offered, by their names
	Descriptions map[string]string
	Turns        int      // how many of the messages are its own
	Calls        []Call   // those of the history
	Results      []Result // likewise
	Whole        string   // all of it as JSON, with any metadata
}

// A Script is a model for one conversation. After its turns, it says "done".
type Script struct {
	Turns []Turn

	mu       sync.Mutex
	requests []Request
}

// Calling returns a script with one turn of calls.
func Calling(calls ...Call) *Script {
	return &Script{Turns: []Turn{{Calls: calls, Finish: "tool_calls"}}}
}

// Reply notes a request, and returns the turn that follows its history.
func (s *Script) Reply(request Request) Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if request.Turns < len(s.Turns) {
		return s.Turns[request.Turns]
	}
	return Turn{Text: "done", Finish: "stop"}
}

// Requests returns those that the model has had.
func (s *Script) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// Last returns the last request, or a zero one.
func (s *Script) Last() Request {
	requests := s.Requests()
	if len(requests) == 0 {
		return Request{}
	}
	return requests[len(requests)-1]
}

type scriptKey struct{}

// In returns a context whose runs follow the script, so that one model serves many conversations.
func (s *Script) In(ctx context.Context) context.Context {
	return context.WithValue(ctx, scriptKey{}, s)
}

// Reply answers by the context's script.
func Reply(ctx context.Context, request Request) Turn {
	return ctx.Value(scriptKey{}).(*Script).Reply(request)
}
