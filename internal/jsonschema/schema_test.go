package jsonschema_test

import (
	"fmt"
	"strings"
	"testing"

	library "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func init() { testenv.Seed() }

func parse(text string) *data.Value {
	options := data.Defaults()
	return new(must.Get(options.ParseJSON([]byte(text))))
}

func pick(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }

func drawValue(t *rapid.T, depth int) string {
	kind := pick(t, "object", "list", "scalar")
	if depth == 0 || kind == "scalar" {
		return pick(t, `null`, `1`, `"a"`, `1.0`, `2.5`, `-3`, `0`, `true`, `false`, `""`, `"ab"`, `"é"`, `"1"`, `[]`, `{}`, `"`+strings.Repeat("a", 2000)+`"`)
	}
	var items []string
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "ab"}), 0, 3, rapid.ID).Draw(t, "") {
		item := drawValue(t, depth-1)
		if kind == "object" {
			item = `"` + key + `":` + item
		}
		items = append(items, item)
	}
	if kind == "object" {
		return "{" + strings.Join(items, ",") + "}"
	}
	return "[" + strings.Join(items, ",") + "]"
}

// In a keyword, § stands for a subschema of the same value, and ¶ for one of a value within it.
var (
	commonKeywords = []string{
		`"properties":{"a":¶,"b":¶}`, `"anyOf":[§,§]`, `"oneOf":[§,§]`, `"allOf":[§,§]`, `"items":¶`, `"not":§`, `"additionalProperties":¶`,
		`"patternProperties":{"^a":¶}`, `"required":["a"]`, `"dependencies":{"a":["b"],"b":§}`,
		`"type":"object"`, `"type":["integer","null"]`, `"type":["string","array"]`, `"enum":[1,"a",null,[],{"a":1}]`,
		`"minimum":1`, `"maximum":1`, `"multipleOf":0.5`, `"multipleOf":3`, `"minLength":2`, `"maxLength":1`, `"pattern":"b$"`, `"format":"ipv4"`,
		`"minItems":2`, `"maxItems":1`, `"uniqueItems":true`, `"minProperties":2`, `"maxProperties":1`,
	}
	draft7Keywords    = []string{`"if":§,"then":§,"else":§`, `"if":§`, `"contains":¶`, `"propertyNames":¶`, `"const":1`, `"exclusiveMinimum":0`, `"exclusiveMaximum":1`}
	draft2019Keywords = []string{
		`"unevaluatedProperties":¶`, `"unevaluatedItems":¶`, `"dependentSchemas":{"a":§}`, `"dependentRequired":{"b":["ab"]}`,
		`"contains":¶,"minContains":0,"maxContains":1`, `"contains":¶,"minContains":2`,
	}
	tuple = []string{`"items":[¶],"additionalItems":¶`, `"items":[¶,¶]`}
)

type draft struct {
	url      string
	keywords [][]string
}

var drafts = []draft{
	{"https://json-schema.org/draft/2020-12/schema", [][]string{commonKeywords, draft2019Keywords, draft7Keywords, {`"prefixItems":[¶]`}}},
	{"https://json-schema.org/draft/2019-09/schema", [][]string{commonKeywords, draft2019Keywords, draft7Keywords, tuple}},
	{"http://json-schema.org/draft-07/schema#", [][]string{commonKeywords, draft7Keywords, tuple}},
	{"http://json-schema.org/draft-04/schema#", [][]string{commonKeywords, tuple, {`"minimum":1,"exclusiveMinimum":true`}}},
}

// drawKeywords refers back to the root only once it is within a value, since a cycle is an error.
func (d draft) drawKeywords(t *rapid.T, depth int, within bool) string {
	if depth == 0 {
		return pick(t, `"title":""`, `"not":{}`, `"type":"integer"`, `"type":"string"`, `"properties":{"a":{}}`, `"required":["b"]`)
	}
	var chosen []string
	if within && pick(t, "", "", "recur") != "" {
		chosen = append(chosen, `"$ref":"#"`)
	}
	used := map[string]bool{}
	for range rapid.IntRange(1, 3).Draw(t, "") {
		keyword := pick(t, rapid.SampledFrom(d.keywords).Draw(t, "")...)
		name, _, _ := strings.Cut(keyword, ":")
		if used[name] {
			continue
		}
		used[name] = true
		var b strings.Builder
		for _, c := range keyword {
			if c == '§' || c == '¶' {
				b.WriteString("{" + d.drawKeywords(t, depth-1, within || c == '¶') + "}")
			} else {
				b.WriteRune(c)
			}
		}
		chosen = append(chosen, b.String())
	}
	return strings.Join(chosen, ",")
}

func drawSchema(t *rapid.T) string {
	d := rapid.SampledFrom(drafts).Draw(t, "")
	return `{"$schema":"` + d.url + `",` + d.drawKeywords(t, rapid.IntRange(1, 3).Draw(t, ""), false) + `}`
}

func requireAgreement(t require.TestingT, document string, calls ...string) {
	compiler := library.NewCompiler()
	require.NoError(t, compiler.AddResource("tool:///peer", must.Get(library.UnmarshalJSON(strings.NewReader(document)))))
	peer := compiler.MustCompile("tool:///peer")
	ours, err := jsonschema.Compile(parse(document))
	require.NoError(t, err, document)
	for _, call := range calls {
		want := peer.Validate(must.Get(library.UnmarshalJSON(strings.NewReader(call))))
		faults := ours.Check(parse(call), jsonschema.Mode{OpenObjects: true})
		require.Equal(t, want == nil, faults == nil, "%s\n%.200s\n%v\n%v", document, call, want, faults)
		require.NotContains(t, fmt.Sprint(faults), "does not fit the schema", "%s\n%.200s", document, call)
	}
}

func drawCalls(t *rapid.T) (calls []string) {
	for range 20 {
		calls = append(calls, drawValue(t, 3))
	}
	return calls
}

func TestVerdictsAgreeWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		calls := drawCalls(t)
		for range 5 {
			requireAgreement(t, drawSchema(t), calls...)
		}
	})
}

func TestDynamicReferencesAgreeWithTheLibrary(t *testing.T) {
	for _, test := range []struct {
		name     string
		document string
		calls    []string
	}{
		{
			"a recursive reference",
			`{"$schema":"https://json-schema.org/draft/2019-09/schema","$id":"https://a.example/strict","$recursiveAnchor":true,
		"$ref":"tree","unevaluatedProperties":false,
		"$defs":{"tree":{"$id":"tree","$recursiveAnchor":true,"properties":{"a":{"$recursiveRef":"#"}}}}}`,
			[]string{`{"a":{"a":{}}}`, `{"a":{"b":1}}`},
		},
		{
			"a dynamic reference",
			`{"$id":"https://a.example/root","properties":{"a":{"$ref":"numbers"},"b":{"$ref":"list"}},"$defs":{
		"list":{"$id":"list","items":{"$dynamicRef":"#item"},"$defs":{"any":{"$dynamicAnchor":"item"}}},
		"a/b %":{"$id":"numbers","$ref":"list","$defs":{"~ é":{"$dynamicAnchor":"item","type":"number"}}}}}`,
			[]string{`{"a":[1],"b":["x"]}`, `{"a":["x"]}`},
		},
		{
			"the metaschema of 2020-12",
			`{"$ref":"https://json-schema.org/draft/2020-12/schema"}`,
			[]string{`{"items":{"type":"string"}}`, `{"items":{"type":"text"}}`},
		},
		{
			"the metaschema of 2019-09",
			`{"$ref":"https://json-schema.org/draft/2019-09/schema"}`,
			[]string{`{"items":{"type":"string"}}`, `{"items":{"type":"text"}}`},
		},
		{
			"the metaschema of draft 4",
			`{"$ref":"http://json-schema.org/draft-04/schema#"}`,
			[]string{`{"items":{"type":"string"}}`, `{"items":{"type":"text"}}`},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			requireAgreement(t, test.document, test.calls...)
		})
	}
}

func TestWhatIsAcceptedFitsTheStandard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := must.Get(jsonschema.Compile(parse(drawSchema(t))))
		for _, call := range drawCalls(t) {
			tree := parse(call)
			if s.Check(tree, jsonschema.Mode{QuotedNumbers: true}) == nil {
				require.Empty(t, s.Check(parse(string(tree.JSON())), jsonschema.Mode{OpenObjects: true}), call)
			}
		}
	})
}

func TestDynamicScopesCannotMultiplyWithoutBound(t *testing.T) {
	var references, definitions []string
	for i := range 12 {
		references = append(references, fmt.Sprintf(`{"$ref":"r%d"}`, i))
	}
	for i := range references {
		definitions = append(definitions, fmt.Sprintf(`"%d":{"$id":"r%[1]d","$dynamicAnchor":"a%[1]d","prefixItems":[%s]}`, i, strings.Join(references, ",")))
	}
	_, err := jsonschema.Compile(parse(`{"$id":"https://a.example/","$ref":"r0","$defs":{` + strings.Join(definitions, ",") + `}}`))
	assert.ErrorContains(t, err, "more than 100000 subschemas")
}
