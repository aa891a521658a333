package mcpgate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/modeltext"
)

// notText stands for a part of a reply that has no text.
const notText = "[content that is not text was left out]"

// A Reply is what another server's tool returned. It is untrusted.
type Reply struct {
	Content    []mcp.Content
	Structured any

	isScreened         bool // each part has been through the gate's redactor
	hasOutputSchema    bool
	breaksOutputSchema bool // now that its secrets are masked
}

// ForModel returns the text of the reply and its structured content, and says where something
// else was left out. It leaves out, without a word, what is meant for the user only.
func (r Reply) ForModel() string {
	var parts []string
	for _, c := range r.contentWithStructure() {
		if !isForUserOnly(c) {
			parts = append(parts, textOf(c))
		}
	}
	return strings.Join(parts, "\n")
}

// contentWithStructure returns the content, and then the structured content as text unless the
// model reads that already.
func (r Reply) contentWithStructure() []mcp.Content {
	if r.Structured == nil {
		return r.Content
	}
	var texts []string
	for _, c := range r.Content {
		if !isForUserOnly(c) {
			texts = append(texts, textOf(c))
		}
	}
	if text, ok := wrappedText(r.Structured); ok && slices.Contains(texts, text) {
		return r.Content // as repeats would find, but without writing a large text as JSON
	}
	structured, err := modeltext.JSON(r.Structured)
	if err != nil {
		structured = "[structured content that is not JSON was left out]"
	}
	if repeats(texts, structured) {
		return r.Content
	}
	return append(slices.Clip(r.Content), &mcp.TextContent{Text: structured})
}

// isPlainText reports whether the reply is one text and nothing else.
func (r Reply) isPlainText() bool {
	if len(r.Content) != 1 || r.Structured != nil || r.hasOutputSchema {
		return false
	}
	text, isText := r.Content[0].(*mcp.TextContent)
	return isText && text.Annotations == nil
}

func isForUserOnly(content mcp.Content) bool {
	annotations := annotationsOf(content)
	if annotations == nil {
		return false
	}
	return slices.Contains(annotations.Audience, "user") && !slices.Contains(annotations.Audience, "assistant")
}

func annotationsOf(content mcp.Content) *mcp.Annotations {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Annotations
	case *mcp.ImageContent:
		return c.Annotations
	case *mcp.AudioContent:
		return c.Annotations
	case *mcp.ResourceLink:
		return c.Annotations
	case *mcp.EmbeddedResource:
		return c.Annotations
	}
	return nil
}

// wrappers are the keys under which a server puts a value that it also sends bare, as text. Python's
// SDK uses the first, and the reference filesystem server the second.
var wrappers = []string{"result", "content"}

// wrappedText returns the text in structured content that has nothing else.
func wrappedText(structured any) (string, bool) {
	members, _ := structured.(map[string]any)
	for _, key := range wrappers {
		if text, isText := members[key].(string); isText && len(members) == 1 {
			return text, true
		}
	}
	return "", false
}

// repeats reports whether one of the texts holds all of the structured content, as MCP advises.
// Other servers send only a summary as text.
func repeats(texts []string, structured string) bool {
	if slices.Contains(texts, structured) {
		return true
	}
	document, ok := parseJSON(structured)
	if !ok {
		return false
	}
	content := &document
	if len(document.Items) == 1 && slices.Contains(wrappers, document.Items[0].Key) {
		content = &document.Items[0]
	}
	whole := document.Canonical()
	bare := content.Canonical()
	for _, text := range texts {
		if content.Kind == data.String && content.Text == text {
			return true
		}
		written, ok := parseJSON(text)
		if !ok {
			continue
		}
		canonical := written.Canonical()
		if bytes.Equal(canonical, whole) || bytes.Equal(canonical, bare) {
			return true
		}
	}
	return false
}

func parseJSON(text string) (data.Value, bool) {
	options := data.Defaults()
	document, err := options.ParseJSON([]byte(text))
	return document, err == nil
}

func textOf(content mcp.Content) string {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text
	case *mcp.ResourceLink:
		return c.URI
	case *mcp.EmbeddedResource:
		if c.Resource != nil && c.Resource.Blob == nil {
			return c.Resource.Text
		}
	}
	return notText
}
