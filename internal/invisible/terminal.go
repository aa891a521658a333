package invisible

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

// ESC starts a terminal's escape sequence.
const ESC = 0x1B

const (
	maxBackslashes = 4  // of an escape in a string that is quoted three times over
	maxParameters  = 40 // two colours in RGB fit
)

// spellingsOfESC follow a backslash in JSON and in source code.
var spellingsOfESC = []string{"u001b", "u001B", "x1b", "x1B", "033", "e"}

// ColourCode returns the length of the terminal escape that starts text, or 0. It knows
// those that style text: ESC[…m, ESC[K and ESC(B, also with ESC spelt as in a string literal.
// If text ends too soon to tell, undecided is true.
func ColourCode(text []byte) (length int, undecided bool) {
	opening, undecided := introducer(text)
	if opening == 0 {
		return 0, undecided
	}
	if opening == len(text) {
		return 0, true
	}

	var finalBytes string
	switch text[opening] {
	case '[':
		finalBytes = "mK"
	case '(':
		finalBytes = "B"
	default:
		return 0, false
	}
	parameters := opening + 1
	for i, c := range text[parameters:] {
		if strings.IndexByte(finalBytes, c) >= 0 {
			return parameters + i + 1, false
		}
		if !isParameterByte(c) || i == maxParameters {
			return 0, false
		}
	}
	return 0, true
}

func isParameterByte(c byte) bool {
	isDigit := '0' <= c && c <= '9'
	return isDigit || c == ';' || c == ':'
}

// introducer returns the length of the ESC that starts text, however it is spelt.
func introducer(text []byte) (length int, undecided bool) {
	if text[0] == ESC {
		return 1, false
	}
	return escapeLength(text, spellingsOfESC)
}

// escapeLength returns the length of the backslashes and the one of spellings that start text, or 0.
func escapeLength(text []byte, spellings []string) (length int, undecided bool) {
	backslashes := LeadingBackslashes(text)
	if backslashes == 0 {
		return 0, false
	}
	length, undecided = PrefixLength(text[backslashes:], spellings)
	if length == 0 {
		return 0, undecided
	}
	return backslashes + length, false
}

// PrefixLength returns the length of the one of prefixes that starts text, or 0. If text ends
// too soon to tell, undecided is true. None of prefixes may start another.
func PrefixLength(text []byte, prefixes []string) (length int, undecided bool) {
	for _, prefix := range prefixes {
		n := min(len(text), len(prefix))
		if string(text[:n]) != prefix[:n] {
			continue
		}
		if n == len(prefix) {
			return n, false
		}
		undecided = true
	}
	return 0, undecided
}

// LeadingBackslashes counts the backslashes that start text, as far as one escape can have them.
func LeadingBackslashes(text []byte) int {
	n := 0
	for n < len(text) && n < maxBackslashes && text[n] == '\\' {
		n++
	}
	return n
}

// MayStartHidden reports whether c can be the first byte of a blank or of a colour code.
func MayStartHidden(c byte) bool { return c >= utf8.RuneSelf || c == ESC || c == '\\' }

// visibleBytes start no blank, whatever follows them.
var visibleBytes = []block{
	{0x00, 0x7F}, // ASCII
	{0xC3, 0xCC}, // the first bytes of accented Latin
	{0xCE, 0xD7}, // those of the scripts from Greek to Hebrew
	{0xE4, 0xED}, // those of most Han, and of Hangul
}

// StartsVisible reports whether a character that starts with c is surely seen.
func StartsVisible(c byte) bool {
	if !utf8.RuneStart(c) || c == ESC || c == '\\' {
		return false
	}
	return slices.ContainsFunc(visibleBytes, func(b block) bool { return b.has(rune(c)) })
}

// WordBytes is how many bytes [IsPlainWord] reads.
const WordBytes = 8

// These are for testing all the bytes of a word at once.
const (
	bitsPerByte = 8
	eachByte    = 0x0101010101010101
	highBits    = 0x80 * eachByte
)

// IsPlainWord reports whether [MayStartHidden] holds of none of the first bytes of text. It tests them all at once.
func IsPlainWord(text []byte) bool {
	word := binary.LittleEndian.Uint64(text)
	// Among ASCII, only a zero byte gets its high bit when 1 is taken from each.
	escapes := (word ^ ESC*eachByte) - eachByte
	backslashes := (word ^ '\\'*eachByte) - eachByte
	return (word|escapes|backslashes)&highBits == 0
}

// ShownText returns text without its blanks and colour codes.
func ShownText(text []byte) string {
	if !slices.ContainsFunc(text, MayStartHidden) {
		return string(text)
	}
	shown, _ := Shown(text)
	return string(shown)
}

// Shown returns text without its blanks and colour codes, and where in text each byte of that lies.
func Shown(text []byte) (shown []byte, offsets []int) {
	shown = make([]byte, 0, len(text))
	offsets = make([]int, 0, len(text))
	for i := 0; i < len(text); {
		code, _ := ColourCode(text[i:])
		if code > 0 {
			i += code
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if !Blank(r) {
			shown = append(shown, text[i:i+size]...)
			for n := range size {
				offsets = append(offsets, i+n)
			}
		}
		i += size
	}
	return shown, offsets
}
