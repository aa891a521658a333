package schema_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
)

func init() { testenv.Seed() }

type item struct {
	SKU string `json:"sku" pattern:"[A-Z]{2}-\\d+"`
	Qty int    `json:"qty" validate:"min=1"`
}

type order struct {
	Order    int64   `json:"order"`
	Gift     bool    `json:"gift" validate:"required"`
	Discount float64 `json:"discount" validate:"required,gte=0"`
	Items    []item  `json:"items,omitempty" validate:"max=3"`
	Note     *string `json:"note" validate:"freetext,max=20"`
}

func parse[T any](t *testing.T, input string, opts ...schema.Option) T {
	t.Helper()
	v, err := schema.MustFor[T](opts...).Parse([]byte(input))
	require.NoError(t, err, input)
	return v.Value()
}

// faults returns the reason for each bad field.
func faults[T any](t *testing.T, input string, opts ...schema.Option) map[string]string {
	t.Helper()
	v, err := schema.MustFor[T](opts...).Parse([]byte(input))
	assert.Zero(t, v)
	found := map[string]string{}
	for _, f := range testenv.Refused(t, err, sinksafe.CodeInvalidFields, input).Fields {
		found[f.Path] = f.Reason
	}
	return found
}

// allowedOrders must be read alike by every kind of schema.
var allowedOrders = []struct {
	name, input string
	want        order
}{
	{"an integer past float64", `{"order":9100000000000001,"gift":false,"discount":0}`, order{Order: 9100000000000001}},
	{"an integer with a point", `{"order":100.0,"gift":true,"discount":0.1}`, order{Order: 100, Gift: true, Discount: 0.1}},
	{"exponents", `{"order":9.100000000000001e15,"gift":false,"discount":1e22}`, order{Order: 9100000000000001, Discount: 1e22}},
	{"zeros and nulls", `{"order":-0,"gift":false,"discount":0.0,"items":null,"note":null}`, order{}},
	{"a byte order mark and CRLF", "\uFEFF\r\n{\"order\":1,\r\n\"gift\":false,\"discount\":0}\r\n\r\n", order{Order: 1}},
	{"escapes", `{"\u006frder":1,"gift":false,"discount":0,"note":"a\n\ud83d\ude00 é"}`, order{Order: 1, Note: new("a\n😀 é")}},
	{"a list of structs", `{"order":1,"gift":false,"discount":0,"items":[{"sku":"AB-1","qty":2}]}`, order{Order: 1, Items: []item{{"AB-1", 2}}}},
}

// exportedOrder returns the schema that is compiled from the export of the order type.
func exportedOrder() schema.Schema[json.RawMessage] {
	return schema.MustCompile(must.Get(schema.MustFor[order]().Export(schema.Standard)))
}

func TestParseAllows(t *testing.T) {
	for _, c := range allowedOrders {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.want, parse[order](t, c.input))
		})
	}
}

func TestACompiledSchemaAllowsTheSame(t *testing.T) {
	compiled := exportedOrder()
	for _, c := range allowedOrders {
		t.Run(c.name, func(t *testing.T) {
			valid, err := compiled.Parse([]byte(c.input))
			require.NoError(t, err)
			assert.Equal(t, c.want, parse[order](t, string(valid.Value())))
		})
	}
}

const goodOrder = `{"order":1,"gift":true,"discount":0}`

// refusedDocuments must be refused alike by every kind of schema.
var refusedDocuments = []struct{ name, input, code, says string }{
	{"a duplicate key", `{"order":1,"order":2}`, sinksafe.CodeSyntax, "order: must be given once"},
	{"a duplicate key in escapes", `{"items":[{},{"qty":1,"\u0071ty":2}]}`, sinksafe.CodeSyntax, "items[1].qty: must be given once"},
	{"two values", goodOrder + goodOrder, sinksafe.CodeSyntax, "text after"},
	{"prose after", goodOrder + " Hope this helps!", sinksafe.CodeSyntax, "text after"},
	{"prose before", "Sure:\n" + goodOrder, sinksafe.CodeSyntax, "line 1, column 1"},
	{"a code fence", "```json\n" + goodOrder + "\n```", sinksafe.CodeSyntax, "code fence"},
	{"a trailing comma", "{\n\"order\":1,}", sinksafe.CodeSyntax, "line 2"},
	{"a key that is no string", `{1:2}`, sinksafe.CodeSyntax, "must be a string"},
	{"NaN", `{"order":NaN}`, sinksafe.CodeSyntax, "invalid JSON"},
	{"half a surrogate pair", `{"note":"\ud83dabcdefgh"}`, sinksafe.CodeSyntax, "surrogate"},
	{"invalid UTF-8", "{\"note\":\"\xff\"}", sinksafe.CodeSyntax, "UTF-8"},
	{"a huge exponent", `{"order":1e999999}`, sinksafe.CodeTooLarge, "exponent"},
	{"a long number", `{"order":` + strings.Repeat("9", 500) + `}`, sinksafe.CodeTooLarge, "400 characters"},
	{"over the size limit", `{"note":"` + strings.Repeat("a", 1<<20) + `"}`, sinksafe.CodeTooLarge, "1048576 bytes"},
	{"over the depth limit", strings.Repeat("[", 100_000), sinksafe.CodeTooDeep, "64 levels"},
	{"a list", `[]`, sinksafe.CodeInvalidFields, "$: must be an object"},
}

func TestParseRefusesDocuments(t *testing.T) {
	ofType := schema.MustFor[order]()
	compiled := exportedOrder()
	for _, c := range refusedDocuments {
		t.Run(c.name, func(t *testing.T) {
			_, err := ofType.Parse([]byte(c.input))
			assert.ErrorContains(t, testenv.Refused(t, err, c.code), c.says)
			_, err = compiled.Parse([]byte(c.input))
			assert.ErrorContains(t, testenv.Refused(t, err, c.code), c.says)
		})
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	const whole = `{"order":-1.5e2, "gift":false,"discount":0,"note":"é\u00e9\ud83d\ude00\"","items":[{"sku":"AB-1","qty":1}],"x":null}`
	for n := 1; n < len(whole); n++ {
		_, err := schema.MustFor[order]().Parse([]byte(whole[:n]))
		testenv.Refused(t, err, sinksafe.CodeTruncated, whole[:n])
	}
}

func TestRefusalListsEveryBadField(t *testing.T) {
	assert.Equal(t, map[string]string{
		"Order":        "is not a known field (the fields are order, gift, discount, items, note)",
		"order":        "is required",
		"gift":         "must be true or false",
		"discount":     "must be at least 0",
		"items":        "must have at most 3 items",
		"items[0].qty": "must be at least 1",
		"items[1].sku": `must match [A-Z]{2}-\d+`,
		"items[1].QTY": "is not a known field (the fields are sku, qty)",
		"items[1].qty": "is required",
		"items[2]":     "must be an object",
		"items[3].sku": "must be a string",
		"note":         "must have at most 20 characters",
	}, faults[order](t, `{"Order":1,"gift":"true","discount":-1,"note":"a note that goes on too long",
		"items":[{"sku":"AB-1","qty":-3},{"sku":"AB-1\n","QTY":1},null,{"sku":7,"qty":1}]}`))
}

func TestRefusalStaysShort(t *testing.T) {
	var b strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&b, `"%d%s":0,`, i, strings.Repeat(`\u202e`, 40))
	}
	_, err := schema.MustFor[order]().Parse([]byte("{" + b.String() + `"order":1}`))
	assert.Len(t, testenv.Refused(t, err, sinksafe.CodeInvalidFields).Fields, 1000)
	assert.NotContains(t, err.Error(), "\u202e")
}

func TestNumbersAreExact(t *testing.T) {
	type numbers struct {
		I int8        `json:"i,omitempty"`
		U uint64      `json:"u,omitempty"`
		F float64     `json:"f,omitempty"`
		S float32     `json:"s,omitempty"`
		N json.Number `json:"n,omitempty"`
	}
	assert.Equal(t, numbers{-128, 1<<64 - 1, 1 << 62, 0.1, "1.50"},
		parse[numbers](t, `{"i":-1280e-1,"u":18446744073709551615,"f":4611686018427387904,"s":0.1,"n":1.50}`))
	for _, c := range []struct{ name, key, value, reason string }{
		{"too large for an int8", "i", "128", "must be between -128 and 127"},
		{"a fraction that a float would lose", "i", "1.0000000000000000001", "must be an integer"},
		{"a bool", "i", "true", "must be an integer"},
		{"a quoted number", "i", `"5"`, "must be an integer"},
		{"a negative unsigned", "u", "-1", "must be between 0 and 18446744073709551615"},
		{"an integer that a float64 would change", "f", "9100000000000001", "has too many digits to be held exactly"},
		{"overflow", "f", "1e400", "is out of range"},
		{"underflow", "f", "1e-400", "is out of range"},
		{"an integer that a float32 would change", "s", "16777217", "has too many digits to be held exactly"},
		{"a quoted json.Number", "n", `"1"`, "must be a number"},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, map[string]string{c.key: c.reason}, faults[numbers](t, fmt.Sprintf(`{%q:%s}`, c.key, c.value)))
		})
	}
	assert.Contains(t, faults[item](t, `{"sku":"AB-1","qty":null}`), "qty")
}

func TestQuotedNumbers(t *testing.T) {
	assert.Equal(t, 5, parse[item](t, `{"sku":"AB-1","qty":"5"}`, schema.WithQuotedNumbers()).Qty)
	for _, qty := range []string{"", " 5", "5 ", "+5", "05", "0x5", "5_0", "5.", "5e", "5.5", "1,000", "NaN", "0", "1e999999999"} {
		assert.Contains(t, faults[item](t, `{"sku":"AB-1","qty":"`+qty+`"}`, schema.WithQuotedNumbers()), "qty")
	}
	type tagged struct {
		ID int64 `json:"id,string"`
	}
	assert.Equal(t, tagged{9100000000000001}, parse[tagged](t, `{"id":"9100000000000001"}`))
}

func TestEmptyArgumentsAreAnEmptyObject(t *testing.T) {
	for _, input := range []string{"", " \n", "null", "{}"} {
		assert.Zero(t, parse[struct{ Limit *int }](t, input))
		assert.Equal(t, map[string]string{"sku": "is required", "qty": "is required"}, faults[item](t, input))
	}
}

func TestCodeFence(t *testing.T) {
	type text struct {
		Text string `json:"text" validate:"freetext"`
	}
	const body = "{\"text\":\"```go\\nx\\n```\"}"
	for _, input := range []string{body, "```json\n" + body + "\n```", "\n```\r\n" + body + "\r\n```\r\n", "````JSON \n" + body + "\n  ````"} {
		assert.Equal(t, "```go\nx\n```", parse[text](t, input, schema.WithCodeFence()).Text)
	}
	for _, c := range []struct{ name, input, code string }{
		{"prose before", "Here:\n```json\n" + body + "\n```", sinksafe.CodeSyntax},
		{"prose after", "```json\n" + body + "\n```\nDone.", sinksafe.CodeSyntax},
		{"a second fence", "```\n" + body + "\n```\n```\n{}\n```", sinksafe.CodeSyntax},
		{"another language", "```python\n" + body + "\n```", sinksafe.CodeSyntax},
		{"no closing fence", "```json\n" + body, sinksafe.CodeTruncated},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := schema.MustFor[text](schema.WithCodeFence()).Parse([]byte(c.input))
			testenv.Refused(t, err, c.code, c.input)
		})
	}
}

func TestLimitsAreExact(t *testing.T) {
	const input = `[[[1]]]`
	assert.Equal(t, [][][]int{{{1}}}, parse[[][][]int](t, input, schema.WithMaxBytes(7), schema.WithMaxDepth(3)))
	_, err := schema.MustFor[[][][]int](schema.WithMaxBytes(6)).Parse([]byte(input))
	testenv.Refused(t, err, sinksafe.CodeTooLarge)
	_, err = schema.MustFor[[][][]int](schema.WithMaxDepth(2)).Parse([]byte(input))
	testenv.Refused(t, err, sinksafe.CodeTooDeep)
}

func TestOtherTypes(t *testing.T) {
	type page struct {
		Limit int `json:"limit" validate:"max=9"`
	}
	type all struct {
		page
		At     time.Time       `json:"at"`
		Wait   time.Duration   `json:"wait" validate:"max=1h"`
		Addr   netip.Addr      `json:"addr"`
		Point  [2]float64      `json:"point"`
		Counts map[int]uint8   `json:"counts"`
		Blob   []byte          `json:"blob" validate:"freetext"`
		Raw    json.RawMessage `json:"raw" validate:"freetext"`
		Open   any             `json:"open" validate:"freetext"`
		Admin  bool            `json:"-"`
	}
	assert.Equal(t, all{
		page{9}, time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), 90 * time.Second, netip.MustParseAddr("::1"), [2]float64{1, 2},
		map[int]uint8{-1: 2}, []byte("hi"), json.RawMessage(`{"b":[1.0,true,null],"a":"<"}`), []any{json.Number("9100000000000001")}, false,
	}, parse[all](t, `{"limit":9,"at":"2026-01-02T03:04:05Z","wait":"90s","addr":"::1","point":[1,2],"counts":{"-1":2},
		"blob":"aGk=","raw":{"b": [1.0, true, null], "a": "<"},"open":[9100000000000001]}`))

	assert.Len(t, faults[all](t, `{"limit":10,"at":"today","wait":90,"addr":1,"point":[1],"counts":{"x":2,"1":1,"1.0":2},
		"blob":"!","Admin":true}`), 11)
}

func TestValueSharesNothing(t *testing.T) {
	input := []byte(`{"order":1,"gift":false,"discount":0,"items":[{"sku":"AB-1","qty":2}],"note":"hi"}`)
	before := string(input)
	v, err := schema.MustFor[order]().Parse(input)
	require.NoError(t, err)
	require.Equal(t, before, string(input))
	clear(input)
	for range 3 {
		got := v.Value()
		require.Equal(t, order{Order: 1, Items: []item{{"AB-1", 2}}, Note: new("hi")}, got)
		got.Items[0].Qty, *got.Note = -1, "changed"
	}
}

func TestZeroValues(t *testing.T) {
	_, err := schema.Schema[order]{}.Parse([]byte("{}"))
	testenv.Refused(t, err, sinksafe.CodeNoProof)
	assert.Zero(t, schema.Valid[order]{}.Value())
}

func TestWhatGoEncodesComesBack(t *testing.T) {
	type record struct {
		I int64
		U []uint16
		F float64
		M map[string]string `validate:"freetext"`
	}
	s := schema.MustFor[record]()
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Make[record]().Draw(t, "record")
		encoded, err := json.Marshal(want)
		require.NoError(t, err)
		v, err := s.Parse(encoded)
		require.NoError(t, err)
		require.Equal(t, want, v.Value())
	})
}

var brokenNesting = []string{`{[{"sift":false,"sift":f`, `{{"a":1,"a":2}:1}`, `{"items":[{"qty":1]}}`, `[{"a":[}],"a":`, `{"a":{"b":[1,{"c":1,"c"`, "```json\n{[\n```"}

func FuzzParse(f *testing.F) {
	f.Add(`{"order":1,"gift":false,"discount":0.5,"items":[{"sku":"AB-1","qty":2}],"note":"\u00e9"}`)
	for _, broken := range brokenNesting {
		f.Add(broken)
	}
	s := schema.MustFor[order](schema.WithCodeFence(), schema.WithQuotedNumbers())
	f.Fuzz(func(t *testing.T, input string) {
		v, err := s.Parse([]byte(input))
		if err != nil {
			require.NotEmpty(t, sinksafe.Code(err))
			require.Less(t, len(err.Error()), 2048)
			return
		}
		var peer order
		if json.Unmarshal([]byte(input), &peer) == nil {
			require.Equal(t, peer, v.Value())
		}
	})
}
