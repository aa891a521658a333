package invisible

import (
	"bytes"
	"slices"
	"sort"
)

// spellingsOfNUL follow a backslash in JSON and in source code.
var spellingsOfNUL = []string{"u0000", "x00"}

// maxNULLength is the length of the longest way to write a NUL.
const maxNULLength = maxBackslashes + len("u0000")

// Padding takes out of a stream the NULs that stand between the characters of UTF-16 text
// when it is read as bytes, and can put them back. Any other NUL stays, since it separates
// two things, as in /proc/self/environ.
//
// The stream without its padding is the stripped stream. Each NUL that is taken out belongs
// to the character after it. The zero Padding is ready for use.
type Padding struct {
	pads      []pad
	removed   int    // bytes taken out so far
	length    int    // of the stripped stream so far
	nextPad   int    // where a NUL would continue the UTF-16 text, or 0
	undecided []byte // the end of the last piece
}

// A pad is one NUL that was taken out.
type pad struct {
	at      int    // of the character after it, in the stripped stream
	earlier int    // bytes taken out before it
	written string // the NUL, or its escape
}

// Append adds the next piece of the stream to text, without its padding.
func (p *Padding) Append(text, piece []byte, final bool) []byte {
	start := len(text)
	text = append(text, p.undecided...)
	text = append(text, piece...)
	stripped := p.Strip(text[start:], final)
	return text[:start+len(stripped)]
}

// Strip removes the padding from piece, in place. Unless the piece is final, a few bytes at
// its end may be left for the next call of [Padding.Append].
func (p *Padding) Strip(piece []byte, final bool) []byte {
	p.undecided = nil
	if !mayHoldNUL(piece, final) {
		p.length += len(piece)
		return piece
	}

	kept := piece[:0]
	for rest := piece; len(rest) > 0; {
		at := p.length + len(kept)
		continues := p.nextPad > 0 && at == p.nextPad
		ahead := probe{text: rest}
		nul, character := ahead.padding(continues)
		if ahead.starved && !final {
			p.undecided = slices.Clone(rest)
			break
		}
		if nul == 0 {
			kept = append(kept, rest[0])
			rest = rest[1:]
			continue
		}
		p.pads = append(p.pads, pad{at: at, earlier: p.removed, written: string(rest[:nul])})
		p.removed += nul
		p.nextPad = at + character
		kept = append(kept, rest[nul:nul+character]...)
		rest = rest[nul+character:]
	}
	p.length += len(kept)
	return kept
}

// mayHoldNUL spares most text a look at each byte.
func mayHoldNUL(piece []byte, final bool) bool {
	if bytes.IndexByte(piece, 0) >= 0 {
		return true
	}
	if bytes.IndexByte(piece, '\\') < 0 {
		return false
	}
	if bytes.Contains(piece, []byte(`\u0000`)) || bytes.Contains(piece, []byte(`\x00`)) {
		return true
	}
	tail := piece[max(0, len(piece)-maxNULLength):]
	return !final && bytes.IndexByte(tail, '\\') >= 0
}

// padsBefore counts the pads of the characters before an offset in the stripped stream.
func (p *Padding) padsBefore(offset int) int {
	return sort.Search(len(p.pads), func(i int) bool { return p.pads[i].at >= offset })
}

// Original turns an offset in the stripped stream into one in the stream as it was written.
func (p *Padding) Original(offset int) int {
	next := p.padsBefore(offset)
	if next == len(p.pads) {
		return offset + p.removed
	}
	return offset + p.pads[next].earlier
}

// Stripped is the inverse of [Padding.Original]. An offset within a pad becomes that of its character.
func (p *Padding) Stripped(original int) int {
	next := sort.Search(len(p.pads), func(i int) bool {
		candidate := p.pads[i]
		return candidate.at+candidate.earlier+len(candidate.written) > original
	})
	if next == len(p.pads) {
		return original - p.removed
	}
	return min(original-p.pads[next].earlier, p.pads[next].at)
}

// Restore appends to dst a part of the stripped stream, which starts at offset, with its padding.
func (p *Padding) Restore(dst, part []byte, offset int) []byte {
	copied := 0
	for _, removed := range p.pads[p.padsBefore(offset):] {
		at := removed.at - offset
		if at >= len(part) {
			break
		}
		dst = append(dst, part[copied:at]...)
		dst = append(dst, removed.written...)
		copied = at
	}
	return append(dst, part[copied:]...)
}

// Forget drops what is known of the stripped stream before an offset.
func (p *Padding) Forget(offset int) {
	p.pads = p.pads[p.padsBefore(offset):]
}

// A probe looks ahead in a text that may be incomplete.
type probe struct {
	text    []byte
	starved bool // it has asked for a byte past the end
}

// padding returns the lengths of the padding that starts the text and of the character after
// it, or zeros. It takes three NULs, a character apart, to start UTF-16 text. That text then
// continues for as long as its characters come singly.
func (p *probe) padding(continues bool) (nul, character int) {
	nul = p.nulAt(0)
	if nul == 0 {
		return 0, 0
	}
	character = p.characterAt(nul)
	if character == 0 {
		return 0, 0
	}

	next := nul + character
	if continues {
		if isWordByte(p.byteAt(next)) {
			return 0, 0
		}
		return nul, character
	}
	secondNUL := p.nulAt(next)
	if secondNUL == 0 {
		return 0, 0
	}
	next += secondNUL
	secondCharacter := p.characterAt(next)
	if secondCharacter == 0 || p.nulAt(next+secondCharacter) == 0 {
		return 0, 0
	}
	return nul, character
}

// endOfText is what a probe reads past the end.
const endOfText = -1

func (p *probe) byteAt(i int) int {
	if i >= len(p.text) {
		p.starved = true
		return endOfText
	}
	return int(p.text[i])
}

// nulAt returns the length of the NUL at i, raw or escaped, or 0.
func (p *probe) nulAt(i int) int {
	switch p.byteAt(i) {
	case 0:
		return 1
	case '\\':
		length, undecided := escapeLength(p.text[i:], spellingsOfNUL)
		p.starved = p.starved || undecided
		return length
	}
	return 0
}

// characterAt returns the length of the byte or the escape such as \n at i. For a NUL it returns 0.
func (p *probe) characterAt(i int) int {
	if p.nulAt(i) > 0 || p.byteAt(i) == endOfText {
		return 0
	}
	backslashes := LeadingBackslashes(p.text[i:])
	escaped := p.byteAt(i + backslashes)
	if escaped == 0 || escaped == endOfText {
		return backslashes
	}
	return backslashes + 1
}

func isWordByte(c int) bool {
	switch {
	case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
		return true
	}
	return c == '-' || c == '_'
}
