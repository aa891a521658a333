package sqltext

import (
	"cmp"
	"slices"
	"strings"
)

// MaxEditedBytes bounds a query once it is edited, since an edit can repeat a long list or operand.
const MaxEditedBytes = 1 << 20

// An Edit replaces part of a Text.
type Edit struct {
	start, end int
	with       string
}

// insertAt returns the edit that adds text at an offset.
func insertAt(offset int, text string) Edit { return Edit{start: offset, end: offset, with: text} }

// replace returns the edit that puts text in the place of some tokens.
func (t Text) replace(s span, text string) Edit {
	return Edit{start: t.tokens[s.first].start, end: t.tokens[s.end-1].end, with: text}
}

// Apply sorts the edits, and returns the text with them made. Insertions at one offset keep their order.
func (t Text) Apply(edits []Edit) Text {
	if len(edits) == 0 {
		return t
	}
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(a.start-b.start, a.end-b.end)
	})
	var out strings.Builder
	copied := 0
	for _, edit := range edits {
		out.WriteString(t.sql[copied:edit.start])
		out.WriteString(edit.with)
		copied = edit.end
	}
	out.WriteString(t.sql[copied:])
	return Read(out.String())
}
