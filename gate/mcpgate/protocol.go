package mcpgate

import (
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/refuse"
)

// lastWithHandshake is the last protocol that opens with initialize. Up to it, a server asks for an
// approval during the call, and structured content is always an object.
const lastWithHandshake = "2025-11-25"

func isOlder(version string) bool { return version <= lastWithHandshake }

// The first protocols that have these kinds of content.
const (
	firstWithAudio = "2025-03-26"
	firstWithLinks = "2025-06-18"
)

// checkComplete returns an error unless a result is the final one, as those of older protocols, which
// have no type, always are. The SDK takes a type that it does not know, such as a task's, for complete.
func checkComplete(resultType string) error {
	if resultType == "" || resultType == "complete" {
		return nil
	}
	return fmt.Errorf("%w: it has the resultType %s", ErrMalformed, refuse.Quote(resultType))
}

// resultTypeOf returns what the SDK shows only in a result's JSON.
func resultTypeOf(result *mcp.CallToolResult) string {
	bare := *result
	bare.Meta = nil
	bare.Content = nil
	bare.StructuredContent = nil
	document, _ := bare.MarshalJSON() // it has been decoded from JSON

	var written struct{ ResultType string }
	_ = json.Unmarshal(document, &written)
	return written.ResultType
}

// forProtocol returns a result as a client can read it. To an older one, structured content that is
// no object goes as text. So does a kind of content that its protocol lacks, which would fail the whole result.
func forProtocol(result *mcp.CallToolResult, version string) *mcp.CallToolResult {
	if !isOlder(version) {
		return result
	}
	if result.StructuredContent != nil && !isObject(result.StructuredContent) {
		reply := Reply{Content: result.Content, Structured: result.StructuredContent}
		result = &mcp.CallToolResult{Content: reply.contentWithStructure(), IsError: result.IsError}
	}
	for i, part := range result.Content {
		if !hasKind(version, part) {
			result.Content[i] = &mcp.TextContent{Text: textOf(part), Annotations: annotationsOf(part)}
		}
	}
	return result
}

func hasKind(version string, content mcp.Content) bool {
	switch content.(type) {
	case *mcp.AudioContent:
		return version >= firstWithAudio
	case *mcp.ResourceLink:
		return version >= firstWithLinks
	}
	return true
}

func isObject(structured any) bool {
	if _, isMap := structured.(map[string]any); isMap {
		return true
	}
	document, err := json.Marshal(structured)
	return err == nil && document[0] == '{'
}

// describesObject reports whether a schema has "type": "object".
func describesObject(schema any) bool {
	document, _ := schema.(json.RawMessage)
	var top map[string]json.RawMessage
	return json.Unmarshal(document, &top) == nil && string(top["type"]) == `"object"`
}
