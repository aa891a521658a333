package invisible_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

func TestCleaningIsTheSameInPiecesAndTwice(t *testing.T) {
	characters := []rune("a1 \r\n。茶هก❤👩🏴\u20e3\u200b\u200c\u200d\u200f\u2060\u00ad\ufe0f\u202e\u061c\u0600\u180b")
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var written strings.Builder
		for range 8 {
			written.WriteRune(characters[r.IntN(len(characters))])
		}
		text := written.String()
		want := invisible.CleanString(text)

		var cleaner invisible.Cleaner
		var got []byte
		rest := ""
		for i := range len(text) {
			got, rest = cleaner.Clean(got, rest+text[i:i+1], i == len(text)-1)
		}
		require.Equal(t, want, string(got), "%+q", text)
		require.Equal(t, want, invisible.CleanString(want), "%+q", text)
	}
}

func TestCleaningFindsAByteAtEachPlaceOfAWord(t *testing.T) {
	for written, want := range map[string]string{"\x00": "\ufffd", "\x1b": "\ufffd", "\xff": "\ufffd", "\r": "\n", "\u200b": "", "\t": "\t"} {
		for place := range 3 * invisible.WordBytes {
			before := strings.Repeat("a", place)
			require.Equal(t, before+want+"more of the text", invisible.CleanString(before+written+"more of the text"))
		}
	}
}
