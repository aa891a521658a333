package textfile

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sinksafe/sinksafe/internal/modeltext"
)

// A Change puts New in place of the bytes from Start to End. A list of them is in order, and
// none overlaps another.
type Change = udiff.Edit

// A Masker returns the changes that hide the secrets in a text. None of them has a line ending on
// either side, so that each line keeps its number. A nil Masker hides nothing.
type Masker func(text string) ([]Change, error)

func (m Masker) find(text string) ([]Change, error) {
	if m == nil {
		return nil, nil
	}
	return m(text)
}

// A view is a source text as a model sees it, with stand-ins for some of its bytes.
type view struct {
	text     string
	standIns []Change // with offsets in the source
	starts   []int    // where each stand-in is in text
}

// A crlfMode says how a view shows the line ending CRLF.
type crlfMode bool

const (
	keepCRLF crlfMode = false
	crlfAsLF crlfMode = true
)

// newView applies the masks, and escapes each byte between them that is not valid UTF-8.
func newView(source string, masks []Change, mode crlfMode) view {
	var standIns []Change
	from := 0
	for _, mask := range masks {
		standIns = appendStandIns(standIns, source[:mask.Start], from, mode)
		standIns = append(standIns, mask)
		from = mask.End
	}
	standIns = appendStandIns(standIns, source, from, mode)
	text, starts := apply(source, standIns)
	return view{text: text, standIns: standIns, starts: starts}
}

// appendStandIns adds those for the invalid bytes and line endings of source, from an offset on.
func appendStandIns(standIns []Change, source string, from int, mode crlfMode) []Change {
	changesCRLF := mode == crlfAsLF && strings.Contains(source[from:], "\r\n")
	if !changesCRLF && utf8.ValidString(source[from:]) {
		return standIns
	}
	for at := from; at < len(source); {
		r, size := utf8.DecodeRuneInString(source[at:])
		switch {
		case r == utf8.RuneError && size == 1:
			standIns = append(standIns, Change{Start: at, End: at + size, New: modeltext.EscapeByte(source[at])})
		case changesCRLF && strings.HasPrefix(source[at:], "\r\n"):
			size = len("\r\n")
			standIns = append(standIns, Change{Start: at, End: at + size, New: "\n"})
		}
		at += size
	}
	return standIns
}

// apply returns the changed text, and where in it the new text of each change starts.
func apply(source string, changes []Change) (text string, starts []int) {
	if len(changes) == 0 {
		return source, nil
	}
	var out strings.Builder
	out.Grow(len(source))
	starts = make([]int, len(changes))
	from := 0
	for i, change := range changes {
		out.WriteString(source[from:change.Start])
		starts[i] = out.Len()
		out.WriteString(change.New)
		from = change.End
	}
	out.WriteString(source[from:])
	return out.String(), starts
}

// fromSource returns where an offset of the source is in the view. For one inside a stand-in, it
// returns both ends of that.
func (v view) fromSource(offset int) (floor, ceiling int) {
	i := sort.Search(len(v.standIns), func(i int) bool { return v.standIns[i].Start >= offset }) - 1
	if i < 0 {
		return offset, offset
	}
	end := v.starts[i] + len(v.standIns[i].New)
	if offset < v.standIns[i].End {
		return v.starts[i], end
	}
	at := end + offset - v.standIns[i].End
	return at, at
}

// around returns both ends of the stand-in that an offset of the view is inside, or else that offset.
func (v view) around(offset int) (floor, ceiling int) {
	i := sort.SearchInts(v.starts, offset) - 1
	if i < 0 {
		return offset, offset
	}
	end := v.starts[i] + len(v.standIns[i].New)
	if offset < end {
		return v.starts[i], end
	}
	return offset, offset
}

// splitsStandIn reports whether an offset of the view is inside a stand-in.
func (v view) splitsStandIn(offset int) bool {
	floor, _ := v.around(offset)
	return floor != offset
}

// toSource returns where an offset of the view is in the source. It must not split a stand-in.
func (v view) toSource(offset int) int {
	i := sort.SearchInts(v.starts, offset) - 1
	if i < 0 {
		return offset
	}
	end := v.starts[i] + len(v.standIns[i].New)
	return v.standIns[i].End + offset - end
}

// characterStart moves an offset back to the start of the character that it is in.
func characterStart[T string | []byte](text T, offset int) int {
	for at := offset; at >= 0 && at > offset-utf8.UTFMax; at-- {
		if at == len(text) || utf8.RuneStart(text[at]) {
			return at
		}
	}
	return offset
}

// withoutEnding returns a line without its LF or CRLF.
func withoutEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

// lineAt returns the number of the line that holds an offset.
func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }
