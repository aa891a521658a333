package data_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/testenv"
)

func init() { testenv.Seed() }

func TestEqualNumbersAndNoOthersShareACanonicalForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringMatching(`-?(0|[12][01]{0,2})(\.[01]{1,3})?([eE][-+]?0?[0-3])?`), 20, 20).Draw(t, "")
		for _, a := range texts {
			for _, b := range texts {
				x, y := data.Value{Kind: data.Number, Text: a}, data.Value{Kind: data.Number, Text: b}
				require.Equal(t, x.Exact().Cmp(y.Exact()) == 0, string(x.Canonical()) == string(y.Canonical()), "%s and %s", a, b)
			}
		}
	})
}
