package invisible_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

func TestPadding(t *testing.T) {
	for _, c := range []struct{ name, text, stripped string }{
		{"little-endian", "a\x00b\x00c\x00d\x00", "abcd\x00"},
		{"big-endian", "\x00a\x00b\x00c\x00d", "abcd"},
		{"escaped for JSON", `a\u0000\n\u0000c\u0000d`, `a\ncd`},
		{"escaped for Python", `a\x00b\x00c\x00d`, "abcd"},
		{"a word after it", "a\x00b\x00c\x00d\x00word", "abcd\x00word"},
		{"separators", "ls\x00-l\x00a\x00bc", "ls\x00-l\x00a\x00bc"},
		{"a run of NULs", "a\x00\x00\x00\x00b", "a\x00\x00\x00\x00b"},
		{"other escapes", `a\n\u0041\`, `a\n\u0041\`},
	} {
		t.Run(c.name, func(t *testing.T) {
			for size := 1; size <= len(c.text); size++ {
				var padding invisible.Padding
				var stripped []byte
				for piece := range slices.Chunk([]byte(c.text), size) {
					stripped = padding.Append(stripped, piece, false)
				}
				stripped = padding.Append(stripped, nil, true)

				assert.Equal(t, c.stripped, string(stripped))
				for offset := range len(stripped) + 1 {
					original := padding.Original(offset)
					assert.Equal(t, c.text[original:], string(padding.Restore(nil, stripped[offset:], offset)))
					assert.Equal(t, offset, padding.Stripped(original))
				}
			}
		})
	}
}
