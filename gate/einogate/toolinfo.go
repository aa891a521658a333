package einogate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"
	orderedmap "github.com/wk8/go-ordered-map/v2"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/data"
	sinkschema "github.com/sinksafe/sinksafe/schema"
)

// A catalog describes one gate's tools to Eino. It converts each schema once.
type catalog struct {
	schemas sync.Map // a *jsonschema.Schema by the tool's name
}

func (c *catalog) infos(tools []gate.Tool) ([]*schema.ToolInfo, error) {
	infos := make([]*schema.ToolInfo, len(tools))
	for i, tool := range tools {
		converted, err := c.schemaOf(tool)
		if err != nil {
			return nil, fmt.Errorf("einogate: the schema of %s: %w", tool.Name(), err)
		}
		params := schema.NewParamsOneOfByJSONSchema(copyForModel(converted))
		infos[i] = &schema.ToolInfo{Name: tool.Name(), Desc: tool.Description(), ParamsOneOf: params}
	}
	return infos, nil
}

func (c *catalog) schemaOf(tool gate.Tool) (*jsonschema.Schema, error) {
	if known, ok := c.schemas.Load(tool.Name()); ok {
		return known.(*jsonschema.Schema), nil
	}
	document, err := tool.Export(sinkschema.NonStrict)
	if err != nil {
		return nil, err
	}
	converted, err := convertSchema(document)
	if err != nil {
		return nil, err
	}
	c.schemas.Store(tool.Name(), converted)
	return converted, nil
}

// copyForModel copies as much as Eino's OpenAI model changes, which sorts the required keys of
// every object in place. Requests that shared a schema would race.
func copyForModel(original *jsonschema.Schema) *jsonschema.Schema {
	if original == nil {
		return nil
	}
	copied := *original
	copied.Required = slices.Clone(original.Required)
	copied.Items = copyForModel(original.Items)
	if original.Properties != nil {
		copied.Properties = orderedmap.New[string, *jsonschema.Schema]()
		for property := original.Properties.Oldest(); property != nil; property = property.Next() {
			copied.Properties.Set(property.Key, copyForModel(property.Value))
		}
	}
	return &copied
}

// convertSchema returns a schema that Eino writes out as it is given. Eino's type would drop the
// keywords that it lacks, and round a large integer in an enum. Such a keyword goes into Extras as
// it is. The others go into the fields, which some models read.
func convertSchema(document json.RawMessage) (*jsonschema.Schema, error) {
	if converted, ok := decodeIntact(document); ok {
		return converted, nil
	}
	var keywords map[string]json.RawMessage
	if err := json.Unmarshal(document, &keywords); err != nil {
		return nil, err
	}

	converted := &jsonschema.Schema{Extras: map[string]any{}}
	fitting := map[string]json.RawMessage{}
	for keyword, value := range keywords {
		switch {
		case keyword == "properties": // see below
		case fitsField(keyword, value):
			fitting[keyword] = value
		default:
			converted.Extras[keyword] = value
		}
	}
	fields, err := json.Marshal(fitting)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(fields, converted); err != nil {
		return nil, err
	}
	if properties, ok := keywords["properties"]; ok {
		converted.Properties, err = convertProperties(properties)
	}
	return converted, err
}

// convertProperties keeps their order, in which a model tends to write them.
func convertProperties(document json.RawMessage) (*orderedmap.OrderedMap[string, *jsonschema.Schema], error) {
	properties := orderedmap.New[string, json.RawMessage]()
	if err := json.Unmarshal(document, properties); err != nil {
		return nil, err
	}
	converted := orderedmap.New[string, *jsonschema.Schema]()
	for property := properties.Oldest(); property != nil; property = property.Next() {
		value, err := convertSchema(property.Value)
		if err != nil {
			return nil, err
		}
		converted.Set(property.Key, value)
	}
	return converted, nil
}

func fitsField(keyword string, value json.RawMessage) bool {
	alone, err := json.Marshal(map[string]json.RawMessage{keyword: value})
	if err != nil {
		return false
	}
	_, ok := decodeIntact(alone)
	return ok
}

// decodeIntact decodes a schema, and reports whether it would be written out the same.
func decodeIntact(document []byte) (*jsonschema.Schema, bool) {
	decoded := new(jsonschema.Schema)
	if json.Unmarshal(document, decoded) != nil {
		return nil, false
	}
	written, err := decoded.MarshalJSON()
	return decoded, err == nil && isSameJSON(document, written)
}

func isSameJSON(a, b []byte) bool {
	options := data.Options{MaxDepth: data.Deepest}
	first, errFirst := options.ParseJSON(a)
	second, errSecond := options.ParseJSON(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first.Canonical(), second.Canonical())
}
