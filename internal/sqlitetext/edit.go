package sqlitetext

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

// Apply returns the SQL with the edits made.
func (t Text) Apply(edits []Edit) string {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var b strings.Builder
	done := 0
	for _, edit := range edits {
		b.WriteString(t.sql[done:edit.start])
		b.WriteString(edit.with)
		done = edit.end
	}
	b.WriteString(t.sql[done:])
	return b.String()
}
