package markdown

import (
	"strings"
	"unicode/utf8"
)

const (
	digits = "0123456789"
	blanks = " \t"
	www    = "www."
)

// firstCJK is the first character of the blocks for Chinese, Japanese and Korean.
const firstCJK = '\u2E80'

// The filter reads bytes, and tells scripts apart by the first byte of their UTF-8.
const (
	leadAccentedLatin = 0xC3 // U+00C0 on: the alphabets of Europe and the Middle East
	leadThreeBytes    = 0xE0 // U+0800 on: among much else, spaces and punctuation
	leadCJK           = 0xE3 // U+3000 on: CJK punctuation and kana, and all that follows
	leadHan           = 0xE4 // U+4000 on: Han and Hangul
	leadCompatibility = 0xEF // U+F000 on: full-width forms, and the byte order mark
)

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func isSpace(c byte) bool    { return c == ' ' || c == '\t' || c == '\n' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLetter(c byte) bool   { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isAlnum(c byte) bool    { return isLetter(c) || isDigit(c) }
func isNonASCII(c byte) bool { return c >= utf8.RuneSelf }

func isContinuationByte(c byte) bool { return !utf8.RuneStart(c) }

// isVisibleASCII reports whether c is ASCII, and neither a space nor a control character.
func isVisibleASCII(c byte) bool { return '!' <= c && c <= '~' }

// isPunct reports whether c is one of the characters that a backslash can escape.
func isPunct(c byte) bool { return isVisibleASCII(c) && !isAlnum(c) }

// isWordByte takes any byte of a character beyond ASCII as a letter.
func isWordByte(c byte) bool { return isAlnum(c) || isNonASCII(c) }

// isLocalPartByte reports whether c can stand before the @ of an email address.
func isLocalPartByte(c byte) bool { return isAlnum(c) || oneOf(c, ".!#$%&'*+/=?^_`{|}~-") }

// startsLetter reports whether c starts a letter, or another character that is never markup.
func startsLetter(c byte) bool {
	isAlphabetic := leadAccentedLatin <= c && c < leadThreeBytes
	return isLetter(c) || isAlphabetic || c >= leadCJK
}

func startsHanOrHangul(c byte) bool { return leadHan <= c && c < leadCompatibility }

func isCJK(r rune) bool { return r >= firstCJK }

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
