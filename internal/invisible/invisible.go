// Package invisible finds the characters that hide text from the people who read it.
package invisible

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hides reports whether r is a tag character, which shows as nothing, or a control
// that reorders text. The joiners and marks that ordinary writing needs are not.
func Hides(r rune) bool {
	return r >= 0x202A && (r <= 0x202E || 0x2066 <= r && r <= 0x2069 || 0xE0000 <= r && r <= 0xE007F)
}

// withoutBlanks spares most text the tables: Han, accented Latin, dashes and quotes, Chinese
// punctuation with kana, and full-width forms.
var withoutBlanks = [...][2]rune{{0x4E00, 0x9FFF}, {0xAE, 0x34E}, {0x2010, 0x2029}, {0x3000, 0x3163}, {0xFF00, 0xFF9F}}

// Blank reports whether r takes no room, whether or not writing needs it.
func Blank(r rune) bool {
	const softHyphen = 0xAD
	if r < softHyphen {
		return false
	}
	for _, block := range withoutBlanks {
		if block[0] <= r && r <= block[1] {
			return false
		}
	}
	return Hides(r) || isSelector(r) || unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point)
}

// WithoutBlanks removes what Blank reports.
func WithoutBlanks(text string) string {
	return strings.Map(func(r rune) rune {
		if Blank(r) {
			return -1
		}
		return r
	}, text)
}

// Spells reports whether text has characters that show as nothing and can spell out a
// message: tags outside a flag, or a run of variation selectors.
func Spells(text string) bool {
	for _, flag := range flags {
		text = strings.ReplaceAll(text, flag, " ")
	}
	selectors := 0
	return strings.ContainsFunc(text, func(r rune) bool {
		if selectors++; !isSelector(r) {
			selectors = 0
		}
		return selectors > 3 || r >= 0xE0000 && Hides(r) // keyboards do double a selector
	})
}

func isSelector(r rune) bool { return 0xFE00 <= r && r <= 0xFE0F || 0xE0100 <= r && r <= 0xE01EF }

// flags are the only ordinary use of tag characters: England, Scotland and Wales.
var flags = []string{
	"🏴\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",
	"🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
	"🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
}

// A Cleaner removes what Hides reports, byte order marks, and all but the first of
// a run of variation selectors, which can spell out bytes. It replaces NUL, ESC and
// invalid UTF-8 with U+FFFD, and a lone CR with LF.
type Cleaner struct{ afterSelector bool }

// Clean appends to dst what it can decide of src, and returns the rest of src.
func (c *Cleaner) Clean(dst []byte, src string, final bool) (cleaned []byte, rest string) {
	for src != "" {
		n := 0
		for n < len(src) && src[n] < utf8.RuneSelf && src[n] != 0 && src[n] != 0x1B && src[n] != '\r' {
			n++
		}
		if n > 0 {
			dst, src, c.afterSelector = append(dst, src[:n]...), src[n:], false
			continue
		}
		r, n := utf8.DecodeRuneInString(src)
		if !final && (src == "\r" || !utf8.FullRuneInString(src)) {
			break
		}
		for i := 0; r == '🏴' && i < len(flags); i++ {
			if strings.HasPrefix(src, flags[i]) {
				n = len(flags[i])
			} else if !final && strings.HasPrefix(flags[i], src) {
				return dst, src
			}
		}
		switch {
		case Hides(r), r == 0xFEFF, c.afterSelector && isSelector(r):
			src = src[n:]
			continue
		case r == 0, r == 0x1B, r == utf8.RuneError:
			dst = utf8.AppendRune(dst, utf8.RuneError)
		case r == '\r' && !strings.HasPrefix(src, "\r\n"):
			dst = append(dst, '\n')
		default:
			dst = append(dst, src[:n]...)
		}
		src, c.afterSelector = src[n:], isSelector(r)
	}
	return dst, src
}

// Clean cleans a whole text.
func Clean(text string) []byte {
	cleaned, _ := new(Cleaner).Clean(make([]byte, 0, len(text)), text, true)
	return cleaned
}
