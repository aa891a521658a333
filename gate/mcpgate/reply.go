package mcpgate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Reply is what another server's tool returned. It is untrusted.
type Reply struct {
	Content    []mcp.Content
	Structured any
}

// ForModel returns the text of the reply, and says where something else was left out.
func (r Reply) ForModel() string {
	var parts []string
	for _, c := range r.Content {
		parts = append(parts, textOf(c))
	}
	if r.Structured != nil && !slices.ContainsFunc(r.Content, isText) { // text repeats the structured content
		if structured, err := json.Marshal(r.Structured); err == nil {
			parts = append(parts, string(structured))
		}
	}
	return strings.Join(parts, "\n")
}

func isText(content mcp.Content) bool {
	_, ok := content.(*mcp.TextContent)
	return ok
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
