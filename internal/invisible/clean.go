package invisible

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = 0xFEFF

// A Cleaner removes each blank that writing has no use for where it stands; see [Context.Needs].
// It replaces NUL, ESC and invalid UTF-8 with U+FFFD, and a lone CR with LF.
type Cleaner struct {
	context Context // of the output
}

// Clean cleans a whole text.
func Clean(text string) []byte {
	cleaned, _ := new(Cleaner).Clean(make([]byte, 0, len(text)), text, true)
	return cleaned
}

// CleanString is Clean, and makes no copy of a text that is clean.
func CleanString(text string) string {
	for rest := text[plainLength(text):]; rest != ""; rest = rest[plainLength(rest):] {
		r, size := utf8.DecodeRuneInString(rest)
		if r < ' ' || r == utf8.RuneError || Blank(r) {
			return string(Clean(text))
		}
		rest = rest[size:]
	}
	return text
}

// Clean appends to dst what it can decide of src, and returns the rest of src.
func (c *Cleaner) Clean(dst []byte, src string, final bool) (cleaned []byte, rest string) {
	for src != "" {
		plain := plainLength(src)
		if plain > 0 {
			dst = append(dst, src[:plain]...)
			last, _ := utf8.DecodeLastRuneInString(src[:plain])
			c.context = Context{base: last}
			src = src[plain:]
			continue
		}

		r, size, undecided := nextCharacter(src)
		isBlank := Blank(r)
		awaitsNext := isBlank && !utf8.FullRuneInString(src[size:])
		if (undecided || awaitsNext) && !final {
			break
		}
		if !isBlank || c.context.Needs(r, firstRune(src[size:])) {
			dst = appendCleaned(dst, r, src, size)
			c.context = c.context.After(r)
		}
		src = src[size:]
	}
	return dst, src
}

// plainLength counts the bytes of ASCII and of Han at the start of text that stay as they are.
func plainLength(text string) int {
	i := 0
	for i < len(text) {
		switch c := text[i]; {
		case c > ESC && c < utf8.RuneSelf, c == '\n', c == '\t':
			i++
			i += printableLength(text[i:])
		case startsWithHan(text[i:]):
			i += len("茶")
		default:
			return i
		}
	}
	return i
}

// printableLength passes over ASCII from the space on, a word at a time. It leaves the end of
// text, if that is less than a word.
func printableLength(text string) int {
	i := 0
	for ; i+WordBytes <= len(text); i += WordBytes {
		word := binary.LittleEndian.Uint64([]byte(text[i : i+WordBytes]))
		belowSpace := word - ' '*eachByte // such a byte borrows, which sets its high bit
		if others := (word | belowSpace) & highBits; others != 0 {
			return i + bits.TrailingZeros64(others)/bitsPerByte
		}
	}
	return i
}

// startsWithHan reports whether text starts with a character from U+4000 to U+9FFF.
func startsWithHan(text string) bool {
	const firstLead, lastLead = 0xE4, 0xE9
	if len(text) < len("茶") || text[0] < firstLead || text[0] > lastLead {
		return false
	}
	return !utf8.RuneStart(text[1]) && !utf8.RuneStart(text[2])
}

// nextCharacter decodes the start of text. The size of a flag includes its tags. If more text
// could change how the character is cleaned, undecided is true.
func nextCharacter(text string) (r rune, size int, undecided bool) {
	r, size = utf8.DecodeRuneInString(text)
	if r != blackFlag {
		return r, size, text == "\r" || !utf8.FullRuneInString(text)
	}
	for _, flag := range flags {
		if strings.HasPrefix(text, flag) {
			return r, len(flag), false
		}
		if strings.HasPrefix(flag, text) {
			return r, size, true
		}
	}
	return r, size, false
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// appendCleaned appends r, which is the first size bytes of text, or what replaces it.
func appendCleaned(dst []byte, r rune, text string, size int) []byte {
	switch {
	case r == 0, r == ESC, r == utf8.RuneError:
		return utf8.AppendRune(dst, utf8.RuneError)
	case r == '\r' && !strings.HasPrefix(text, "\r\n"):
		return append(dst, '\n')
	}
	return append(dst, text[:size]...)
}
