package invisible

import (
	"slices"
	"unicode"
)

// maxBlankRun is the most characters in a row that take no room, and that any writing needs.
// Arabic breaks a ligature with a joiner, a non-joiner and a joiner.
const maxBlankRun = 3

const (
	graphemeJoiner   = '\u034F'
	arabicLetterMark = '\u061C'
	zeroWidthSpace   = '\u200B'
	nonJoiner        = '\u200C'
	joiner           = '\u200D'
	leftToRightMark  = '\u200E'
	rightToLeftMark  = '\u200F'
	wordJoiner       = '\u2060'
	keycap           = '\u20E3'
)

// A Context is what a text ends in, as far as that decides which blank may follow. The zero
// value is the start of a text.
type Context struct {
	base          rune // the last character that takes room
	blanks        int  // since then
	afterSelector bool
}

// After returns the context once r has been added to the text.
func (c Context) After(r rune) Context {
	if !Blank(r) {
		return Context{base: r}
	}
	return Context{base: c.base, blanks: c.blanks + 1, afterSelector: isSelector(r)}
}

// Needs reports whether some writing has a use for the blank r here, before next. Any other
// could only spell out data.
func (c Context) Needs(r, next rune) bool {
	switch {
	case Hides(r), r == byteOrderMark, c.blanks >= maxBlankRun:
		return false
	case isSelector(r):
		return c.blanks == 0 && takesSelector(c.base, next)
	case unicode.Is(unicode.Prepended_Concatenation_Mark, r): // which shows, around the digits after it
		return true
	case isComplex(c.base), isComplex(next) && !Blank(next):
		return servesComplexScripts(r)
	case r == joiner:
		isFirst := c.blanks == 0 || c.blanks == 1 && c.afterSelector
		return isFirst && isPictograph(c.base) && isPictograph(next)
	case c.blanks > 0:
		return false
	case r == zeroWidthSpace: // with which writers make emphasis work there
		return isWidePunctuation(c.base) || isWidePunctuation(next)
	case r == softHyphen:
		return unicode.IsLetter(c.base) && unicode.IsLetter(next)
	case isDirectionMark(r):
		return !c.WithinWord(next) && !Blank(next)
	default:
		return false
	}
}

// EndsInBlank reports whether the last character takes no room.
func (c Context) EndsInBlank() bool { return c.blanks > 0 }

// WithinWord reports whether the last character that takes room, and next, are letters or digits.
func (c Context) WithinWord(next rune) bool {
	return unicode.In(c.base, unicode.L, unicode.N) && unicode.In(next, unicode.L, unicode.N)
}

// complexScripts join their letters, run from right to left, or put no space between words.
var complexScripts = []block{
	{0x0590, 0x109F},   // Hebrew, Arabic, Syriac, the scripts of India, Thai, Lao, Tibetan and Myanmar
	{0x1100, 0x11FF},   // the parts of Hangul's syllables
	{0x1700, 0x1C7F},   // Khmer, Mongolian, and more of South and Southeast Asia
	{0x1CD0, 0x1CFF},   // Vedic signs
	{0x2D30, 0x2D7F},   // Tifinagh
	{0xA800, 0xAAFF},   // Javanese, Cham and their neighbours
	{0xABC0, 0xABFF},   // Meetei Mayek
	{0xFB1D, 0xFDFF},   // presentation forms of Hebrew and Arabic
	{0xFE70, 0xFEFC},   // more of those
	{0x10800, 0x11FFF}, // historic and minority scripts of both kinds
	{0x13000, 0x1345F}, // hieroglyphs
	{0x1BC00, 0x1BCAF}, // Duployan
	{0x1E900, 0x1E95F}, // Adlam
}

func isComplex(r rune) bool {
	return slices.ContainsFunc(complexScripts, func(b block) bool { return b.has(r) })
}

func servesComplexScripts(blank rune) bool {
	switch blank {
	case zeroWidthSpace, nonJoiner, joiner, wordJoiner, graphemeJoiner, softHyphen:
		return true
	default:
		return isDirectionMark(blank) || isComplex(blank)
	}
}

func isDirectionMark(r rune) bool {
	return r == leftToRightMark || r == rightToLeftMark || r == arabicLetterMark
}

var (
	arrowsAndSymbols = block{0x2190, 0x2BFF}
	emoji            = block{0x1F000, 0x1FAFF}
	cjkAndFullWidth  = block{0x3000, 0xFF65}
)

func isPictograph(r rune) bool { return arrowsAndSymbols.has(r) || emoji.has(r) }

func isWidePunctuation(r rune) bool { return cjkAndFullWidth.has(r) && unicode.IsPunct(r) }

// takesSelector reports whether a character may have variants, as emoji, signs and Han do.
func takesSelector(base, next rune) bool {
	if base <= unicode.MaxASCII {
		return next == keycap
	}
	return !unicode.In(base, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Z)
}
