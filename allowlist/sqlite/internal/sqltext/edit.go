package sqltext

import (
	"cmp"
	"slices"
	"strings"
)

// An Edit replaces part of a Text.
type Edit struct {
	start, end int
	with       string
}

// insertAt returns the edit that adds text at an offset.
func insertAt(offset int, text string) Edit { return Edit{start: offset, end: offset, with: text} }

// Apply sorts the edits, and returns the SQL with them made. Insertions at one offset keep their order.
func (t Text) Apply(edits []Edit) string {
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
	return out.String()
}
