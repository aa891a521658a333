package schema_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/providerrules"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
)

var rulesOf = map[schema.Provider]func(...providerrules.Tool) []string{
	schema.OpenAI:    providerrules.OpenAI,
	schema.Anthropic: providerrules.Anthropic,
	schema.Gemini:    providerrules.Gemini,
}

// offered returns a tool's offer, having checked it against the provider's rules.
func offered(t *testing.T, s schema.Schema[json.RawMessage], p schema.Provider) schema.Offer {
	t.Helper()
	source := must.Get(s.Export(schema.Standard))
	offer, err := s.Offer(&schema.Request{Provider: p})
	require.NoError(t, err, "%s", source)
	require.Empty(t, rulesOf[p](providerrules.Tool{Name: "tool", Schema: offer.Schema, Strict: offer.Strict}), "%s\nfrom %s", offer.Schema, source)
	return offer
}

func fits(document json.RawMessage, call string) bool {
	_, err := schema.MustCompile(document, schema.WithOpenObjects()).Parse([]byte(call))
	return err == nil
}

func fieldsOf(n int, each string) string {
	var fields []string
	for i := range n {
		fields = append(fields, fmt.Sprintf(`"f%d":%s`, i, each))
	}
	return `{"type":"object","properties":{` + strings.Join(fields, ",") + `}}`
}

// requiredA returns a schema with one required field, and more keywords at its root.
func requiredA(subschema string, more ...string) string {
	return `{` + strings.Join(append(more, `"type":"object","properties":{"a":`+subschema+`},"required":["a"]`), ",") + `}`
}

func TestAnExportMeansTheSame(t *testing.T) {
	const (
		point  = `{"type":"object","properties":{"x":{"type":"integer"}},"required":["x"]}`
		defs   = `"$defs":{"P":` + point + `,"Unused":{"type":"object"}}`
		draft4 = `"$schema":"http://json-schema.org/draft-04/schema#"`
		draft7 = `"$schema":"http://json-schema.org/draft-07/schema#"`
	)
	large := `"$defs":{"L":{"description":"` + strings.Repeat("Long. ", 400) + `",` + point[1:] + `}`
	for _, c := range []struct{ name, document, allowed, refused, keeps string }{
		{"a reference beside a description", requiredA(`{"$ref":"#/$defs/P","description":"Where."}`, defs), `{"x":1}`, `{"x":"s"}`, "Where."},
		{"the same with a large definition", requiredA(`{"$ref":"#/$defs/L","description":"Where."}`, large), `{"x":1}`, `{"x":"s"}`, "Where."},
		{"a reference beside a rule", requiredA(`{"$ref":"#/$defs/S","enum":["s"]}`, `"$defs":{"S":{"type":"string"}}`), `"s"`, `"t"`, ""},
		{"a rule that draft 7 ignores", requiredA(`{"$ref":"#/definitions/S","enum":["s"]}`, draft7, `"definitions":{"S":{"type":"string"}}`), `"t"`, `1`, ""},
		{"a reference to a field", requiredA(`{"properties":{"from":` + point + `,"to":{"$ref":"#/properties/a/properties/from"}},"required":["from","to"]}`), `{"from":{"x":1},"to":{"x":2}}`, `{"from":{"x":1},"to":2}`, ""},
		{"a reference to an anchor", requiredA(`{"$ref":"#p"}`, `"$defs":{"a/b c":{"$anchor":"p","type":"integer"}}`), `1`, `"s"`, ""},
		{"a reference at the root", `{"$ref":"#/definitions/A","definitions":{"A":` + requiredA(point) + `}}`, `{"x":1}`, `{}`, ""},
		{"an allOf of one", requiredA(`{"allOf":[{"$ref":"#/$defs/P"}],"description":"Where."}`, defs), `{"x":1}`, `{}`, "Where."},
		{"an allOf of scalars", requiredA(`{"allOf":[{"type":"string"},{"enum":["s"]}]}`), `"s"`, `"t"`, ""},
		{"an allOf of objects", requiredA(`{"allOf":[{"$ref":"#/$defs/P"},{"properties":{"y":{"type":"string"}},"required":["y"]}]}`, defs), `{"x":1,"y":"s"}`, `{"x":1}`, ""},
		{"const", requiredA(`{"const":"s"}`), `"s"`, `"t"`, ""},
		{"an enum of several types", requiredA(`{"enum":["s",1,null]}`), `null`, `2`, ""},
		{"an enum with a value that its type rules out", requiredA(`{"type":"integer","enum":[1,2.5,"s"]}`), `1`, `2`, ""},
		{"OpenAPI's nullable enum", requiredA(`{"type":"string","nullable":true,"enum":["s",null]}`), `null`, `"t"`, ""},
		{"a string's rules on a number", requiredA(`{"type":"integer","format":"duration","pattern":"^1$"}`), `1`, `"s"`, "duration"},
		{"other types' rules on a string", requiredA(`{"type":"string","minItems":1,"minimum":1}`), `"s"`, `1`, "minItems"},
		{"an unused definition", requiredA(`{"type":"string"}`, defs), `"s"`, `1`, ""},
		{"a tuple of draft 7", requiredA(`{"type":"array","items":[{"type":"string"},{"type":"integer"}],"additionalItems":false}`, draft7), `["s",1]`, `[true]`, "prefixItems"},
		{"a tuple of draft 2020", requiredA(`{"type":"array","prefixItems":[{"type":"number"},{"type":"number"}]}`), `[1,2]`, `["s"]`, "prefixItems"},
		{"a bound of draft 4", requiredA(`{"type":"number","minimum":0,"exclusiveMinimum":true}`, draft4), `1`, `"s"`, "exclusiveMinimum"},
		{"zod's optional", requiredA(`{"anyOf":[{"not":{}},{"type":"string"}]}`), `"s"`, `1`, ""},
		{"a union beside a type", requiredA(`{"type":"object","oneOf":[{"$ref":"#/$defs/P"},{"properties":{"y":{"type":"string"}},"required":["y"]}]}`, defs), `{"y":"s"}`, `{"y":1}`, ""},
		{"a Unicode property", requiredA(`{"type":"string","pattern":"^\\p{L}+$"}`), `"s"`, `1`, `p{L}`},
		{"a reference in a rule that moves", requiredA(`{"type":"string","not":{"$ref":"#/$defs/N"}}`, `"$defs":{"N":{"const":"root"}}`), `"s"`, `1`, "root"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := schema.MustCompile([]byte(c.document))
			must.Get(s.Parse(withA(c.allowed)))
			for p := range rulesOf {
				offer := offered(t, s, p)
				assert.Equal(t, p != schema.Gemini, offer.Strict, offer.WhyNotStrict)
				for _, document := range []json.RawMessage{offer.Schema, must.Get(s.Export(schema.NonStrict))} {
					assert.True(t, fits(document, string(withA(c.allowed))), "%s", document)
					assert.False(t, fits(document, string(withA(c.refused))), "%s", document)
					assert.Contains(t, string(document), c.keeps)
					assert.NotContains(t, string(document), "Unused")
				}
			}
		})
	}
}

func TestAnEnumThatNothingOfItsTypeMeetsFailsNoRequest(t *testing.T) {
	s := schema.MustCompile([]byte(fieldA(`{"type":"array","items":{"type":"string"},"enum":["red","blue"]}`)))
	for p := range rulesOf {
		assert.Contains(t, string(offered(t, s, p).Schema), "blue")
	}
}

func TestAUnionAtTheRoot(t *testing.T) {
	branch := func(kind, field string) string {
		return fmt.Sprintf(`{"type":"object","properties":{"kind":{"const":%q},%q:{"type":"integer"}},"required":["kind",%[2]q],"additionalProperties":false}`, kind, field)
	}
	s := schema.MustCompile([]byte(`{"oneOf":[` + branch("a", "x") + `,{"$ref":"#/$defs/B"}],"$defs":{"B":` + branch("b", "y") + `}}`))
	for p := range rulesOf {
		call := `{"kind":"b","y":1}`
		if p == schema.OpenAI {
			call = `{"kind":"b","x":null,"y":1}`
		}
		offer := offered(t, s, p)
		assert.True(t, fits(offer.Schema, call), "%s", offer.Schema)
		assert.False(t, fits(offer.Schema, `{"kind":null,"x":null,"y":1}`), "every branch requires the kind")
		assert.JSONEq(t, `{"kind":"b","y":1}`, string(must.Get(s.Parse([]byte(call))).Value()))
	}
	_, err := s.Parse([]byte(`{"kind":"b","x":1,"y":1}`))
	assert.Error(t, err)
}

func TestWhatIsOfferedWithoutStrictMode(t *testing.T) {
	const tree = `"$defs":{"T":{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#/$defs/T"}}},"required":["kids"]}}`
	for _, c := range []struct {
		name, document, call string
		provider             schema.Provider
		why                  string
	}{
		{"a map", fieldA(`{"type":"object","additionalProperties":{"type":"integer"}}`), `{"a":{"k":1}}`, schema.OpenAI, "a: a strict schema cannot describe a map"},
		{"an open value", fieldA(`true`), `{"a":[1]}`, schema.Anthropic, "a: a strict schema cannot describe a map or an open value"},
		{"any arguments", `{"type":"object"}`, `{"k":1}`, schema.OpenAI, "map"},
		{"fields and other keys", `{"properties":{"a":{"type":"string"}},"additionalProperties":true}`, `{"k":1}`, schema.Anthropic, "keys beside its fields"},
		{"a list of anything", fieldA(`{"type":"array"}`), `{"a":[1,"s"]}`, schema.OpenAI, "list of anything"},
		{"optional and nullable", fieldA(`{"type":["string","null"]}`), `{"a":null}`, schema.OpenAI, "a: it is optional and may be null"},
		{"a tree", requiredA(`{"$ref":"#/$defs/T"}`, tree), `{"a":{"kids":[{"kids":[]}]}}`, schema.Anthropic, "recursive"},
		{"an object that extends itself in a list", fieldA(`{"type":"array","items":{"$ref":"#","properties":{"b":{"type":"string"}}}}`), `{"a":[{"a":[],"b":"s"}]}`, schema.OpenAI, "extends"},
		{"the same in a tuple", fieldA(`{"type":"array","items":[{"$ref":"#","properties":{"b":{"type":"string"}}}]}`), `{"a":[{"a":[],"b":"s"}]}`, schema.Anthropic, "extends"},
		{"many optional fields", fieldsOf(25, `{"type":"string"}`), `{"f0":"s"}`, schema.Anthropic, "24 optional fields"},
		{"many unions", fieldsOf(17, `{"type":["string","null"]}`), `{"f0":null}`, schema.Anthropic, "16 unions"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := schema.MustCompile([]byte(c.document))
			offer := offered(t, s, c.provider)
			assert.False(t, offer.Strict)
			assert.Contains(t, offer.WhyNotStrict, c.why)
			assert.True(t, fits(offer.Schema, c.call), "%s", offer.Schema)
			assert.True(t, fits(offered(t, s, schema.Gemini).Schema, c.call))
			assert.JSONEq(t, c.call, string(must.Get(s.Parse([]byte(c.call))).Value()))
		})
	}
}

func TestAnEnumBeyondTheLimitsMovesToTheDescription(t *testing.T) {
	var choices []string
	for i := range 1001 {
		choices = append(choices, fmt.Sprint("c", i))
	}
	s := schema.MustCompile([]byte(requiredA(`{"enum":` + string(must.Get(json.Marshal(choices))) + `}`)))
	offer := offered(t, s, schema.OpenAI)
	assert.True(t, offer.Strict)
	assert.Contains(t, string(offer.Schema), "c1000")
}

func TestWhatCannotBeOffered(t *testing.T) {
	_, err := schema.MustCompile([]byte(`{"type":"array","items":{"type":"string"}}`)).Offer(&schema.Request{Provider: schema.Gemini})
	require.ErrorContains(t, err, "must be an object")
	_, err = schema.MustCompile([]byte(`{"properties":{"ids[]":{"type":"string"}}}`)).Offer(&schema.Request{Provider: schema.Anthropic})
	assert.ErrorContains(t, err, `"ids[]"`)
}

// A schemaWriter makes up schemas and values from a few keys and scalars, so that they often fit.
type schemaWriter struct{ *rand.Rand }

func (w schemaWriter) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w schemaWriter) schema(depth int) string {
	if depth == 0 {
		return w.oneOf(`{"type":"string"}`, `{"type":"string","pattern":"(?=s)"}`, `{"type":"integer","minimum":1}`, `{"const":1}`, `{"enum":["s",null,true]}`,
			`{"type":["string","null"]}`, `{"type":"integer","nullable":true}`, `{}`, `true`, `{"type":"object"}`, `{"type":"array"}`,
			`{"$ref":"#/$defs/D"}`, `{"$ref":"#/$defs/D","description":"A D."}`, `{"$ref":"#"}`)
	}
	inner := func() string { return w.schema(w.IntN(depth)) }
	switch w.IntN(7) {
	case 0:
		return `{"type":"array",` + w.oneOf(`"items":`+inner(), `"items":[`+inner()+`],"additionalItems":false`) + `}`
	case 1, 2:
		return `{` + w.oneOf("", "", `"type":"object",`, `"description":"Some.",`) + w.oneOf(`"anyOf"`, `"oneOf"`, `"allOf"`) + `:[` + inner() + w.oneOf("", ","+inner()) + `]}`
	}
	return w.object(depth)
}

func (w schemaWriter) object(depth int) string {
	inner := func() string { return w.schema(w.IntN(depth)) }
	extra := w.oneOf("", "", "", `,"additionalProperties":false`, `,"additionalProperties":`+inner(), `,"anyOf":[{"required":["a"]},{"properties":{"c":`+inner()+`}}]`)
	return `{"type":"object","properties":{"a":` + inner() + w.oneOf("", `,"b":`+inner()) + `}` + w.oneOf("", `,"required":["a"]`) + extra + `}`
}

func (w schemaWriter) value(depth int) string {
	if depth == 0 || w.IntN(3) == 0 {
		return w.oneOf(`"s"`, `1`, `null`, `true`, `{}`, `[]`)
	}
	return w.oneOf(`[`+w.value(depth-1)+`]`, `{"a":`+w.value(depth-1)+`}`, `{"a":`+w.value(depth-1)+`,"b":`+w.value(depth-1)+`}`)
}

func TestEverySchemaIsOfferedAndHidesNoValidCall(t *testing.T) {
	w := schemaWriter{rand.New(rand.NewPCG(3, 4))}
	validCalls := 0
	for range testenv.Sweep(t, 400) {
		document := `{"$defs":{"D":` + w.object(2) + `},` + w.object(4)[1:]
		s := schema.MustCompile([]byte(document))
		loose := []json.RawMessage{must.Get(s.Export(schema.NonStrict))}
		for p := range rulesOf {
			if offer := offered(t, s, p); p == schema.Gemini {
				loose = append(loose, offer.Schema)
			}
		}
		for _, exported := range loose {
			shown := schema.MustCompile(exported, schema.WithOpenObjects())
			for range 20 {
				valid, err := s.Parse(withA(w.value(2)))
				if err != nil {
					continue
				}
				validCalls++
				_, err = shown.Parse(valid.Value())
				require.NoError(t, err, "%s\nunder %s\nfrom %s", valid.Value(), exported, document)
			}
		}
	}
	assert.Greater(t, validCalls, 1000)
}
