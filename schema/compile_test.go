package schema_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
)

func TestCompile(t *testing.T) {
	s := schema.MustCompile([]byte(`{"type": "object", "allOf": [{"$ref": "#/$defs/base"}], "properties": {
		"items": {"items": {"properties": {"qty": {"minimum": 1}}}}, "note": {"type": "string"}, "none": {"properties": {}}, "labels": {"type": "object"},
		"open": {"properties": {}, "additionalProperties": true},
		"pay": {"oneOf": [{"properties": {"card": {"type": "string"}}, "required": ["card"]}, {"properties": {"iban": {"maxLength": 4}}, "required": ["iban"]}]}
	}, "$defs": {"base": {"properties": {"order": {"type": "integer", "maximum": 9100000000000001}}, "required": ["order"]}}}`))
	for input, want := range map[string]string{
		`{"order": 9100000000000001, "note": null}`:                                `{"order":9100000000000001}`,
		`{"order":1.0,"labels":{"a":null},"open":{"b":1},"pay":{"card":"\u0041"}}`: `{"order":1.0,"labels":{"a":null},"open":{"b":1},"pay":{"card":"A"}}`,
	} {
		assert.Equal(t, want, string(must.Get(s.Parse([]byte(input))).Value()))
	}
	for input, path := range map[string]string{
		"": "order", "null": "order", `{"order":null}`: "order", `{"order":9100000000000002}`: "order", `{"order":1,"Order":2}`: "Order",
		`{"order":1,"items":[{"qty":0}]}`: "items[0].qty", `{"order":1,"items":[{"x":0}]}`: "items[0].x", `{"order":1,"none":{"a":1}}`: "none.a",
		`{"order":1,"pay":{"card":"a","iban":"too long"}}`: "pay.iban",
	} {
		_, err := s.Parse([]byte(input))
		assert.Equal(t, path, testenv.Refused(t, err, sinksafe.CodeInvalidFields, input).Fields[0].Path)
	}
	for input, code := range map[string]string{`{"order":1,"order":2}`: sinksafe.CodeSyntax, `{"order":1e999999}`: sinksafe.CodeTooLarge} {
		_, err := s.Parse([]byte(input))
		testenv.Refused(t, err, code)
	}
	for _, bad := range []string{"", `{"type":"text"}`, `{"$ref":"file:///etc/hostname"}`, `{"$ref":"other.json"}`, `{"type":"string","type":"null"}`, `{"pattern":"(?=a"}`} {
		_, err := schema.Compile([]byte(bad))
		assert.Error(t, err, bad)
	}
}

func TestABoundIsStatedExactly(t *testing.T) {
	for document, want := range map[string]string{
		`{"maximum": -9100000000000001}`: "at most -9100000000000001", `{"minimum": 2.25}`: "at least 2.25",
		`{"exclusiveMinimum": 1}`: "more than 1", `{"exclusiveMaximum": 1e-2}`: "less than 0.01",
	} {
		_, err := schema.MustCompile([]byte(document)).Parse([]byte("1"))
		assert.EqualError(t, err, "correct this field: $: must be "+want)
	}
}

func TestToolCallCorpus(t *testing.T) {
	type call struct {
		ID, Name                       string
		Schema, InputSchema, Arguments json.RawMessage
		Valid                          bool
	}
	passed, undeclared := 0, 0
	check := func(s schema.Schema[json.RawMessage], arguments []byte, id string) {
		_, err := s.Parse(arguments)
		if err == nil {
			passed++
			return
		}
		for _, f := range testenv.Refused(t, err, sinksafe.CodeInvalidFields, id).Fields {
			assert.Contains(t, f.Reason, "not a known field", id)
		}
		undeclared++
	}
	for _, c := range testenv.Corpus[call](t, "toolcalls/bfcl_calls.jsonl") {
		check(schema.MustCompile(c.Schema), c.Arguments, c.ID)
	}
	for _, tool := range testenv.Corpus[call](t, "toolcalls/mcp_github_tools.jsonl") {
		require.NotEmpty(t, must.Get(schema.MustCompile(tool.InputSchema).Export(schema.Gemini)))
	}
	tools := map[string]schema.Schema[json.RawMessage]{}
	for _, tool := range testenv.Corpus[struct{ Tools []call }](t, "toolcalls/tau_airline_setup.jsonl")[0].Tools {
		tools[tool.Name] = schema.MustCompile(tool.Schema)
	}
	type message struct {
		Calls []call `json:"tool_calls"`
	}
	for _, transcript := range testenv.Corpus[struct{ Messages []message }](t, "toolcalls/tau_airline_transcripts.jsonl") {
		for _, m := range transcript.Messages {
			for _, c := range m.Calls {
				var text string
				if require.NoError(t, json.Unmarshal(c.Arguments, &text)); c.Valid {
					check(tools[c.Name], []byte(text), c.ID)
				}
			}
		}
	}
	testenv.Rate(t, "schema.Compile", "Valid tool calls from BFCL and tau-bench", undeclared, passed+undeclared, "Only for an undeclared key")
}

func TestJSONSchemaSuiteCorpus(t *testing.T) {
	type group struct {
		File, Description string
		Schema            json.RawMessage
		Tests             []struct {
			Data  json.RawMessage
			Valid bool
		}
	}
	results := map[string]int{}
	for _, g := range testenv.Corpus[group](t, "jsonschema/draft2020-12.jsonl") {
		s, err := schema.Compile(g.Schema, schema.WithOpenObjects())
		if err != nil {
			assert.ErrorContains(t, err, "cannot lead outside", g.Description)
			results["refers to another document"] += len(g.Tests)
			continue
		}
		for _, c := range g.Tests {
			_, err := s.Parse(c.Data)
			assert.Equal(t, c.Valid, err == nil, "%s: %s: %s", g.File, g.Description, c.Data)
			results["passes"]++
		}
	}
	testenv.Figure(t, "schema.Compile", "JSON Schema test suite, draft 2020-12, with open objects", "%d pass. The other %d refer to another document, which is refused.",
		results["passes"], results["refers to another document"])
}

type exported struct {
	Order  string    `json:"order" pattern:"ORD-[0-9]+" description:"The order."`
	Cents  int       `json:"cents" validate:"min=1,max=50"`
	Reason *string   `json:"reason" validate:"oneof=late 'too small'"`
	To     []string  `json:"to" validate:"min=2,dive,url,max=99"`
	When   time.Time `json:"when"`
}

func TestExport(t *testing.T) {
	s := schema.MustFor[exported]()
	const (
		order, reason = `"order":{"type":"string","pattern":"^(?:ORD-[0-9]+)$","description":"The order."}`, `{"type":"string","enum":["late","too small"]}`
		cents, when   = `"cents":{"type":"integer","minimum":1,"maximum":50}`, `"when":{"type":"string","format":"date-time"}`
	)
	assert.JSONEq(t, `{"type":"object","properties":{`+order+`,`+cents+`,"reason":`+reason+`,"to":{"type":"array","items":{"type":"string","format":"uri","maxLength":99},"minItems":2},`+
		when+`},"required":["order","cents","to","when"],"additionalProperties":false}`, string(must.Get(s.Export(schema.Standard))))

	const call = `{"order":"ORD-1","cents":5,"reason":null,"to":["https://a.example","https://b.example"],"when":"2026-01-02T00:00:00Z"}`
	must.Get(s.Parse([]byte(call)))
	for p, parts := range map[schema.Provider][]string{
		schema.OpenAI:    {order, cents, `"reason":{"anyOf":[` + reason + `,{"type":"null"}]}`, `"required":["order","cents","reason","to","when"]`, `"(format: \"uri\", maxLength: 99)"`},
		schema.Anthropic: {order, `"cents":{"type":"integer","description":"(minimum: 1, maximum: 50)"}`, `"(minItems: 2)"`},
		schema.Gemini:    {cents, when, `"The order. (pattern: \"^(?:ORD-[0-9]+)$\")"`},
	} {
		document := must.Get(s.Export(p))
		for _, part := range parts {
			assert.Contains(t, string(document), part)
		}
		must.Get(schema.MustCompile(document).Parse([]byte(call)))
	}

	type tree struct{ Children []tree }
	recursive := schema.MustFor[tree]()
	must.Get(schema.MustCompile(must.Get(recursive.Export(schema.OpenAI))).Parse([]byte(`{"Children":[{"Children":[{"Children":[]}]}]}`)))
	_, err := recursive.Export(schema.Anthropic)
	require.ErrorContains(t, err, "recursive")
	_, err = schema.MustFor[struct{ M map[int]int }]().Export(schema.OpenAI)
	require.ErrorContains(t, err, "M: a strict schema cannot")
}

func TestRetry(t *testing.T) {
	s := schema.MustFor[struct{ N int }]()
	var heard []string
	answering := func(answers ...string) func(context.Context, string) ([]byte, error) {
		heard = nil
		return func(_ context.Context, feedback string) ([]byte, error) {
			if heard = append(heard, feedback); len(heard) > len(answers) {
				return nil, errors.New("the model is down")
			}
			return []byte(answers[len(heard)-1]), nil
		}
	}
	assert.Equal(t, 2, must.Get(s.Retry(t.Context(), 3, answering("{}", `{"N":2}`), nil)).Value().N)
	assert.Equal(t, "|correct this field: N: is required", strings.Join(heard, "|"))
	assert.Equal(t, 7, must.Get(s.Retry(t.Context(), 2, answering("{", "{"), []byte(`{"N":7}`))).Value().N)
	_, err := s.Retry(t.Context(), 1, answering("{"), nil)
	testenv.Refused(t, err, sinksafe.CodeTruncated)
	_, err = s.Retry(t.Context(), 2, answering("{"), []byte(`{"N":7}`))
	assert.EqualError(t, err, "the model is down")
}

// FuzzCompile holds that no schema and call can panic, and that what a tool gets passes again unchanged.
func FuzzCompile(f *testing.F) {
	recursive := `{"unevaluatedProperties":false,` + filter("oneOf", `{"$ref":"#"}`) + `}`
	f.Add(recursive, `{"op":"and","note":null,"args":[{"op":"eq","n":"1"}]}`)
	f.Add(`{"$id":"a","$dynamicAnchor":"n","items":{"$id":"b/","$dynamicRef":"#n","$defs":{"~":{"$dynamicAnchor":"n","enum":[[1.0]]}}},"uniqueItems":true}`, `[[1],[]]`)
	f.Add(`{"if":{"required":["a"]},"then":{"properties":{"a":{"multipleOf":0.1,"nullable":true}}},"propertyNames":{"pattern":"a"}}`, `{"a":0.30000000000000000001}`)
	f.Add(`{"type":"object","properties":{"a":{"items":[{"$ref":"#/properties/b"},{"const":null}],"additionalItems":false},"b":{"$id":"#b","minimum":0,"exclusiveMinimum":true}}}`, `{"a":"[1]"}`)
	for _, broken := range brokenNesting {
		f.Add(recursive, broken)
		f.Add(broken, `{}`)
	}
	f.Fuzz(func(t *testing.T, document, call string) {
		s, err := schema.Compile([]byte(document), schema.WithQuotedValues())
		if err != nil {
			return
		}
		for _, provider := range []schema.Provider{schema.OpenAI, schema.Anthropic, schema.Gemini} {
			if offer, err := s.Offer(&schema.Request{Provider: provider}); err == nil {
				require.True(t, json.Valid(offer.Schema))
			}
		}
		valid, err := s.Parse([]byte(call))
		if err != nil {
			require.NotEmpty(t, sinksafe.Code(err))
			return
		}
		got := valid.Value()
		again, err := schema.MustCompile([]byte(document)).Parse(got)
		require.NoError(t, err)
		require.Equal(t, got, again.Value())
	})
}
