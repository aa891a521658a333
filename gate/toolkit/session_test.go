package toolkit_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/screen"
)

// plainPassword has no shape of its own, so only its label gives it away.
const plainPassword = "vK8q2zLw9xTr4mNp"

var redacting = gate.WithRedactor(screen.MustRedactor())

// A session is one conversation with a gate that allows every call.
type session struct {
	t    *testing.T
	gate *gate.Gate
	conv gate.Conversation
}

func newSession(t *testing.T, tools []gate.Tool, opts ...gate.Option) session {
	t.Helper()
	return newSessionUnder(t, gate.Allow("*"), tools, opts...)
}

func newSessionUnder(t *testing.T, rule gate.Rule, tools []gate.Tool, opts ...gate.Option) session {
	t.Helper()
	g, err := gate.New(gate.MustPolicy(rule), tools, append(opts, gate.WithLogger(slog.New(slog.DiscardHandler)))...)
	require.NoError(t, err)
	return session{t, g, g.Begin(gate.Identity{Principal: "alice"}, capability.New(gate.Permits(tools...)...))}
}

// callOf takes each key of the arguments before its value.
func (s session) callOf(name string, pairs ...any) gate.Call {
	arguments := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		arguments[pairs[i].(string)] = pairs[i+1]
	}
	document, err := json.Marshal(arguments)
	require.NoError(s.t, err)
	return gate.Call{Name: name, Arguments: document}
}

func (s session) call(name string, pairs ...any) gate.Result {
	return s.gate.Call(s.t.Context(), s.conv, s.callOf(name, pairs...))
}

// content returns what the model gets of a call that must succeed.
func (s session) content(name string, pairs ...any) string {
	s.t.Helper()
	result := s.call(name, pairs...)
	require.False(s.t, result.IsError, result.Content)
	return result.Content
}

// questionAbout returns what a person is asked about a call of the first tool.
func questionAbout(t *testing.T, tools []gate.Tool, pairs ...any) gate.Question {
	t.Helper()
	var asked gate.Question
	decline := func(_ context.Context, q gate.Question) (bool, error) {
		asked = q
		return false, nil
	}
	newSessionUnder(t, gate.Confirm("*"), tools, gate.WithApprover(decline)).call(tools[0].Name(), pairs...)
	return asked
}
