package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/gate"
)

// This file has the messages of the Chat Completions API, and turns them into the gate's and back.

type message struct {
	Role       string     `json:"role"`
	Content    text       `json:"content"`
	Refusal    string     `json:"refusal,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// Reasoning is kept as it came, for the servers that want it back.
	Reasoning json.RawMessage `json:"reasoning_content,omitempty"`

	isError bool // of a tool's result; the API has no field for that
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	// Extra is kept as it came, for the servers that want it back.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// A reply is one turn of the model.
type reply struct {
	Message      message `json:"message"`
	FinishReason string  `json:"finish_reason"`
}

// isCutShort reports whether the server stopped the model before it had finished.
func (r reply) isCutShort() bool {
	return slices.Contains([]string{"length", "model_length", "content_filter", "error"}, r.FinishReason)
}

// words returns what the model says to the user.
func (r reply) words() string {
	return strings.TrimSpace(cmp.Or(string(r.Message.Content), r.Message.Refusal))
}

// calls returns the turn's calls, with their arguments as the model wrote them.
func (r reply) calls() []gate.Call {
	var calls []gate.Call
	for _, c := range r.Message.ToolCalls {
		calls = append(calls, gate.Call{
			ID:        c.ID,
			Name:      c.Function.Name,
			Arguments: []byte(c.Function.Arguments),
			CutShort:  r.isCutShort(),
		})
	}
	return calls
}

// checkFinished returns an error unless a reply with no calls is a whole answer.
func (r reply) checkFinished() error {
	if r.isCutShort() {
		return fmt.Errorf("the model's answer was cut short (%s)", r.FinishReason)
	}
	if r.words() == "" {
		return errors.New("the model's answer is empty")
	}
	return nil
}

// forHistory returns the reply as it is sent back. A server may refuse every later request if the
// history holds arguments that are not JSON, as those of a call that was cut short are not.
func (r reply) forHistory() message {
	m := r.Message
	m.Role = "assistant"
	m.ToolCalls = slices.Clone(m.ToolCalls)
	for i := range m.ToolCalls {
		call := &m.ToolCalls[i]
		call.Type = "function"
		if !json.Valid([]byte(call.Function.Arguments)) {
			call.Function.Arguments = "{}"
		}
	}
	return m
}

// messageOf returns a result for the model. A refusal is one too, and says what to do instead.
func messageOf(result gate.Result) message {
	return message{Role: "tool", ToolCallID: result.ID, Content: text(result.Content), isError: result.IsError}
}

// A text is a message's content. Servers send a string, null, or a list of parts.
type text string

func (t *text) UnmarshalJSON(document []byte) error {
	if document[0] != '[' {
		return json.Unmarshal(document, (*string)(t))
	}
	var parts []struct{ Text string }
	if err := json.Unmarshal(document, &parts); err != nil {
		return err
	}
	var whole strings.Builder
	for _, part := range parts {
		whole.WriteString(part.Text)
	}
	*t = text(whole.String())
	return nil
}

// arguments are a call's JSON, which only the gate decodes. Most servers send it within a string,
// and some send it bare.
type arguments string

func (a *arguments) UnmarshalJSON(document []byte) error {
	if document[0] == '"' || string(document) == "null" {
		return json.Unmarshal(document, (*string)(a))
	}
	*a = arguments(document)
	return nil
}
