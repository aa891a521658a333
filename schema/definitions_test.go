package schema_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
)

func TestCompileRefusesWhatIsNoSchemaOfArguments(t *testing.T) {
	const arguments = `{"type":"object","properties":{"city":{"type":"string"}}}`
	const function = `{"name":"weather","description":"Gets it.","parameters":` + arguments + `}`
	chain := `"d0":{}`
	for i := range 300 {
		chain += fmt.Sprintf(`,"d%d":{"$ref":"#/$defs/d%d"}`, i+1, i)
	}
	for _, c := range []struct{ name, document, says string }{
		{"a function", function, `tool's definition; pass only the schema of the arguments, from "parameters"`},
		{"OpenAI's chat", `{"type":"function","function":` + function + `}`, `from "function.parameters"`},
		{"OpenAI's responses", `{"type":"function","name":"weather","strict":true,"parameters":` + arguments + `}`, `from "parameters"`},
		{"a response format", `{"type":"json_schema","json_schema":{"name":"w","schema":` + arguments + `}}`, `from "json_schema.schema"`},
		{"Anthropic", `{"name":"weather","input_schema":` + arguments + `}`, `from "input_schema"`},
		{"MCP", `{"name":"weather","title":"Weather","inputSchema":` + arguments + `}`, `from "inputSchema"`},
		{"MCP's listing", `{"result":{"tools":[{"name":"weather","inputSchema":` + arguments + `}]}}`, `from "result.tools[0].inputSchema"`},
		{"Gemini", `{"functionDeclarations":[{"name":"weather","parametersJsonSchema":` + arguments + `}]}`, `from "functionDeclarations[0].parametersJsonSchema"`},
		{"a list of tools", `[` + function + `]`, `from "[0].parameters"`},
		{"a definition with a type", `{"type":"object","name":"weather","parameters":` + arguments + `}`, `from "parameters"`},
		{"a tool with no arguments", `{"name":"now","description":"Tells the time."}`, `"name" is no keyword`},
		{"a list of schemas", `[` + arguments + `]`, "is a list"},
		{"only definitions", `{"$defs":{"Weather":` + arguments + `}}`, "only definitions"},
		{"a sample", `{"city":"Paris","days":3}`, `"city" is no keyword`},
		{"a sample with a keyword for a field", `{"pattern":"a*","path":"src"}`, `"path" is no keyword`},
		{"fields with nothing around them", `{"city":{"type":"string"}}`, `"city" is no keyword`},
		{"fields outside properties", `{"type":"object","city":{"type":"string"}}`, `"properties"`},
		{"another word for properties", fieldA(`{"type":"object","fields":{"city":{"type":"string"}}}`), `"properties"`},
		{"swapped letters", `{"type":"object","propreties":{}}`, `"propreties" is no keyword; write "properties"`},
		{"a singular", `{"type":"object","property":{}}`, `write "properties"`},
		{"letter case", `{"Type":"object"}`, `write "type"`},
		{"a missing letter", `{"properties":{"a":{}},"rquired":["a"]}`, `write "required"`},
		{"snake case, within", fieldA(`{"type":"string","max_length":5}`), `#/properties/a: "max_length" is no keyword; write "maxLength"`},
		{"min of a number", fieldA(`{"type":"integer","min":1,"max":5}`), `"min" is no keyword; write "minimum"`},
		{"max of a string", fieldA(`{"type":["string","null"],"max":5}`), `write "maxLength"`},
		{"min of a list", fieldA(`{"type":"array","min":1}`), `write "minItems"`},
		{"a quoted max", fieldA(`{"type":"number","max":"5"}`), `write "maximum"`},
		{"gte", fieldA(`{"type":"number","gte":1}`), `write "minimum"`},
		{"lt", fieldA(`{"type":"number","lt":1}`), `write "exclusiveMaximum"`},
		{"max_value", fieldA(`{"max_value":1}`), `write "maximum"`},
		{"maxLen", fieldA(`{"type":"string","maxLen":1}`), `write "maxLength"`},
		{"regex", fieldA(`{"type":"string","regex":"^a$"}`), `write "pattern"`},
		{"choices", fieldA(`{"type":"string","choices":["a"]}`), `write "enum"`},
		{"unique", fieldA(`{"type":"array","unique":true}`), `write "uniqueItems"`},
		{"a missing dollar", fieldA(`{"ref":"#/$defs/text"}`), `write "$ref"`},
		{"a reference to itself", `{"anyOf":[{"$ref":"#"},{"type":"string"}]}`, "refers to itself"},
		{"a long chain of references", `{"$ref":"#/$defs/d300","$defs":{` + chain + `}}`, "more than 256"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := schema.Compile([]byte(c.document))
			require.ErrorContains(t, err, c.says)
			assert.Empty(t, sinksafe.Code(err), "the fault is the program's")
		})
	}
}

func TestCompileTakesVendorKeywords(t *testing.T) {
	for _, c := range []struct{ name, document string }{
		{"anything", `{}`},
		{"anything, described", `{"$schema":"http://json-schema.org/draft-07/schema#","title":"Any","description":"Any value.","x-internal":true}`},
		{"a name", `{"name":"Weather","type":"object","strict":true}`},
		{"fields named like a definition's", `{"type":"object","properties":{"name":{},"parameters":{"type":"object"},"inputSchema":{},"typ":{}}}`},
		{"OpenAPI", fieldA(`{"type":"object","example":{"type":"string"},"discriminator":{"propertyName":"k"},"xml":{"name":"a"},"externalDocs":{"url":"u"}}`)},
		{"components", `{"$ref":"#/components/schemas/A","components":{"schemas":{"A":{"type":"object"}}}}`},
		{"Gemini's ordering", `{"type":"object","properties":{},"propertyOrdering":[]}`},
		{"editors' and forms'", fieldA(`{"enum":[1],"enumNames":["one"],"markdownDescription":"x","errorMessage":{"type":"no"},"note":"x","when":{},"property":"x","times":2,"min":1,"optional":true}`)},
		{"a form's copy of a rule", fieldA(`{"type":"integer","minimum":1,"min":1,"exclusiveMaximum":6,"max":5,"step":1}`)},
		{"a rule's name for something else", fieldA(`{"type":"string","in":"query","options":{"hidden":true},"unique":true,"regex":true}`)},
		{"fields named like rules", `{"type":"object","properties":{"min":{"type":"number"},"regex":{"type":"string"}}}`},
		{"an open value with notes", fieldA(`{"description":"Any.","optional":true}`)},
		{"an extension near a keyword", fieldA(`{"x-type":"y","x-enum":[]}`)},
		{"data that looks like a typo", fieldA(`{"default":{"typ":1},"const":{"typ":1},"examples":[{"propertie":1}]}`)},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := schema.Compile([]byte(c.document))
			assert.NoError(t, err)
		})
	}
}

func TestMCPServerCorpus(t *testing.T) {
	type record struct {
		ID, Tool               string
		InputSchema, Arguments json.RawMessage
		Valid                  bool
	}
	tools := map[string]schema.Schema[json.RawMessage]{}
	for _, tool := range testenv.Corpus[record](t, "toolcalls/mcp_server_tools.jsonl") {
		s, err := schema.Compile(tool.InputSchema, schema.WithOpenObjects())
		require.NoError(t, err, tool.ID)
		tools[tool.ID] = s
	}
	for _, call := range testenv.Corpus[record](t, "toolcalls/mcp_server_calls.jsonl") {
		_, err := tools[call.Tool].Parse(call.Arguments)
		assert.Equal(t, call.Valid, err == nil, "%s: %v", call.ID, err)
	}
}
