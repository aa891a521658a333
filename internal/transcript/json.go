package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// noCall is the ID of a result that answers no call, such as a document.
const noCall = "(attached)"

// ParseMessage decodes a message, or an item of OpenAI's Responses.
func ParseMessage(document []byte) (Message, error) {
	var written struct {
		Type         string          `json:"type"`
		Role         string          `json:"role"`
		Name         string          `json:"name"`
		Content      json.RawMessage `json:"content"`
		Parts        json.RawMessage `json:"parts"`
		ToolCalls    []Call          `json:"tool_calls"`
		FunctionCall *Call           `json:"function_call"`
		ToolCallID   string          `json:"tool_call_id"`
		ToolResults  []Result        `json:"tool_results"`
	}
	if err := json.Unmarshal(document, &written); err != nil {
		return Message{}, err
	}
	m := Message{
		Role:       written.Role,
		Name:       written.Name,
		Calls:      written.ToolCalls,
		ToolCallID: written.ToolCallID,
		Results:    written.ToolResults,
	}
	if written.FunctionCall != nil {
		m.Calls = append(m.Calls, *written.FunctionCall)
	}
	if written.Parts != nil && written.Content == nil {
		m.addUnknown(`a message with "parts"`, written.Parts)
	}

	var err error
	isItem := written.Role == "" && written.Type != "" && written.Type != "message"
	switch {
	case isItem:
		err = m.addItem(written.Type, document)
	case RoleOf(m.Role) == Tool:
		m.Content = outputText(written.Content)
	default:
		err = m.addContent(written.Content)
	}
	return m, err
}

// ParseText decodes a string, or a list of blocks of which it keeps the author's text.
func ParseText(content []byte) (string, error) {
	var m Message
	err := m.addContent(content)
	return m.Content, err
}

// addItem takes an item of OpenAI's Responses that is no message, and so has no role.
func (m *Message) addItem(itemType string, document []byte) error {
	m.Role = string(Assistant)
	if strings.HasSuffix(itemType, "_output") {
		m.Role = string(User) // as Anthropic has it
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
		return json.Unmarshal(content, &m.Content)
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
	m.Content = strings.Join(lines, "\n")
	return nil
}

// A block is a part of a message's content, or an item of OpenAI's Responses.
type block struct {
	Type      string          `json:"type"`
	Text      *string         `json:"text"`
	CallID    string          `json:"call_id"`
	ToolUseID string          `json:"tool_use_id"`
	Content   json.RawMessage `json:"content"`
	Output    json.RawMessage `json:"output"`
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
		var call Call
		if err := json.Unmarshal(raw, &call); err != nil {
			return "", err
		}
		m.Calls = append(m.Calls, call)
	case "tool_result":
		m.addResult(b.ToolUseID, outputText(b.Content))
	case "function_call_output", "custom_tool_call_output":
		m.addResult(b.CallID, outputText(b.Output))
	case "thinking", "redacted_thinking", "reasoning", "refusal", "server_tool_use", "mcp_tool_use":
		// The model's own words, and calls that the provider runs without the gate.
	case "image", "image_url", "input_image", "input_audio", "file", "input_file", "container_upload":
		// They have no text to read.
	case "document", "search_result", "web_search_call", "file_search_call", "mcp_call":
		m.addResult(noCall, string(raw))
	default:
		if strings.HasSuffix(b.Type, "_tool_result") { // of a tool that the provider runs
			m.addResult(noCall, string(raw))
		} else {
			m.addUnknown(fmt.Sprintf("the type %.40q", b.Type), raw)
		}
	}
	return "", nil
}

func (m *Message) addResult(id, content string) {
	m.Results = append(m.Results, Result{ID: id, Content: content})
}

// addUnknown takes a part of no known type as untrusted content.
func (m *Message) addUnknown(description string, raw json.RawMessage) {
	m.Unknown = cmp.Or(m.Unknown, description)
	m.addResult(noCall, string(raw))
}

// outputText returns a tool's output: a string, the text of a list of blocks, or else the JSON itself.
func outputText(raw json.RawMessage) string {
	var blocks []block
	if err := json.Unmarshal(raw, &blocks); err != nil {
		return unquoted(raw)
	}
	var lines []string
	for _, b := range blocks {
		isText := b.Text != nil && (b.Type == "text" || b.Type == "input_text")
		isImage := b.Type == "image" || b.Type == "input_image"
		switch {
		case isText:
			lines = append(lines, *b.Text)
		case !isImage:
			return string(raw)
		}
	}
	return strings.Join(lines, "\n")
}

// UnmarshalJSON takes a call with its name and arguments under "function" or "custom", or beside its id.
func (c *Call) UnmarshalJSON(document []byte) error {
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
	called := cmp.Or(written.Function, written.Custom, &written.function)
	*c = Call{
		ID:        cmp.Or(written.CallID, written.ID),
		Name:      cmp.Or(called.Name, written.Name),
		Arguments: cmp.Or(unquoted(called.Arguments), unquoted(called.Input), unquoted(called.Args)),
	}
	return nil
}

// unquoted returns the content of a string, or else the JSON itself.
func unquoted(raw json.RawMessage) string {
	var text string
	if err := json.Unmarshal(raw, &text); err != nil {
		return string(raw)
	}
	return text
}
