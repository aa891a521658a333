package mcpgate

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastWithHandshake is the last protocol that opens with initialize. Up to it, a server asks for an
// approval during the call, and structured content is always an object.
const lastWithHandshake = "2025-11-25"

func isOlder(version string) bool { return version <= lastWithHandshake }

// forProtocol returns a result as a client can read it. To an older one, structured content that is
// no object goes as text.
func forProtocol(result *mcp.CallToolResult, version string) *mcp.CallToolResult {
	if !isOlder(version) || result.StructuredContent == nil || isObject(result.StructuredContent) {
		return result
	}
	reply := Reply{Content: result.Content, Structured: result.StructuredContent}
	return &mcp.CallToolResult{Content: reply.contentWithStructure(), IsError: result.IsError}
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
