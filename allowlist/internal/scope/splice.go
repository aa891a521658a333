package scope

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxSplicedBytes is the most that an allowlist.Engine checks.
const maxSplicedBytes = 64 << 10

// An Edit replaces the bytes of a query from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// Insert returns the edit that adds text at an offset.
func Insert(offset int, text string) Edit { return Edit{Start: offset, End: offset, Text: text} }

// Reserve counts text that will be spliced in, and returns it. Past the limit, it refuses the query.
func (r *Resolver) Reserve(text string) string {
	r.reserved += len(text)
	if r.reserved > maxSplicedBytes && !r.Refused() {
		r.Refuse(tooLongSpliced())
	}
	return text
}

// Splice makes edits that do not overlap, and leaves every other byte as it is. Its error is a rejection.
func Splice(query string, edits []Edit) (string, error) {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var out strings.Builder
	next := 0
	for _, edit := range edits {
		if edit.Start < next || edit.End < edit.Start || edit.End > len(query) {
			return "", dialect.NoWholeRow(nil)
		}
		writeApart(&out, query[next:edit.Start])
		writeApart(&out, edit.Text)
		next = edit.End
	}
	writeApart(&out, query[next:])
	if out.Len() > maxSplicedBytes {
		return "", tooLongSpliced()
	}
	return out.String(), nil
}

// writeApart adds text, after a space if two tokens could otherwise run together, as in SELECT*FROM.
func writeApart(out *strings.Builder, text string) {
	const separators = " \t\r\n(),;"
	before := out.String()
	if before != "" && text != "" {
		seam := before[len(before)-1:] + text[:1]
		if !strings.ContainsAny(seam, separators) {
			out.WriteByte(' ')
		}
	}
	out.WriteString(text)
}

func tooLongSpliced() error {
	return refuse.New(sinksafe.CodeTooLarge,
		"with each * written out, the query is over the limit of %d bytes; name only the columns that you need", maxSplicedBytes)
}
