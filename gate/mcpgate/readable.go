package mcpgate

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// A client that cannot read one tool refuses the whole list, which here has the tools of every server.

// readable returns a definition as any client on that protocol takes it. Its arguments mean the
// same, but it may lack its output schema, which a result does not need.
func readable(definition mcp.Tool, version string) *mcp.Tool {
	if !isPortable(definition.OutputSchema) {
		definition.OutputSchema = nil
	}
	if !isOlder(version) {
		return &definition
	}
	if !describesObject(definition.OutputSchema) {
		definition.OutputSchema = nil
	}
	definition.InputSchema = withObjectsAsFields(definition.InputSchema)
	definition.OutputSchema = withObjectsAsFields(definition.OutputSchema)
	return &definition
}

func parseSchema(schema any) (data.Value, bool) {
	document, isPresent := schema.(json.RawMessage)
	if !isPresent {
		return data.Value{}, false
	}
	return parseJSON(string(document))
}

func isPortable(schema any) bool {
	tree, ok := parseSchema(schema)
	return ok && jsonschema.IsPortable(&tree)
}

// withObjectsAsFields respells a field's schema of true as {}, and one of false as {"not":{}}.
func withObjectsAsFields(schema any) any {
	tree, ok := parseSchema(schema)
	if !ok || tree.Get("properties") == nil {
		return schema
	}
	fields := tree.Get("properties").Items
	hasBoolean := false
	for i, field := range fields {
		if field.Kind != data.Bool {
			continue
		}
		hasBoolean = true
		fields[i] = data.Value{Kind: data.Object, Key: field.Key}
		if !field.True() {
			fields[i].Items = []data.Value{{Kind: data.Object, Key: "not"}}
		}
	}
	if !hasBoolean {
		return schema
	}
	return json.RawMessage(tree.JSON())
}
