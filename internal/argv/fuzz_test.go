package argv

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The words of a line, each quoted afresh, read as the same words, and only a bare {} is a slot.
func FuzzParse(f *testing.F) {
	for _, line := range []string{`git log -n {} -- 'a b'"c"`, `echo '{}' "it's" ''`, `a '"' {"}`, "a |"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words, err := Parse(line)
		if err != nil {
			return
		}
		require.False(t, words[0].IsSlot)
		require.LessOrEqual(t, CountSlots(words), strings.Count(line, slot))

		var quoted []string
		for _, word := range words {
			if word.IsSlot {
				quoted = append(quoted, slot)
			} else {
				quoted = append(quoted, "'"+strings.ReplaceAll(word.Text, "'", `'"'"'`)+"'")
			}
		}
		again, err := Parse(strings.Join(quoted, " "))
		require.NoError(t, err)
		require.Equal(t, words, again)
	})
}
