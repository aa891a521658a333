package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/schema"
)

func TestAStrictExportOffersEveryField(t *testing.T) {
	const (
		k    = `"type":"object","properties":{"k":{"enum":["a","b"]}},"required":["k"]`
		x    = `{"properties":{"x":{"type":"integer"}},"required":["x"]}`
		ifA  = `"if":{"properties":{"k":{"const":"a"}}}`
		hasX = `{"k":"a","x":1}`
	)
	// A call is as OpenAI writes it, with null for a field left out.
	for _, c := range []struct{ name, document, call, secondCall string }{
		{"then", `{` + k + `,` + ifA + `,"then":` + x + `}`, hasX, `{"k":"b","x":null}`},
		{"else", `{` + k + `,` + ifA + `,"then":{"properties":{"x":false}},"else":` + x + `}`, `{"k":"b","x":1}`, `{"k":"a","x":null}`},
		{"a type for each branch", `{` + k + `,` + ifA + `,"then":` + x + `,"else":{"properties":{"x":{"type":"string"}}}}`, hasX, `{"k":"b","x":"s"}`},
		{"dependentSchemas", `{` + k + `,"dependentSchemas":{"k":` + x + `}}`, hasX, ""},
		{"allOf", `{` + k + `,"allOf":[` + x + `]}`, hasX, ""},
		{"only allOf", `{"allOf":[{"$ref":"#/$defs/K"},` + x + `],"$defs":{"K":{` + k + `}}}`, hasX, ""},
		{"a condition in allOf", `{` + k + `,"allOf":[{` + ifA + `,"then":{"$ref":"#/$defs/X"}}],"$defs":{"X":` + x + `}}`, hasX, `{"k":"b","x":null}`},
		{"a reference beside fields", `{` + k + `,"$ref":"#/$defs/X","$defs":{"X":` + x + `}}`, hasX, ""},
		{"a union beside fields", `{` + k + `,"anyOf":[` + x + `,{"properties":{"k":{"const":"b"}}}]}`, hasX, `{"k":"b","x":null}`},
		{"a field of a field", `{"properties":{"o":{` + k + `}},"allOf":[{"properties":{"o":` + x + `}}]}`, `{"o":` + hasX + `}`, ""},
		{"a field of an item", `{"properties":{"o":{"type":"array","items":{` + k + `}}},"allOf":[{"properties":{"o":{"items":` + x + `}}}]}`, `{"o":[` + hasX + `]}`, ""},
		{"one of two fields", `{"properties":{"a":{"type":"string"}},"oneOf":[{"required":["a"]},{"not":{"required":["a"]}}]}`, `{"a":"s"}`, `{"a":null}`},
		{"a union of rules", fieldA(`{"type":"string","anyOf":[{"maxLength":1},{"minLength":5}]}`), `{"a":"s"}`, ""},
		{"a wrapped reference", `{"properties":{"a":{"allOf":[{"$ref":"#/$defs/U"}],"nullable":true}},"required":["a"],"$defs":{"U":{"type":"string"}}}`, `{"a":"s"}`, `{"a":null}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := schema.MustCompile([]byte(c.document))
			for provider, calls := range map[schema.Provider][]string{schema.OpenAI: {c.call, c.secondCall}, schema.Anthropic: {c.call}} {
				offered, err := s.Export(provider)
				require.NoError(t, err)
				for _, call := range calls {
					if call == "" {
						continue
					}
					_, err = schema.MustCompile(offered, schema.WithOpenObjects()).Parse([]byte(call))
					assert.NoError(t, err, "the model may write %s under %s", call, offered)
					_, err = s.Parse([]byte(call))
					assert.NoError(t, err, call)
				}
			}
		})
	}
}

func TestAStrictExportNamesWhyItFails(t *testing.T) {
	const k = `"properties":{"k":{"type":"string"}}`
	doubling := `"d0":{"type":"object",` + k + `}`
	for i := range 40 {
		extended := fmt.Sprintf(`{"$ref":"#/$defs/d%d",%s}`, i, k)
		doubling += fmt.Sprintf(`,"d%d":{"type":"object","properties":{"a":%s,"b":%s}}`, i+1, extended, extended)
	}
	for _, c := range []struct{ name, document, says string }{
		{"a required key that is not described", `{` + k + `,"required":["x"]}`, `"x"`},
		{"a dependent key that is not described", `{` + k + `,"dependentRequired":{"k":["x"]}}`, `"x"`},
		{"a branch's key that is not described", `{` + k + `,"if":{"required":["k"]},"then":{"required":["x"]}}`, `"x"`},
		{"allOf of strings", fieldA(`{"allOf":[{"minLength":2},{"type":"string","minLength":1},{"minLength":3}]}`), "a: a strict schema cannot describe this allOf"},
		{"an optional wrapped reference", `{"properties":{"a":{"allOf":[{"$ref":"#/$defs/U"}],"nullable":true}},"$defs":{"U":{"type":"string"}}}`, "a: it is optional and may be null"},
		{"an object that extends itself", `{"properties":{"next":{"$ref":"#",` + k + `}}}`, "extends"},
		{"a list of anything", fieldA(`{"type":"array"}`), `a: a strict schema cannot describe a list of anything`},
		{"a map that may be null", `{"properties":{"a":{"type":["object","null"]}},"required":["a"]}`, "a: a strict schema cannot describe a map"},
		{"a map with an empty list of fields", fieldA(`{"type":"object","properties":{},"additionalProperties":true}`), "a: a strict schema cannot describe a map"},
		{"no object", `{"anyOf":[{"type":"string"},{"type":"integer"}]}`, "must as a whole be an object's"},
		{"too deep", strings.Repeat(`{"properties":{"a":`, 11) + `{"type":"string"}` + strings.Repeat(`}}`, 11), "a: a strict schema may be nested only 10 levels"},
		{"too many fields", fieldsOf(5001, `{"type":"string"}`), "f5000: a strict schema may have only 5000 fields"},
		{"a map", fieldA(`{"type":"object"}`), "a map or an open value"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := schema.MustCompile([]byte(c.document)).Export(schema.OpenAI)
			assert.ErrorContains(t, err, c.says)
		})
	}

	_, err := schema.MustCompile([]byte(`{"$ref":"#/$defs/d40","$defs":{` + doubling + `}}`)).Export(schema.Anthropic)
	assert.ErrorContains(t, err, "more than", "extensions that double")
}
