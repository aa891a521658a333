package label

import (
	"slices"
	"sort"
	"strconv"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// What is hidden must be held back along with what is shown, so it is bounded: a burst, and
// then so much for each byte that is shown. Any more is read as text.
const (
	maxHiddenBurst   = 1024
	maxHiddenPerByte = 12
)

// A view is a stream as a person would read it: without blanks and colour codes, with \u003c
// decoded, and with one kind of space, colon and equals sign.
type view struct {
	reader
	shifts     []shift
	taken      int    // bytes of the stream that are in the view
	incomplete []byte // the start of a character or an escape
	spare      []byte // room for text, once that differs from the stream

	hidden   int // recent hidden bytes that no shown byte has made up for
	hiddenAt int // in the view, when that was counted
}

// A shift is a place where offsets in the view and in the stream move apart.
type shift struct {
	at         int // in the view
	end, start int // in the stream: of the character before, and of the one after
}

func (v *view) add(piece []byte, final bool) {
	if len(v.incomplete) > 0 {
		piece = append(v.incomplete, piece...)
	}
	for len(piece) > 0 {
		plain := plainLength(piece)
		v.show(piece[:plain])
		piece = piece[plain:]
		if len(piece) == 0 {
			break
		}
		v.makeRoom(len(piece))
		r, size, undecided := readSpecial(piece)
		if undecided && !final {
			break
		}
		v.addSpecial(r, piece[:size])
		piece = piece[size:]
	}
	v.incomplete = slices.Clone(piece)
}

// makeRoom gives the view a text of its own, which can take n more bytes.
func (v *view) makeRoom(n int) {
	if v.spare != nil {
		v.text = append(v.spare[:0], v.text...)
		v.spare = nil
	}
	v.text = slices.Grow(v.text, n)
}

// plainLength counts the bytes that go into the view as they are.
func plainLength(text []byte) int {
	for i := 0; ; {
		i += specialStarts().skip(text[i:])
		if i == len(text) {
			return i
		}
		r, size := utf8.DecodeRune(text[i:])
		if size == 1 || isSpecial(r) {
			return i
		}
		i += size
	}
}

// These say what a part of the stream reads as, where that is not a character.
const (
	asWritten rune = -1
	nothing   rune = -2
)

// readSpecial returns what the start of text reads as.
func readSpecial(text []byte) (r rune, size int, undecided bool) {
	code, undecided := invisible.ColourCode(text)
	switch {
	case code > 0:
		return nothing, code, false
	case undecided, !utf8.FullRune(text):
		return asWritten, 1, true
	case text[0] == '\\':
		r, size, undecided = readEscape(text)
	default:
		r, size = utf8.DecodeRune(text)
	}
	if size == 1 {
		return asWritten, 1, undecided
	}
	if invisible.Blank(r) {
		return nothing, size, false
	}
	return plainForm(r), size, false
}

// readEscape decodes \u0041, and markdown's \_. Quotes and line ends stay escaped, since that
// tells the strings from the text around them.
func readEscape(text []byte) (r rune, size int, undecided bool) {
	const digits = 4
	backslashes := invisible.LeadingBackslashes(text)
	rest := text[backslashes:]
	if len(rest) > 0 && rest[0] == '_' {
		return '_', backslashes + 1, false
	}
	if len(rest) == 0 || rest[0] != 'u' {
		return asWritten, 1, false
	}
	if len(rest) <= digits {
		return asWritten, 1, true
	}
	code, err := strconv.ParseUint(string(rest[1:1+digits]), 16, 16)
	r = rune(code)
	staysEscaped := r == '"' || r == '\\' || r == '\n'
	if err != nil || !utf8.ValidRune(r) || staysEscaped {
		return asWritten, 1, false
	}
	return r, backslashes + 1 + digits, false
}

func plainForm(r rune) rune {
	switch r {
	case '\u00a0', '\u202f', '\u3000':
		return ' '
	case '：':
		return ':'
	case '＝':
		return '='
	}
	return r
}

func (v *view) addSpecial(r rune, written []byte) {
	end := v.taken
	switch {
	case r == asWritten, r == nothing && !v.mayHide(len(written)):
		v.show(written)
		return
	case r != nothing:
		v.text = utf8.AppendRune(v.text, r)
		end += len(written)
	}
	v.taken += len(written)
	last := len(v.shifts) - 1
	if last >= 0 && v.shifts[last].at == v.end() {
		v.shifts[last].start = v.taken
		return
	}
	v.shifts = append(v.shifts, shift{at: v.end(), end: end, start: v.taken})
}

func (v *view) show(text []byte) {
	v.taken += len(text)
	if cap(v.text) == 0 { // most texts need no copy
		v.text = slices.Clip(text)
		return
	}
	v.text = append(v.text, text...)
}

func (v *view) mayHide(size int) bool {
	v.hidden = max(0, v.hidden-(v.end()-v.hiddenAt)*maxHiddenPerByte)
	v.hiddenAt = v.end()
	if v.hidden+size > maxHiddenBurst {
		return false
	}
	v.hidden += size
	return true
}

// shiftsUpTo counts the shifts at or before i.
func (v *view) shiftsUpTo(i int) int {
	return sort.Search(len(v.shifts), func(n int) bool { return v.shifts[n].at > i })
}

// startOf returns where the view's byte i starts in the stream.
func (v *view) startOf(i int) int {
	n := v.shiftsUpTo(i)
	if n == 0 {
		return i
	}
	last := v.shifts[n-1]
	return last.start + i - last.at
}

// endOf returns where the view's first i bytes end in the stream.
func (v *view) endOf(i int) int {
	n := v.shiftsUpTo(i)
	if n > 0 && v.shifts[n-1].at == i {
		return v.shifts[n-1].end
	}
	return v.startOf(i)
}

// forget drops what lies before i.
func (v *view) forget(i int) {
	if i <= v.base {
		return
	}
	v.text = v.text[i-v.base:]
	v.base = i
	v.shifts = v.shifts[max(0, v.shiftsUpTo(i)-1):]
}
