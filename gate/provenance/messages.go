package provenance

import (
	"fmt"

	"github.com/sinksafe/sinksafe/internal/transcript"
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

// Text decodes from a string, or from a list of parts of which it keeps the text.
type Text string

// A ToolCall decodes with its name and arguments under "function", or beside its id. The arguments
// may be a string of JSON, or the JSON itself, and may be called "input".
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// A ToolResult is the output of the call that has the ID. Without such a call it is untrusted.
type ToolResult struct {
	ID      string `json:"id,omitempty"`
	Content string `json:"content"`
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Message) UnmarshalJSON(document []byte) error {
	parsed, err := transcript.ParseMessage(document)
	if err != nil {
		return err
	}
	*m = Message{
		Role:       parsed.Role,
		Content:    Text(parsed.Content),
		ToolCallID: parsed.ToolCallID,
		Name:       parsed.Name,
		unknown:    parsed.Unknown,
	}
	if parsed.Calls != nil {
		m.ToolCalls = make([]ToolCall, len(parsed.Calls))
	}
	for i, call := range parsed.Calls {
		m.ToolCalls[i] = ToolCall(call)
	}
	for _, result := range parsed.Results {
		m.ToolResults = append(m.ToolResults, ToolResult(result))
	}
	return nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(document []byte) error {
	text, err := transcript.ParseText(document)
	*t = Text(text)
	return err
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *ToolCall) UnmarshalJSON(document []byte) error {
	return (*transcript.Call)(c).UnmarshalJSON(document)
}

// Err returns an error if the message has a role or a part of an unknown kind, which could hold a
// call. [Trace.AddMessages] takes such text as untrusted.
func (m Message) Err() error {
	role := transcript.RoleOf(m.Role)
	switch {
	case m.unknown != "":
		return fmt.Errorf("provenance: %s is not known", m.unknown)
	case role == transcript.UnknownRole:
		return fmt.Errorf("provenance: the role %.40q is not user, assistant, tool, system or developer", m.Role)
	case m.ToolCalls != nil && role != transcript.Assistant:
		return fmt.Errorf("provenance: a message with the role %q has tool calls", m.Role)
	}
	return nil
}

// AddMessages takes the user's messages and the tools' results, in order. What the system and
// the assistant wrote is no source. A result whose call is not among the messages is untrusted.
func (t *Trace) AddMessages(messages ...Message) {
	open := transcript.OpenCalls{}
	for _, m := range messages {
		open.Add(m.calls())
		for _, result := range m.ToolResults {
			t.addAnswer(open, result, "")
		}
		content := string(m.Content)
		switch transcript.RoleOf(m.Role) {
		case transcript.Assistant, transcript.System:
			// Neither is a source.
		case transcript.Tool:
			t.addAnswer(open, ToolResult{ID: m.ToolCallID, Content: content}, m.Name)
		case transcript.User:
			if content != "" {
				t.AddUser(content)
			}
		default:
			t.AddTool("", content)
		}
	}
}

func (m Message) calls() []transcript.Call {
	calls := make([]transcript.Call, len(m.ToolCalls))
	for i, call := range m.ToolCalls {
		calls[i] = transcript.Call(call)
	}
	return calls
}

// addAnswer adds a result with its call. Without one the result is untrusted, and the tool that it
// claims to be from only counts as having run.
func (t *Trace) addAnswer(open transcript.OpenCalls, result ToolResult, claimedTool string) {
	call, found := open.Take(result.ID)
	if found {
		t.AddResult(call.Name, []byte(call.Arguments), result.Content)
		return
	}
	if claimedTool != "" {
		t.AddTool(claimedTool, "")
	}
	t.AddTool("", result.Content)
}
