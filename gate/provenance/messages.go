package provenance

import (
	"fmt"
	"strings"
)

// A Message decodes from the JSON of a message of OpenAI's Chat Completions or of Anthropic's
// Messages, or from an item of OpenAI's Responses.
type Message struct {
	Role       string     `json:"role"`
	Content    Text       `json:"content"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	Name       string     `json:"name,omitempty"`
	// ToolResults are what the message carries that its author did not write: the results of
	// calls, and attached documents.
	ToolResults []ToolResult `json:"tool_results,omitempty"`

	unknown string // describes a part of no known type
}

// A ToolResult is the output of the call that has the ID. Without such a call it is untrusted.
type ToolResult struct {
	ID      string `json:"id,omitempty"`
	Content string `json:"content"`
}

// The roles. One that gives instructions is the application's, and no source.
const (
	roleUser      = "user"
	roleAssistant = "assistant"
	roleTool      = "tool"
	roleSystem    = "system"
)

// role returns one of the roles, or nothing if the message has an unknown one.
func (m Message) role() string {
	role := strings.ToLower(strings.TrimSpace(m.Role))
	switch role {
	case roleUser, roleAssistant, roleTool, roleSystem:
		return role
	case "function":
		return roleTool
	case "developer":
		return roleSystem
	}
	return ""
}

// Err returns an error if the message has a role or a part of an unknown kind, which could hold a
// call. [Trace.AddMessages] takes such text as untrusted.
func (m Message) Err() error {
	switch {
	case m.unknown != "":
		return fmt.Errorf("provenance: %s is not known", m.unknown)
	case m.role() == "":
		return fmt.Errorf("provenance: the role %.40q is not user, assistant, tool, system or developer", m.Role)
	case m.ToolCalls != nil && m.role() != roleAssistant:
		return fmt.Errorf("provenance: a message with the role %q has tool calls", m.Role)
	}
	return nil
}

// AddMessages takes the user's messages and the tools' results, in order. What the system and
// the assistant wrote is no source. A result whose call is not among the messages is untrusted.
func (t *Trace) AddMessages(messages ...Message) {
	open := openCalls{}
	for _, m := range messages {
		open.add(m.ToolCalls)
		for _, result := range m.ToolResults {
			t.addAnswer(open, result, "")
		}
		switch m.role() {
		case roleAssistant, roleSystem:
		case roleTool:
			t.addAnswer(open, ToolResult{m.ToolCallID, string(m.Content)}, m.Name)
		case roleUser:
			if m.Content != "" {
				t.AddUser(string(m.Content))
			}
		default:
			t.AddTool("", string(m.Content))
		}
	}
}

// addAnswer adds a result with its call. Without one, the tool that it claims to be from only counts as having run.
func (t *Trace) addAnswer(open openCalls, result ToolResult, claimedTool string) {
	call, found := open.take(result.ID)
	if found {
		t.AddResult(call.Name, []byte(call.Arguments), result.Content)
		return
	}
	if claimedTool != "" {
		t.AddTool(claimedTool, "")
	}
	t.AddTool("", result.Content)
}

// openCalls are the calls that await a result, by id. Models reuse an id, even within one message.
type openCalls map[string][]ToolCall

// add takes the calls of one message, which replace earlier ones with the same ids.
func (open openCalls) add(calls []ToolCall) {
	for _, c := range calls {
		delete(open, c.ID)
	}
	for _, c := range calls {
		open[c.ID] = append(open[c.ID], c)
	}
}

func (open openCalls) take(id string) (ToolCall, bool) {
	calls := open[id]
	if len(calls) == 0 {
		return ToolCall{}, false
	}
	open[id] = calls[1:]
	return calls[0], true
}
