package mention

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

func TestAValueOccursOnlyWithItsPiecesJoinedInOrder(t *testing.T) {
	for _, test := range []struct {
		name, text, value string
		want              bool
	}{
		{"spoken, in capitals", "Éva [at] X.example", "éva@x.example", true},
		{"in another order", "x@éva.example", "éva@x.example", false},
		{"only spaced", "éva x example", "éva@x.example", false},
		{"a piece that is doubled", "bo.bo", "bo-bo", true},
		{"another piece that is doubled", "al.al bo", "bo-bo", false},
	} {
		fragments := slices.Collect(Fragments(test.text))
		has := func(f Fingerprint) bool { return slices.Contains(fragments, f) }
		assert.Equal(t, test.want, Occurs(test.value, has), test.name)
	}
}

func TestATextIsNormalisedAsIfAtOnce(t *testing.T) {
	units := []string{"e", "=", " ", "中", "，", "ﬁ", "ｶ", "ﾞ", "\u1100", "\u1161", "\u0301", "\u0323", "\u0338", "\u200b", "\xff", "\xe4\xb8"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var written strings.Builder
		for range random.IntN(10) {
			written.WriteString(units[random.IntN(len(units))])
		}
		text := written.String()
		require.Equal(t, norm.NFKC.String(invisible.WithoutBlanks(text)), normalised(text), "%+q", text)
	}
}

func TestTheShortestBase64IsFoundAtEveryOffset(t *testing.T) {
	run := base64.RawURLEncoding.EncodeToString([]byte("bo@x.test"))
	require.Len(t, run, minBase64)
	for offset := range 3 * minBase64 {
		before := strings.Repeat("word ", minBase64)[:offset] + " "
		assert.Equal(t, "\nbo@x.test", fromBase64(before+run), offset)
		assert.Empty(t, fromBase64(before+run[:minBase64-1]), offset)
	}
}
