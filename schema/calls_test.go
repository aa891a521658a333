package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
)

// A callCase is a call of a compiled schema, with what the tool gets or what the refusal says.
type callCase struct{ name, document, call, gets, says string }

func runCalls(t *testing.T, cases []callCase, opts ...schema.Option) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			valid, err := schema.MustCompile([]byte(c.document), opts...).Parse([]byte(c.call))
			if c.says != "" {
				assert.ErrorContains(t, testenv.Refused(t, err, sinksafe.CodeInvalidFields), c.says)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.gets, string(valid.Value()))
		})
	}
}

func fieldA(subschema string) string {
	return `{"type":"object","properties":{"a":` + subschema + `},"$defs":{"text":{"type":"string"}}}`
}

func TestAMeantNullIsKeptAndAFillerIsDropped(t *testing.T) {
	const (
		null  = `{"a":null}`
		union = `{"anyOf":[
			{"properties":{"op":{"const":"add"},"a":{"type":"string"}},"required":["op"]},
			{"properties":{"op":{"const":"set"},"a":{"type":["string","null"]}},"required":["op"]}]}`
	)
	runCalls(t, []callCase{
		{name: "nullable", document: fieldA(`{"type":"string","nullable":true}`), call: null, gets: null},
		{name: "nullable enum", document: fieldA(`{"type":"string","enum":["x"],"nullable":true}`), call: null, gets: null},
		{name: "nullable reference", document: fieldA(`{"allOf":[{"$ref":"#/$defs/text"}],"nullable":true}`), call: null, gets: null},
		{name: "Swagger's spelling", document: fieldA(`{"type":"string","x-nullable":true}`), call: null, gets: null},
		{name: "nullable and required", document: `{"properties":{"a":{"type":"string","nullable":true}},"required":["a"]}`, call: null, gets: null},
		{name: "nullable element", document: `{"items":{"type":"string","nullable":true}}`, call: `[null]`, gets: `[null]`},
		{name: "nullable under an escaped key", document: `{"properties":{"a/~ é%":{"type":"string","nullable":true}}}`, call: `{"a/~ é%":null}`, gets: `{"a/~ é%":null}`},
		{name: "nullable admits nothing else", document: fieldA(`{"type":"string","nullable":true}`), call: `{"a":1}`, says: "a: must be a string"},
		{name: "not nullable", document: fieldA(`{"type":"string","nullable":false}`), call: null, gets: `{}`},
		{name: "the branch that has no null", document: union, call: `{"op":"add","a":null}`, gets: `{"op":"add"}`},
		{name: "the branch that has", document: union, call: `{"op":"set","a":null}`, gets: `{"op":"set","a":null}`},
		{
			name:     "a branch that fits only by not knowing the key",
			document: `{"anyOf":[{"properties":{"a":{"type":"string"},"b":{}}},{"properties":{"c":{}}}]}`,
			call:     `{"a":null,"b":1}`, gets: `{"b":1}`,
		},
		{
			name:     "an open branch, beside a filler",
			document: `{"properties":{"b":{"type":"string"},"c":{"anyOf":[` + fieldA(`{"type":"string"}`) + `,{"type":"object"}]}}}`,
			call:     `{"b":null,"c":{"a":null}}`, gets: `{"c":{"a":null}}`,
		},
		{name: "an open branch", document: `{"anyOf":[{"properties":{"a":{"type":"string"}},"required":["b"]},{"type":"object"}]}`, call: null, gets: null},
		{name: "a field that is described twice", document: `{"properties":{"a":{"type":"string"}},"allOf":[{"properties":{"a":{"minLength":1}}}]}`, call: null, gets: `{}`},
		{name: "a filler beside a meant null", document: `{"properties":{"a":{"type":"string"},"b":{"type":["string","null"]}}}`, call: `{"a":null,"b":null}`, gets: `{"b":null}`},
		{
			name:     "a filler that would change the condition",
			document: `{"properties":{"a":{"type":"string"},"b":{"type":["string","null"]}},"if":{"required":["a"]},"then":{"properties":{"b":{"type":"string"}}}}`,
			call:     `{"a":null,"b":null}`, gets: `{"b":null}`,
		},
		{name: "an entry of a map is no filler", document: `{"patternProperties":{"^a":{"type":"string"}}}`, call: null, says: "a: must be a string"},
	})
}

func TestAKeyOfAnUntakenBranchIsUnknown(t *testing.T) {
	const (
		condition = `"if":{"properties":{"kind":{"const":"card"}},"required":["kind"]},"then":{"properties":{"card":{}}}`
		both      = `{"properties":{"kind":{}},` + condition + `,"else":{"properties":{"iban":{}}}}`
		dependent = `{"properties":{"card":{}},"dependentSchemas":{"card":{"properties":{"cvv":{}}}}}`
		draft7    = `{"$schema":"http://json-schema.org/draft-07/schema#",`
	)
	runCalls(t, []callCase{
		{name: "then is taken", document: both, call: `{"kind":"card","card":1}`, gets: `{"kind":"card","card":1}`},
		{name: "else is taken", document: both, call: `{"kind":"bank","iban":1}`, gets: `{"kind":"bank","iban":1}`},
		{name: "a key of else", document: both, call: `{"kind":"card","iban":1}`, says: "iban: is not a known field (the fields are card, kind)"},
		{name: "a key of then", document: both, call: `{"kind":"bank","card":1}`, says: "card: is not a known field"},
		{name: "in a list, in allOf", document: `{"items":{"allOf":[` + both + `]}}`, call: `[{"kind":"bank","card":1}]`, says: "[0].card: is not a known field"},
		{name: "only the branch lists fields", document: `{` + condition + `}`, call: `{"kind":"bank","card":1}`, says: "card: is not a known field"},
		{name: "only the condition lists the key, and holds", document: `{` + condition + `}`, call: `{"kind":"card","card":1}`, gets: `{"kind":"card","card":1}`},
		{name: "only the condition lists the key, and fails", document: `{` + condition + `}`, call: `{"kind":"bank"}`, gets: `{"kind":"bank"}`},
		{name: "a failed condition adds nothing to a list of fields", document: `{"properties":{"a":{}},` + condition + `}`, call: `{"kind":"bank"}`, says: "kind: is not a known field"},
		{name: "a dependent schema applies", document: dependent, call: `{"card":1,"cvv":1}`, gets: `{"card":1,"cvv":1}`},
		{name: "a dependent schema does not apply", document: dependent, call: `{"cvv":1}`, says: "cvv: is not a known field"},
		{name: "dependencies of draft 7", document: draft7 + `"properties":{"card":{}},"dependencies":{"card":{"properties":{"cvv":{}}}}}`, call: `{"card":1,"cvv":1}`, gets: `{"card":1,"cvv":1}`},
		{name: "within additionalItems", document: draft7 + `"items":[{}],"additionalItems":{"properties":{}}}`, call: `[1,{"a":1}]`, says: "[1].a: is not a known field"},
		{name: "within unevaluatedProperties", document: `{"unevaluatedProperties":{"properties":{}}}`, call: `{"a":{"b":1}}`, says: "a.b: is not a known field"},
	})
}

func TestCompileWithQuotedNumbers(t *testing.T) {
	bounded := fieldA(`{"type":"integer","maximum":9}`)
	runCalls(t, []callCase{
		{name: "an integer", document: bounded, call: `{"a":"5"}`, gets: `{"a":5}`},
		{name: "in a union in a list", document: fieldA(`{"items":{"anyOf":[{"type":"number"},{"type":"null"}]}}`), call: `{"a":["1.50",null]}`, gets: `{"a":[1.50,null]}`},
		{name: "an enum", document: fieldA(`{"enum":[1,2]}`), call: `{"a":"2"}`, gets: `{"a":2}`},
		{name: "a string stays", document: `{"properties":{"a":{"type":["string","integer"]},"b":{"type":"integer"}}}`, call: `{"a":"5","b":"5"}`, gets: `{"a":"5","b":5}`},
		{name: "a string that is too long stays", document: fieldA(`{"type":"string","maxLength":1}`), call: `{"a":"55"}`, says: "a: must have at most 1 character"},
		{name: "the bound holds", document: bounded, call: `{"a":"10"}`, says: "a: must be at most 9"},
		{name: "not exactly a number", document: bounded, call: `{"a":" 5"}`, says: "a: must be an integer"},
		{name: "over the limit for a number", document: fieldA(`{"type":"number"}`), call: `{"a":"1e99999"}`, says: "a: must be a number"},
	}, schema.WithQuotedNumbers())
	runCalls(t, []callCase{{name: "without the option", document: bounded, call: `{"a":"5"}`, says: "a: must be an integer"}})
}

func TestAnOptionThatCannotWorkIsAnError(t *testing.T) {
	_, err := schema.For[item](schema.WithOpenObjects())
	require.ErrorContains(t, err, "WithOpenObjects")
	_, err = schema.Compile([]byte(`{}`), schema.Option{})
	require.ErrorContains(t, err, "zero Option")
	runCalls(t, []callCase{{name: "open objects", document: fieldA(`{}`), call: `{"b":1}`, gets: `{"b":1}`}}, schema.WithOpenObjects())
}

func TestACompiledBoundHoldsOnceTheToolRounds(t *testing.T) {
	const nearly100, pi = `{"a":99.999999999999999999}`, `{"a":3.14159265358979323846}`
	runCalls(t, []callCase{
		{name: "an exclusive bound", document: fieldA(`{"exclusiveMaximum":100}`), call: nearly100, says: "a: must be less than 100"},
		{name: "a negated bound", document: fieldA(`{"not":{"minimum":100}}`), call: nearly100, says: "rounded"},
		{name: "underflow", document: fieldA(`{"exclusiveMinimum":0}`), call: `{"a":1e-400}`, says: "a: must be more than 0"},
		{name: "an inclusive bound", document: fieldA(`{"maximum":100}`), call: nearly100, gets: nearly100},
		{name: "a long decimal keeps its digits", document: fieldA(`{"exclusiveMaximum":100}`), call: pi, gets: pi},
		{name: "the schema's own long decimal", document: fieldA(`{"minimum":3.14159265358979323846}`), call: pi, gets: pi},
	})
}

func TestARefusalSaysWhatIsWanted(t *testing.T) {
	for _, c := range []struct{ name, subschema, value, says string }{
		{"type", `{"type":["integer","null"]}`, `"x"`, "a: must be an integer or null, not a string"},
		{"a union of types", `{"anyOf":[{"type":"string"},{"type":"array"}]}`, `1`, "a: must be a string or a list, not a number"},
		{"the branch of the right type", `{"anyOf":[{"type":"string","minLength":2},{"type":"null"}]}`, `"x"`, "a: must have at least 2 characters"},
		{"the branch with the right tag", `{"oneOf":[{"properties":{"op":{"const":"x"}},"required":["p"]},{"properties":{"op":{"const":"y"}},"required":["q"]}]}`, `{"op":"y"}`, "a.q: is required"},
		{"two branches", `{"oneOf":[{"type":"integer"},{"minimum":0}]}`, `1`, "a: must fit exactly one of its alternatives, but fits several"},
		{"enum", `{"enum":["x",1,[2]]}`, `"y"`, `a: must be one of "x", 1, [2]`},
		{"const", `{"const":{"b":1}}`, `{}`, `a: must be {"b":1}`},
		{"pattern", `{"pattern":"^x$"}`, `"y"`, "a: must match ^x$"},
		{"multipleOf", `{"multipleOf":0.25}`, `0.3`, "a: must be a multiple of 0.25"},
		{"uniqueItems", `{"uniqueItems":true}`, `[{"b":1,"c":2},0,{"c":2.0,"b":1}]`, "a: must not repeat an item, as items 0 and 2 do"},
		{"contains", `{"contains":{"const":1}}`, `[2]`, `a: must have at least 1 item matching {"const":1}`},
		{"not", `{"not":{"const":1}}`, `1`, `a: must not match {"const":1}`},
		{"false", `{"prefixItems":[{}],"items":false}`, `[1,2]`, "a[1]: must be left out"},
		{"additionalProperties", `{"properties":{"b":{}},"additionalProperties":false}`, `{"c":1}`, "a.c: is not a known field (the fields are b)"},
		{"unevaluatedProperties", `{"allOf":[{"properties":{"b":{}}}],"unevaluatedProperties":false}`, `{"c":1}`, "a.c: is not a known field (the fields are b)"},
		{"propertyNames", `{"propertyNames":{"maxLength":2}}`, `{"long":1}`, "a.long: its key must have at most 2 characters"},
		{"dependentRequired", `{"dependentRequired":{"b":["c"]}}`, `{"b":1}`, "a.c: is required with b"},
		{"minProperties", `{"minProperties":2}`, `{}`, "a: must have at least 2 fields"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := schema.MustCompile([]byte(fieldA(c.subschema))).Parse([]byte(`{"a":` + c.value + `}`))
			assert.EqualError(t, err, "correct this field: "+c.says)
		})
	}
}

func TestExportForOpenAITellsNullFromLeftOut(t *testing.T) {
	for _, c := range []struct{ name, document, says string }{
		{"a list of types", fieldA(`{"type":["string","null"]}`), "a: "},
		{"a union", fieldA(`{"anyOf":[{"type":"string"},{"type":"null"}]}`), "a: "},
		{"nullable", fieldA(`{"type":"string","nullable":true}`), "a: "},
		{"an enum", fieldA(`{"enum":["x",null]}`), "a: "},
		{"a default, which a tool need not apply", fieldA(`{"type":["string","null"],"default":null}`), "a: "},
		{"a reference", `{"properties":{"a":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":["string","null"]}}}`, "a: "},
		{"in a list", fieldA(`{"type":"array","items":{"type":"object","properties":{"b":{"type":["string","null"]}}}}`), "a: b: "},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := schema.MustCompile([]byte(c.document))
			_, err := s.Export(schema.OpenAI)
			assert.ErrorContains(t, err, c.says+"it is optional and may be null")
			_, err = s.Export(schema.Anthropic)
			assert.NoError(t, err)
		})
	}

	for _, c := range []struct{ name, document, gets string }{
		{"optional", fieldA(`{"type":"string"}`), `{}`},
		{"required and nullable", `{"properties":{"a":{"type":"string","nullable":true}},"required":["a"]}`, `{"a":null}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := schema.MustCompile([]byte(c.document))
			offered := must.Get(s.Export(schema.OpenAI))
			assert.NotContains(t, string(offered), "nullable")
			_, err := schema.MustCompile(offered, schema.WithOpenObjects()).Parse([]byte(`{"a":null}`))
			require.NoError(t, err, "the model may write null")
			assert.Equal(t, c.gets, string(must.Get(s.Parse([]byte(`{"a":null}`))).Value()))
		})
	}

	_, err := schema.MustCompile([]byte(fieldA(`{"type":"string"}`)), schema.WithOpenObjects()).Export(schema.OpenAI)
	assert.ErrorContains(t, err, "WithOpenObjects")
}
