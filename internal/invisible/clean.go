package invisible

import (
	"strings"
	"unicode/utf8"
)

const byteOrderMark = 0xFEFF

// A Cleaner removes what Hides reports, byte order marks, and all but the first of
// a run of variation selectors, which can spell out bytes. It replaces NUL, ESC and
// invalid UTF-8 with U+FFFD, and a lone CR with LF.
type Cleaner struct{ afterSelector bool }

// Clean cleans a whole text.
func Clean(text string) []byte {
	cleaned, _ := new(Cleaner).Clean(make([]byte, 0, len(text)), text, true)
	return cleaned
}

// Clean appends to dst what it can decide of src, and returns the rest of src.
func (c *Cleaner) Clean(dst []byte, src string, final bool) (cleaned []byte, rest string) {
	for src != "" {
		plain := plainLength(src)
		if plain > 0 {
			dst = append(dst, src[:plain]...)
			src = src[plain:]
			c.afterSelector = false
			continue
		}

		r, size, undecided := nextCharacter(src)
		if undecided && !final {
			break
		}
		if !c.removes(r) {
			dst = appendCleaned(dst, r, src, size)
			c.afterSelector = isSelector(r)
		}
		src = src[size:]
	}
	return dst, src
}

// plainLength counts the ASCII at the start of text that stays as it is.
func plainLength(text string) int {
	for i := range len(text) {
		c := text[i]
		isReplaced := c == 0 || c == ESC || c == '\r'
		if c >= utf8.RuneSelf || isReplaced {
			return i
		}
	}
	return len(text)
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
	return Hides(r) || r == byteOrderMark || repeatsSelector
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
