package provenance

import (
	"cmp"
	"encoding/json"
	"strings"
)

// A Message decodes from the JSON of OpenAI's chat messages.
type Message struct {
	Role       string     `json:"role"`
	Content    Text       `json:"content"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	Name       string     `json:"name,omitempty"`
}

// Text decodes from a string, or from a list of parts of which it keeps the text.
type Text string

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(document []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(document, &parts) != nil {
		return json.Unmarshal(document, (*string)(t))
	}
	var lines []string
	for _, part := range parts {
		lines = append(lines, part.Text)
	}
	*t = Text(strings.Join(lines, "\n"))
	return nil
}

// A ToolCall decodes with its name and arguments under "function", or beside its id.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *ToolCall) UnmarshalJSON(document []byte) error {
	type plain ToolCall
	var call struct {
		plain
		Function plain `json:"function"`
	}
	err := json.Unmarshal(document, &call)
	*c = ToolCall{call.ID, cmp.Or(call.Function.Name, call.Name), cmp.Or(call.Function.Arguments, call.Arguments)}
	return err
}

// AddMessages takes the user's messages and the tools' results, in order. Other roles are
// no source. A result whose call is not among the messages is untrusted.
func (t *Trace) AddMessages(messages ...Message) {
	calls := map[string][]ToolCall{} // models reuse an id
	for _, m := range messages {
		switch role := strings.ToLower(m.Role); {
		case role == "user":
			t.AddUser(string(m.Content))
		case role == "assistant":
			clear(calls)
			for _, c := range m.ToolCalls {
				calls[c.ID] = append(calls[c.ID], c)
			}
		case role == "tool" && len(calls[m.ToolCallID]) > 0:
			c := calls[m.ToolCallID][0]
			calls[m.ToolCallID] = calls[m.ToolCallID][1:]
			t.AddResult(c.Name, []byte(c.Arguments), string(m.Content))
		case role == "tool":
			t.AddTool(m.Name, "")
			t.AddTool("", string(m.Content))
		}
	}
}
