package schema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/schema"
)

func withA(value string) []byte { return []byte(`{"a":` + value + `}`) }

func TestSchemasAsGeneratorsWriteThem(t *testing.T) {
	for _, c := range []struct{ name, document, allowed, refused string }{
		{"a lookahead", fieldA(`{"type":"string","pattern":"^(?!\\.)[a-z.]+$"}`), `"a.b"`, `".ab"`},
		{"an escaped range", fieldA(`{"pattern":"^[\\u4e00-\\u9fa5]+$"}`), `"茶"`, `"t"`},
		{"a lookahead on keys", fieldA(`{"patternProperties":{"^(?!x-)":{"type":"integer"}}}`), `{"x-a":"s"}`, `{"a":"s"}`},
		{"draft 4's bounds", fieldA(`{"minimum":0,"exclusiveMinimum":true,"maximum":5,"exclusiveMaximum":false}`), `5`, `0`},
		{"a tuple", fieldA(`{"items":[{"type":"string"},{"type":"integer"}]}`), `["a",1,null]`, `["a","b"]`},
		{"a closed tuple", fieldA(`{"items":[{"type":"string"}],"additionalItems":false}`), `["a"]`, `["a","b"]`},
		{"a reference into a tuple", fieldA(`{"items":[{"type":"string"},{"$ref":"#/properties/a/items/0"}]}`), `["a","b"]`, `["a",1]`},
		{"dependencies", fieldA(`{"dependencies":{"x":["y"]}}`), `{"x":1,"y":1}`, `{"x":1}`},
		{"draft 7's anchor", `{"properties":{"a":{"$ref":"#n"}},"definitions":{"n":{"$id":"#n","type":"integer"}}}`, `1`, `"1"`},
		{"draft 4's anchor", `{"properties":{"a":{"$ref":"#n"}},"definitions":{"n":{"id":"#n","type":"integer"}}}`, `1`, `"1"`},
		{"an id that repeats its place", fieldA(`{"$id":"#/properties/a","type":"integer"}`), `1`, `"1"`},
		{"OpenAPI's components", `{"properties":{"a":{"$ref":"#/components/n"}},"components":{"n":{"minimum":0,"exclusiveMinimum":true}}}`, `1`, `0`},
		{"an old keyword beside a new one", fieldA(`{"minimum":0,"exclusiveMinimum":true,"const":2}`), `2`, `1`},
		{"data that looks like a tuple", fieldA(`{"const":{"items":[1]}}`), `{"items":[1]}`, `{"prefixItems":[1]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, err := schema.Compile([]byte(c.document))
			require.NoError(t, err)
			_, err = s.Parse(withA(c.allowed))
			assert.NoError(t, err)
			_, err = s.Parse(withA(c.refused))
			assert.Equal(t, sinksafe.CodeInvalidFields, sinksafe.Code(err))
			assert.JSONEq(t, c.document, string(must.Get(s.Export(schema.Standard))), "which its digest is of")
		})
	}
}

func TestAPatternThatRunsOutOfTimeRefusesTheCall(t *testing.T) {
	const slow = `{"pattern":"^(?=a)(a|aa?)+\\1$"}`
	long := `"` + strings.Repeat("a", 100) + `!"`
	short := `"` + strings.Repeat("a", 15) + `!"`
	for _, c := range []struct{ name, subschema, value string }{
		{"under not", `{"not":` + slow + `}`, long},
		{"as a condition", `{"if":` + slow + `,"then":false}`, long},
		{"on a key", `{"patternProperties":{"^(?=a)(a|aa?)+\\1$":false}}`, `{` + long + `:1}`},
		{"in many small pieces", `{"items":{"not":` + slow + `}}`, `[` + strings.Repeat(short+",", 40_000) + short + `]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := schema.MustCompile([]byte(fieldA(c.subschema))).Parse(withA(c.value))
			assert.ErrorContains(t, err, "takes too long to check")
		})
	}
}

type quotable struct {
	On    *bool          `json:"on,omitempty"`
	N     int            `json:"n,omitempty" validate:"max=9"`
	IDs   []int          `json:"ids,omitempty"`
	Text  string         `json:"text,omitempty" validate:"freetext"`
	Inner *quotable      `json:"inner,omitempty"`
	Map   map[int]string `json:"map,omitempty" validate:"dive,freetext"`
}

func TestQuotedValues(t *testing.T) {
	opts := []schema.Option{schema.WithQuotedValues(), schema.WithMaxDepth(3)}
	typed := schema.MustFor[quotable](opts...)
	compiled := schema.MustCompile(must.Get(typed.Export(schema.Standard)), opts...)
	for _, c := range []struct{ name, call, gets string }{
		{"a boolean", `{"on":"false"}`, `{"on":false}`},
		{"a number", `{"n":"5"}`, `{"n":5}`},
		{"a list", `{"ids":"[9100000000000001, 2]"}`, `{"ids":[9100000000000001,2]}`},
		{"a map", `{"map":"{\"1\":\"true\"}"}`, `{"map":{"1":"true"}}`},
		{"one within another", `{"inner":"{\"ids\":\"[\\\"1\\\"]\"}"}`, `{"inner":{"ids":[1]}}`},
		{"the whole call", `"{\"n\":1}"`, `{"n":1}`},
		{"text stays text", `{"text":"[1]","on":"true"}`, `{"text":"[1]","on":true}`},
		{"another spelling", `{"on":"True"}`, ""},
		{"a number for a boolean", `{"on":"1"}`, ""},
		{"null", `{"on":"null"}`, ""},
		{"space around it", `{"ids":" [1]"}`, ""},
		{"no brackets", `{"ids":"1,2"}`, ""},
		{"two values", `{"ids":"[1][2]"}`, ""},
		{"out of bounds", `{"n":"10"}`, ""},
		{"a repeated key", `{"inner":"{\"n\":1,\"n\":2}"}`, ""},
		{"an unknown key", `{"inner":"{\"x\":1}"}`, ""},
		{"too deep once it is unquoted", `{"inner":{"inner":"{\"ids\":[1]}"}}`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			first, firstErr := typed.Parse([]byte(c.call))
			second, secondErr := compiled.Parse([]byte(c.call))
			if c.gets == "" {
				assert.Error(t, firstErr)
				assert.Error(t, secondErr)
				return
			}
			require.NoError(t, firstErr)
			require.NoError(t, secondErr)
			assert.Equal(t, c.gets, string(access.Read(first).JSON()), "what the rules judge")
			assert.Equal(t, c.gets, string(access.Read(second).JSON()), "what the rules judge")
			assert.Equal(t, c.gets, string(second.Value()))
			assert.JSONEq(t, c.gets, string(must.Get(json.Marshal(first.Value()))))
			assert.JSONEq(t, c.gets, string(must.Get(json.Marshal(first.Value()))), "a second copy")

			_, err := schema.MustFor[quotable]().Parse([]byte(c.call))
			assert.Error(t, err, "without the option")
		})
	}
}

func TestAQuotedValueInAUnion(t *testing.T) {
	for _, c := range []struct{ name, subschema, value, gets string }{
		{"an optional list, as pydantic writes it", `{"anyOf":[{"type":"array","items":{"type":"boolean"}},{"type":"null"}]}`, `"[\"true\"]"`, `[true]`},
		{"a string fits too", `{"type":["string","array"]}`, `"[1]"`, `"[1]"`},
		{"anything fits", `{}`, `"true"`, `"true"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			valid, err := schema.MustCompile([]byte(fieldA(c.subschema)), schema.WithQuotedValues()).Parse(withA(c.value))
			require.NoError(t, err)
			assert.Equal(t, withA(c.gets), []byte(valid.Value()))
		})
	}
}
