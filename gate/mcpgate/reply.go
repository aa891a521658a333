package mcpgate

import (
	"bytes"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/modeltext"
)

// A Reply is what another server's tool returned. It is untrusted.
type Reply struct {
	Content    []mcp.Content
	Structured any
}

// ForModel returns the text of the reply and its structured content, and says where something
// else was left out.
func (r Reply) ForModel() string {
	var parts []string
	for _, c := range r.Content {
		parts = append(parts, textOf(c))
	}
	if r.Structured == nil {
		return strings.Join(parts, "\n")
	}
	structured, err := modeltext.JSON(r.Structured)
	if err != nil {
		structured = "[structured content that is not JSON was left out]"
	}
	if !repeats(parts, structured) {
		parts = append(parts, structured)
	}
	return strings.Join(parts, "\n")
}

// repeats reports whether one of the texts holds all of the structured content, as MCP advises.
// Other servers send only a summary as text.
func repeats(texts []string, structured string) bool {
	document, ok := parseJSON(structured)
	if !ok {
		return false
	}
	// Python's SDK wraps a value that is no object in {"result": …}, and sends it bare as text.
	content := &document
	if result := document.Get("result"); result != nil && len(document.Items) == 1 {
		content = result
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
	return "[content that is not text was left out]"
}
