package provenance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// noCall is the ID of a result that answers no call, such as a document.
const noCall = "(attached)"

// A block is a part of a message's content, or an item of OpenAI's Responses.
type block struct {
	Type      string          `json:"type"`
	Text      *string         `json:"text"`
	CallID    string          `json:"call_id"`
	ToolUseID string          `json:"tool_use_id"`
	Content   json.RawMessage `json:"content"`
	Output    json.RawMessage `json:"output"`
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Message) UnmarshalJSON(document []byte) error {
	type fields Message
	var written struct {
		fields
		Type         string          `json:"type"`
		Content      json.RawMessage `json:"content"`
		FunctionCall *ToolCall       `json:"function_call"`
		Parts        json.RawMessage `json:"parts"`
	}
	if err := json.Unmarshal(document, &written); err != nil {
		return err
	}
	*m = Message(written.fields)
	if written.FunctionCall != nil {
		m.ToolCalls = append(m.ToolCalls, *written.FunctionCall)
	}
	if written.Parts != nil && written.Content == nil {
		m.addUnknown(`a message with "parts"`, written.Parts)
	}
	switch {
	case m.Role == "" && written.Type != "" && written.Type != "message":
		return m.addItem(written.Type, document)
	case m.role() == roleTool:
		m.Content = Text(outputOf(written.Content))
		return nil
	}
	return m.addContent(written.Content)
}

// addItem takes an item of OpenAI's Responses that is no message, and so has no role.
func (m *Message) addItem(itemType string, document []byte) error {
	m.Role = roleAssistant
	if strings.HasSuffix(itemType, "_output") {
		m.Role = roleUser // as Anthropic has it
	}
	_, err := m.addBlock(document)
	return err
}

// addContent takes a string, or a list of blocks.
func (m *Message) addContent(content json.RawMessage) error {
	if content == nil {
		return nil
	}
	if content[0] != '[' {
		return json.Unmarshal(content, (*string)(&m.Content))
	}
	var blocks []json.RawMessage
	if err := json.Unmarshal(content, &blocks); err != nil {
		return err
	}
	var lines []string
	for _, raw := range blocks {
		text, err := m.addBlock(raw)
		if err != nil {
			return err
		}
		if text != "" {
			lines = append(lines, text)
		}
	}
	m.Content = Text(strings.Join(lines, "\n"))
	return nil
}

// addBlock takes a block's call or result, and returns what the message's author wrote in it.
func (m *Message) addBlock(raw json.RawMessage) (string, error) {
	var b block
	if err := json.Unmarshal(raw, &b); err != nil {
		return "", err
	}
	switch b.Type {
	case "text", "input_text", "output_text", "":
		if b.Text != nil {
			return *b.Text, nil
		}
		m.addUnknown("a part with no text", raw)
	case "tool_use", "function_call", "custom_tool_call":
		var call ToolCall
		err := json.Unmarshal(raw, &call)
		m.ToolCalls = append(m.ToolCalls, call)
		return "", err
	case "tool_result":
		m.ToolResults = append(m.ToolResults, ToolResult{b.ToolUseID, outputOf(b.Content)})
	case "function_call_output", "custom_tool_call_output":
		m.ToolResults = append(m.ToolResults, ToolResult{b.CallID, outputOf(b.Output)})
	case "thinking", "redacted_thinking", "reasoning", "refusal", "server_tool_use", "mcp_tool_use":
		// The model's own words, and calls that the provider runs without the gate.
	case "image", "image_url", "input_image", "input_audio", "file", "input_file", "container_upload":
		// They have no text to read.
	case "document", "search_result", "web_search_call", "file_search_call", "mcp_call":
		m.ToolResults = append(m.ToolResults, ToolResult{noCall, string(raw)})
	default:
		if strings.HasSuffix(b.Type, "_tool_result") { // of a tool that the provider runs
			m.ToolResults = append(m.ToolResults, ToolResult{noCall, string(raw)})
		} else {
			m.addUnknown(fmt.Sprintf("the type %.40q", b.Type), raw)
		}
	}
	return "", nil
}

func (m *Message) addUnknown(description string, raw json.RawMessage) {
	m.unknown = cmp.Or(m.unknown, description)
	m.ToolResults = append(m.ToolResults, ToolResult{noCall, string(raw)})
}

// outputOf returns a tool's output: a string, the text of a list of parts, or else the JSON itself.
func outputOf(raw json.RawMessage) string {
	var parts []block
	if json.Unmarshal(raw, &parts) != nil {
		return unquoted(raw)
	}
	var lines []string
	for _, part := range parts {
		switch {
		case part.Text != nil && (part.Type == "text" || part.Type == "input_text"):
			lines = append(lines, *part.Text)
		case part.Type != "image" && part.Type != "input_image":
			return string(raw)
		}
	}
	return strings.Join(lines, "\n")
}

// Text decodes from a string, or from a list of parts of which it keeps the text.
type Text string

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(document []byte) error {
	var m Message
	err := m.addContent(document)
	*t = m.Content
	return err
}

// A ToolCall decodes with its name and arguments under "function", or beside its id. The arguments
// may be a string of JSON, or the JSON itself, and may be called "input".
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *ToolCall) UnmarshalJSON(document []byte) error {
	type function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
		Input     json.RawMessage `json:"input"`
		Args      json.RawMessage `json:"args"`
	}
	var written struct {
		function
		ID       string    `json:"id"`
		CallID   string    `json:"call_id"`
		Function *function `json:"function"`
		Custom   *function `json:"custom"`
	}
	if err := json.Unmarshal(document, &written); err != nil {
		return err
	}
	f := cmp.Or(written.Function, written.Custom, &written.function)
	*c = ToolCall{
		ID:        cmp.Or(written.CallID, written.ID),
		Name:      cmp.Or(f.Name, written.Name),
		Arguments: cmp.Or(unquoted(f.Arguments), unquoted(f.Input), unquoted(f.Args)),
	}
	return nil
}

// unquoted returns the content of a string, or else the JSON itself.
func unquoted(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}
