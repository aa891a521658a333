package data_test

import (
	"cmp"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe/internal/data"
)

var anyNumber = rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,22})?([eE][-+]?[0-9]{1,3})?`)

func TestTheRoundedReadingIsTheNearestFloat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := anyNumber.Draw(t, "number")
		exact, _ := new(big.Rat).SetString(text)
		want, _ := exact.Float64()

		readings, ok := (&data.Value{Kind: data.String, Text: text}).Readings()
		require.True(t, ok)
		require.Zero(t, cmp.Compare(want, readings.Rounded), "%s is %g, and not %g", text, want, readings.Rounded)
	})
}

func TestOnlyANumberHasReadings(t *testing.T) {
	for _, test := range []struct {
		name  string
		value data.Value
		has   bool
	}{
		{"a number", data.Value{Kind: data.Number, Text: "5"}, true},
		{"a number of YAML", data.Value{Kind: data.Number, Text: "0x10"}, true},
		{"a quoted number", data.Value{Kind: data.String, Text: "-5.0"}, true},
		{"a number with a space", data.Value{Kind: data.String, Text: " 5"}, false},
		{"a number past the limit", data.Value{Kind: data.String, Text: "1e1000"}, false},
		{"an empty string", data.Value{Kind: data.String}, false},
		{"true", data.Value{Kind: data.Bool, Text: "true"}, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, has := test.value.Readings()
			assert.Equal(t, test.has, has)
		})
	}
}

func TestUnitsAreCountedAsWithFractions(t *testing.T) {
	const most = 1 << 52
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`(0|[1-9][0-9]{0,14})(\.[0-9]{1,9})?([eE][-+]?[0-2]?[0-9])?`).Draw(t, "number")
		exact, _ := new(big.Rat).SetString(text)
		exact.Mul(exact, big.NewRat(10_000, 1))
		want, rest := new(big.Int).QuoRem(exact.Num(), exact.Denom(), new(big.Int))
		want.Add(want, big.NewInt(int64(rest.Sign())))
		if want.Cmp(big.NewInt(most)) > 0 {
			want.SetInt64(most)
		}
		require.Equal(t, want.Int64(), data.ParseDecimal(text).CountUnits(4, most), text)
	})
}
