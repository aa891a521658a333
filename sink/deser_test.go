package sink_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func decodeInto(t *testing.T, format codec.Format, document string, into any) error {
	t.Helper()
	deser := sink.NewDeser()
	return deser.Decode(t.Context(), capability.New(deser.AllowDecode(format)), must.Get(format.Check([]byte(document))), into)
}

type stockLine struct {
	SKU string `json:"sku" pattern:"[A-Z]+"`
	Qty int    `json:"qty" validate:"max=5"`
}

type stockList struct {
	Title   string                `json:"title"`
	Stars   int                   `json:"stars" validate:"min=1,max=5"`
	Owner   string                `json:"owner" validate:"required"`
	Contact string                `json:"contact" validate:"omitempty,email"`
	Lines   []stockLine           `json:"lines"`
	Shelves map[string]*stockLine `json:"shelves"`
	Sizes   []int                 `json:"sizes" validate:"dive,oneof=1 2"`
	Best    *stockLine            `json:"best"`
	Open    any                   `json:"open" validate:"omitempty,max=5"`
	Limits  struct {
		Daily int `json:"daily" validate:"gte=1"`
	} `json:"limits"`
}

func stockDefaults() stockList {
	list := stockList{Title: "Tea", Stars: 3, Owner: "ida", Best: &stockLine{SKU: "A"}}
	list.Limits.Daily = 1
	return list
}

func TestDecodeHonoursTags(t *testing.T) {
	for _, c := range []struct{ name, bad, good, says string }{
		{"a bound", `{"stars":9}`, `{"stars":5}`, "stars: must be at most 5"},
		{"a format", `{"contact":"ida"}`, `{"contact":""}`, "contact: must be in the format email"},
		{"in a list", `{"lines":[{"sku":"A","qty":9}]}`, `{"lines":[{"sku":"A"}]}`, "lines[0].qty: must be at most 5"},
		{"a pattern in a map", `{"shelves":{"top":{"sku":"a"}}}`, `{"shelves":{"top":null}}`, "shelves.top.sku: must match [A-Z]+"},
		{"after dive", `{"sizes":[1,3]}`, `{"sizes":null}`, "sizes[1]: must be one of 1, 2"},
		{"behind a pointer", `{"best":{"qty":9}}`, `{"best":{"qty":5}}`, "best.qty: must be at most 5"},
		{"a number in an any", `{"open":9}`, `{"open":4.123456}`, "open: must be at most 5"},
		{"a missing field whose zero breaks its rule", `{"lines":[{}]}`, `{"title":"any; text"}`, "lines[0].sku: is required"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, format := range []codec.Format{codec.JSON(), codec.YAML()} {
				target := stockDefaults()
				err := decodeInto(t, format, c.bad, &target)
				assert.ErrorContains(t, testenv.Refused(t, err, sinksafe.CodeInvalidFields), c.says)
				assert.Equal(t, stockDefaults(), target)
				assert.NoError(t, decodeInto(t, format, c.good, &target))
			}
		})
	}
}

func TestDecodeJudgesTheValueThatAMissingFieldKeeps(t *testing.T) {
	target := stockDefaults()
	require.NoError(t, decodeInto(t, codec.JSON(), `{}`, &target))
	assert.Equal(t, stockDefaults(), target)

	err := decodeInto(t, codec.JSON(), `{}`, new(stockList))
	assert.EqualError(t, err, "correct these fields: stars, owner, limits.daily: is required")
}

func TestDecodeOfNullClearsAField(t *testing.T) {
	target := stockDefaults()
	require.NoError(t, decodeInto(t, codec.JSON(), `{"best":null}`, &target))
	assert.Nil(t, target.Best)

	var needed struct {
		Tags []string `json:"tags" validate:"required"`
	}
	assert.ErrorContains(t, decodeInto(t, codec.JSON(), `{"tags":null}`, &needed), "tags: is required")
	assert.NoError(t, decodeInto(t, codec.JSON(), `{"tags":[]}`, &needed))
}

func TestDecodeFailsOnARuleThatCannotWork(t *testing.T) {
	var target struct {
		N int `validate:"maximum=5"`
	}
	err := decodeInto(t, codec.JSON(), `{"N":9}`, &target)
	require.ErrorContains(t, err, `rule "maximum=5"`)
	assert.Empty(t, sinksafe.Code(err), "the fault is the program's")
}
