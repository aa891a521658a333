package gateway

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
)

// oddSchemas are sound, or common, and {"a": "x"} meets each. A client that cannot read one refuses
// a whole list of tools, which through a gateway has those of every server.
var oddSchemas = map[string]string{
	"ordinary":            `{"type":"object","properties":{"a":{"$ref":"#/$defs/text"},"id":{"enum":[1]}},"$defs":{"text":{"type":"string","nullable":true,"pattern":"^(?!-)[\\w\\-]+$"}}}`,
	"bare_tuple":          `{"type":"object","properties":{"a":{},"t":{"type":"array","items":[{"type":"string"}]}}}`,
	"any_value":           `{"type":"object","properties":{"a":true,"b":false}}`,
	"needless_escape":     `{"type":"object","properties":{"a":{"type":"string","pattern":"^x\\_?\\-?$"}}}`,
	"class_in_a_range":    `{"type":"object","properties":{"a":{"type":"string","pattern":"^[\\w-.]+$"}}}`,
	"pythons_pattern":     `{"type":"object","properties":{"a":{"type":"string","pattern":"(?i)^(?P<n>x)$"}}}`,
	"lone_brace":          `{"type":"object","patternProperties":{"^{":{"type":"string"}},"properties":{"a":{}}}`,
	"nullable_no_type":    `{"type":"object","properties":{"a":{"nullable":true,"anyOf":[{"type":"string"}]}}}`,
	"nullable_denied":     `{"type":"object","properties":{"a":{"nullable":false,"type":["string","null"]}}}`,
	"draft_4_id":          `{"$schema":"http://json-schema.org/draft-04/schema#","id":"https://shop.example/a","type":"object","properties":{"a":{}}}`,
	"draft_4_bound":       `{"type":"object","properties":{"a":{},"n":{"type":"number","minimum":0,"exclusiveMinimum":true}}}`,
	"draft_7_tuple":       `{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","properties":{"a":{},"t":{"type":"array","items":[{"type":"string"}]}}}`,
	"draft_2019":          `{"$schema":"https://json-schema.org/draft/2019-09/schema","type":"object","properties":{"a":{}}}`,
	"empty_enum":          `{"type":"object","properties":{"a":{},"e":{"enum":[]}}}`,
	"unknown_format":      `{"type":"object","properties":{"a":{},"n":{"type":"integer","format":"uint32"}}}`,
	"bound_of_no_format":  `{"type":"object","properties":{"a":{"type":"string","formatMaximum":"2020-01-01"}}}`,
	"anchor":              `{"type":"object","properties":{"a":{"$ref":"#text"}},"$defs":{"text":{"$anchor":"text","type":"string"}}}`,
	"recursion":           `{"type":"object","properties":{"a":{"type":"string"},"next":{"$ref":"#"}}}`,
	"an_id_of_another":    `{"$id":"https://shop.example/result","type":"object","properties":{"a":{"type":"string"}},"required":["a"]}`,
	"a_shared_id":         `{"$id":"https://shop.example/result","type":"object","properties":{"a":{"type":"string"}},"minProperties":1}`,
	"a_nested_shared_id":  `{"type":"object","properties":{"a":{"$id":"https://shop.example/result","type":"string"}}}`,
	"null_properties":     `{"type":"object","properties":null,"required":null}`,
	"required_on_a_field": `{"type":"object","properties":{"a":{"type":"string","required":true}}}`,
}

func TestAnOddToolDoesNotCostAClientTheOthers(t *testing.T) {
	structured := func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}, StructuredContent: map[string]string{"a": "x"}}, nil
	}
	anyObject := json.RawMessage(`{"type":"object"}`)
	odd := mcp.NewServer(&mcp.Implementation{Name: "odd"}, nil)
	for name, schema := range oddSchemas {
		odd.AddTool(&mcp.Tool{Name: "in_" + name, InputSchema: json.RawMessage(schema)}, gatewaytest.Echo)
		odd.AddTool(&mcp.Tool{Name: "out_" + name, InputSchema: anyObject, OutputSchema: json.RawMessage(schema)}, structured)
	}
	s := newStage(t, "", gatewaytest.Host(t, map[string]*mcp.Server{"odd": odd})+allowAll).pinned()

	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			p := k.connect(t, s.target, &s.Log)
			listed := p.tools()
			for name := range oddSchemas {
				assert.Equal(t, "done", p.call("odd__out_"+name, `{}`), name)
				if listed["odd__in_"+name] != nil { // the gateway withholds one that it cannot enforce
					assert.JSONEq(t, `{"a":"x"}`, p.call("odd__in_"+name, `{"a":"x"}`), name)
				}
			}
			assert.Regexp(t, "^refused: ", p.call("odd__in_any_value", `{"b":1}`))
			for _, name := range []string{"any_value", "ordinary", "recursion", "draft_7_tuple", "unknown_format"} {
				assert.Contains(t, listed, "odd__in_"+name)
				assert.Contains(t, listed["odd__out_"+name], "outputSchema", name)
			}
		})
	}
}
