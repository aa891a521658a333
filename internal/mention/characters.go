package mention

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type character interface{ byte | rune }

// These three are true only of ASCII.
func isDigit[C character](c C) bool   { return '0' <= c && c <= '9' }
func isCapital[C character](c C) bool { return 'A' <= c && c <= 'Z' }
func isLetter[C character](c C) bool  { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// A charset is a set of characters. Its table of ASCII spares most text the test that defines it.
type charset struct {
	ascii [utf8.RuneSelf]bool
	test  func(rune) bool
}

func charsetOf(test func(rune) bool) *charset {
	s := &charset{test: test}
	for c := range rune(utf8.RuneSelf) {
		s.ascii[c] = test(c)
	}
	return s
}

func (s *charset) has(c rune) bool {
	if c < utf8.RuneSelf {
		return s.ascii[c]
	}
	return s.test(c)
}

// span returns how many bytes at the start of text are characters of the set.
func (s *charset) span(text string) int {
	for i, c := range text {
		if c < utf8.RuneSelf && s.ascii[text[i]] {
			continue
		}
		if c < utf8.RuneSelf || !s.test(c) {
			return i
		}
	}
	return len(text)
}

var (
	asciiLetters = charsetOf(isLetter[rune])
	commonHan    = charsetOf(isCommonHan)

	inNumber = charsetOf(isDigit[rune])
	inScheme = charsetOf(isInScheme)
	inWord   = charsetOf(isInWord)
	inHost   = charsetOf(isInHost)
	inPath   = charsetOf(isInPath)
	inLabel  = charsetOf(isInLabel)
	inURL    = charsetOf(isInURL)
	inValue  = charsetOf(isInValue)
)

func isInScheme(c rune) bool { return isLetter(c) || isDigit(c) || c == '+' }
func isInWord(c rune) bool   { return isLetter(c) || isDigit(c) || c == '_' }
func isInHost(c rune) bool   { return isInWord(c) || c == '.' || c == '-' }
func isInPath(c rune) bool   { return isInValue(c) || isHanOrKana(c) }

func isInLabel(c rune) bool {
	return isLetter(c) || c >= utf8.RuneSelf && isLatinOrCyrillic(c)
}

func isLatinOrCyrillic(c rune) bool { return unicode.In(c, unicode.Latin, unicode.Cyrillic) }

func isInURL(c rune) bool {
	switch c {
	case ' ', '\t', '\n', '\f', '\r', '<', '>', '"', ']', '|', '`':
		return false
	}
	return c < utf8.RuneSelf || !separatesValues(c)
}

func isInValue(c rune) bool {
	switch c {
	case '(', ')', '[', '{', '}', ',', ';', '!', '?', '*':
		return false
	case '’': // which is also an apostrophe
		return true
	}
	return !isCommonHan(c) && isInURL(c) && !isHanOrKana(c)
}

// separatesValues reports whether a character outside ASCII is a space, a symbol or punctuation.
func separatesValues(c rune) bool {
	isGeneralPunctuation := 0x2010 <= c && c <= 0x2027
	isCJKPunctuation := 0x3000 <= c && c <= 0x303F
	isFullwidthPunctuation := 0xFF00 <= c && c <= 0xFF20
	return isGeneralPunctuation || isCJKPunctuation || isFullwidthPunctuation || c == '«' || c == '»' || unicode.In(c, unicode.Z, unicode.So)
}

// isCommonHan spares most Chinese the tables of Unicode.
func isCommonHan(c rune) bool { return 0x4E00 <= c && c <= 0x9FFF }

func isHan(c rune) bool { return isCommonHan(c) || c >= utf8.RuneSelf && unicode.Is(unicode.Han, c) }

func isHanOrKana(c rune) bool {
	return c >= utf8.RuneSelf && (isHan(c) || c == 'ー' || unicode.In(c, unicode.Hiragana, unicode.Katakana))
}

func isHangul(c rune) bool { return c >= utf8.RuneSelf && unicode.Is(unicode.Hangul, c) }

// IsASCII reports whether every character of text is ASCII.
func IsASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// lowerASCII returns text with A to Z in lower case. Every character stays at its offset.
func lowerASCII(text string) string {
	var lower strings.Builder
	done := 0 // bytes of text
	for i := range len(text) {
		if !isCapital(text[i]) {
			continue
		}
		if done == 0 {
			lower.Grow(len(text))
		}
		lower.WriteString(text[done:i])
		lower.WriteByte(text[i] - 'A' + 'a')
		done = i + 1
	}
	if done == 0 {
		return text
	}
	lower.WriteString(text[done:])
	return lower.String()
}
