package invisible

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = 0xFEFF

// MaxBlankRun is the most characters in a row that take no room, and that any writing needs.
// Arabic breaks a ligature with a joiner, a non-joiner and a joiner.
const MaxBlankRun = 3

// A Cleaner removes what Hides reports, byte order marks, and what can spell out bytes: all but
// the first of a run of variation selectors, and a run of blanks beyond MaxBlankRun. It replaces
// NUL, ESC and invalid UTF-8 with U+FFFD, and a lone CR with LF.
type Cleaner struct {
	afterSelector bool
	blanks        int // at the end of the output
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
			src = src[plain:]
			*c = Cleaner{}
			continue
		}

		r, size, undecided := nextCharacter(src)
		if undecided && !final {
			break
		}
		if !c.removes(r) {
			dst = appendCleaned(dst, r, src, size)
			c.note(r)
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
		case c < utf8.RuneSelf && startsWithEightPrintable(text[i:]):
			i += 8
		case c > ESC && c < utf8.RuneSelf, c == '\n', c == '\t':
			i++
		case startsWithHan(text[i:]):
			i += len("茶")
		default:
			return i
		}
	}
	return i
}

// startsWithEightPrintable reports whether text starts with eight bytes of ASCII, none of which
// comes before the space.
func startsWithEightPrintable(text string) bool {
	const eachByte = 0x0101010101010101
	if len(text) < 8 {
		return false
	}
	word := binary.LittleEndian.Uint64([]byte(text[:8]))
	belowSpace := word - ' '*eachByte // such a byte borrows, which sets its high bit
	return (word|belowSpace)&(utf8.RuneSelf*eachByte) == 0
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

func (c *Cleaner) removes(r rune) bool {
	repeatsSelector := c.afterSelector && isSelector(r)
	return Hides(r) || r == byteOrderMark || repeatsSelector || c.blanks >= MaxBlankRun && Blank(r)
}

// note records a character that was kept.
func (c *Cleaner) note(r rune) {
	c.afterSelector = isSelector(r)
	if Blank(r) {
		c.blanks++
	} else {
		c.blanks = 0
	}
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
