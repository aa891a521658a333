package schema_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
)

func nest(opening, core, closing string, levels int) string {
	return strings.Repeat(opening, levels) + core + strings.Repeat(closing, levels)
}

// filter is a union whose branches each describe all that lies below them.
func filter(union, self string) string {
	branches := []string{`{"type":"object","properties":{"op":{"const":"eq"},"n":{"type":"integer"}},"required":["op","n"]}`}
	for _, op := range []string{"and", "or", "not"} {
		branches = append(branches, `{"type":"object","properties":{"args":{"items":`+self+`},"op":{"const":"`+op+`"},"note":{"type":"string"}},"required":["op"]}`)
	}
	return `"` + union + `":[` + strings.Join(branches, ",") + `]`
}

// Each schema reaches a value's children by several ways, so that without memory of
// its verdicts a check of these calls would take at least 2^30 steps.
func TestRecursiveSchemasCostInProportionToTheCall(t *testing.T) {
	const (
		self  = `{"$ref":"#"}`
		child = `{"type":"object","properties":{"args":{"items":` + self + `},"op":{},"n":{"type":"integer"},"note":{"type":"string"}}}`
	)
	for _, c := range []struct{ name, document string }{
		{"anyOf", `{` + filter("anyOf", self) + `}`},
		{"oneOf", `{` + filter("oneOf", self) + `}`},
		{"$dynamicRef", `{"$dynamicAnchor":"f",` + filter("anyOf", `{"$dynamicRef":"#f"}`) + `}`},
		{"$recursiveRef", `{"$schema":"https://json-schema.org/draft/2019-09/schema","$recursiveAnchor":true,` + filter("anyOf", `{"$recursiveRef":"#"}`) + `}`},
		{"draft 7", `{"$schema":"http://json-schema.org/draft-07/schema#",` + filter("oneOf", self) + `}`},
		{"unevaluatedProperties", `{"unevaluatedProperties":false,` + filter("anyOf", self) + `}`},
		{"allOf", `{"allOf":[` + child + `,` + child + `]}`},
		{"if", `{"if":` + child + `,"then":` + child + `,"else":` + child + `}`},
		{"not", `{"not":{"not":` + child + `},"allOf":[` + child + `]}`},
		{"dependentSchemas", `{"dependentSchemas":{"op":` + child + `,"args":` + child + `}}`},
		{"contains", `{"allOf":[` + child + `],"properties":{"args":{"contains":` + self + `,"uniqueItems":true,"unevaluatedItems":false}}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := schema.MustCompile([]byte(c.document), schema.WithMaxDepth(1000))
			parse := func(leaf string, levels int) error {
				_, err := s.Parse([]byte(nest(`{"args":[`, leaf, `],"op":"not"}`, levels)))
				return err
			}
			for _, levels := range []int{31, 499} {
				require.NoError(t, parse(`{"op":"eq","n":1}`, levels))
				require.NoError(t, parse(`{"op":"or","note":null}`, levels))
				testenv.Refused(t, parse(`{"op":"eq","n":"one"}`, levels), sinksafe.CodeInvalidFields)
				testenv.Refused(t, parse(`{"op":"eq","n":1,"extra":1}`, levels), sinksafe.CodeInvalidFields)
			}
			cause := sinksafe.FieldError{Path: strings.Repeat("args[0].", 14) + "n", Reason: "must be an integer, not a string"}
			assert.Contains(t, testenv.Refused(t, parse(`{"op":"eq","n":"one"}`, 14), sinksafe.CodeInvalidFields).Fields, cause)
		})
	}
}

func TestAReferenceThatIsReachedManyWaysIsCheckedOnce(t *testing.T) {
	definitions := []string{`"d0":{"properties":{"n":{"type":"integer"}}}`}
	for i := range 50 {
		definitions = append(definitions, fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i+1, i))
	}
	s := schema.MustCompile([]byte(`{"$ref":"#/$defs/d50","$defs":{` + strings.Join(definitions, ",") + `}}`))
	_, err := s.Parse([]byte(`{"n":1}`))
	require.NoError(t, err)
	_, err = s.Parse([]byte(`{"n":"one"}`))
	assert.Len(t, testenv.Refused(t, err, sinksafe.CodeInvalidFields).Fields, 1)
}

func bytesAllocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestALargeCallTakesLittleMoreMemoryThanItsParse(t *testing.T) {
	var branches []string
	for i := range 20 {
		branches = append(branches, fmt.Sprintf(`{"type":"object","properties":{"k%d":{"type":"integer"}},"required":["k%[1]d"]}`, i))
	}
	union := `{"oneOf":[` + strings.Join(branches, ",") + `]}`
	many := func(item string) string { return "[" + strings.Repeat(item+",", 250_000/(len(item)+1)) + item + "]" }
	for _, c := range []struct{ name, document, call, says string }{
		{"over maxItems", `{"maxItems":10,"items":` + union + `}`, many(`{}`), "$: must have at most 10 items"},
		{"every item is wrong", `{"items":` + union + `}`, many(`{}`), "[0].k0"},
		{"every item has a null", `{"items":` + union + `}`, many(`{"k1":null}`), "is required"},
		{"no item is the one wanted", `{"contains":` + union + `}`, many(`{}`), "at least 1"},
		{"every item is right", `{"items":` + union + `}`, many(`{"k19":1}`), ""},
		{"huge exponents", `{"items":{"type":"integer","minimum":0,"maximum":1e999}}`, many(`1e999`), ""},
		{"uniqueItems at every level", `{"uniqueItems":true,"items":{"$ref":"#"}}`, nest(`[1,`, `{"a":`+many("1")+`}`, `]`, 60), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			anything, s := schema.MustCompile([]byte(`{}`)), schema.MustCompile([]byte(c.document))
			var err error
			parsing := bytesAllocated(func() { _, err = anything.Parse([]byte(c.call)) })
			require.NoError(t, err)
			checking := bytesAllocated(func() { _, err = s.Parse([]byte(c.call)) })
			assert.Less(t, checking, 3*parsing)
			if c.says == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.says)
			}
		})
	}
}

func BenchmarkCompiledParse(b *testing.B) {
	s := schema.MustCompile([]byte(`{"type":"object","required":["order","cents"],"properties":{
		"order":{"type":"string","pattern":"^ORD[0-9]+$"},"cents":{"type":"integer","minimum":1,"maximum":50000},"reason":{"enum":["damaged","late"]},
		"items":{"type":"array","items":{"type":"object","properties":{"sku":{"type":"string"},"qty":{"type":"integer","minimum":1}}}}}}`))
	call := []byte(`{"order":"ORD100245","cents":3400,"reason":"damaged","items":[{"sku":"TEAPOT01","qty":1},{"sku":"CUP04","qty":4}]}`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := s.Parse(call); err != nil {
			b.Fatal(err)
		}
	}
}
