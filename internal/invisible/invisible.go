// Package invisible finds the characters that hide text from the people who read it.
//
// invisible.go says which characters those are, needs.go where writing has a use for them, and
// clean.go removes the others from an answer.
// terminal.go knows a terminal's colour codes, and padding.go the NULs of UTF-16; a redactor
// reads through both.
package invisible

import (
	"strings"
	"unicode"
)

// A block is a range of characters.
type block struct{ first, last rune }

func (b block) has(r rune) bool { return b.first <= r && r <= b.last }

var (
	tags                = block{0xE0000, 0xE007F}
	directionEmbeddings = block{0x202A, 0x202E} // and overrides
	directionIsolates   = block{0x2066, 0x2069}
	selectors           = block{0xFE00, 0xFE0F}
	mongolianSelectors  = block{0x180B, 0x180D}
	moreSelectors       = block{0xE0100, 0xE01EF}
)

// Hides reports whether r is a tag character, which shows as nothing, or a control
// that reorders text. The joiners and marks that ordinary writing needs are not.
func Hides(r rune) bool {
	return directionEmbeddings.has(r) || directionIsolates.has(r) || tags.has(r)
}

// isSelector reports whether r is a variation selector.
func isSelector(r rune) bool {
	const lastMongolianSelector = 0x180F
	return selectors.has(r) || moreSelectors.has(r) || mongolianSelectors.has(r) || r == lastMongolianSelector
}

// softHyphen is the lowest character that takes no room.
const softHyphen = 0xAD

// blocksWithoutBlanks spares most text the tables of Unicode.
var blocksWithoutBlanks = [...]block{
	{0x4E00, 0x9FFF},   // Han
	{0xAE, 0x34E},      // accented Latin
	{0x2010, 0x2029},   // dashes and quotes
	{0x2070, 0x2FFF},   // currencies, arrows, maths and the lines of boxes
	{0x3000, 0x3163},   // Chinese punctuation, and kana
	{0xFF00, 0xFF9F},   // full-width forms
	{0x1F000, 0x1FFFF}, // emoji
}

// Blank reports whether r takes no room, whether or not writing needs it.
func Blank(r rune) bool {
	if r < softHyphen {
		return false
	}
	for _, visible := range &blocksWithoutBlanks {
		if visible.has(r) {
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
	const maxSelectors = 3 // keyboards do repeat one
	for _, flag := range flags {
		text = strings.ReplaceAll(text, flag, " ")
	}
	selectorsInARow := 0
	for _, r := range text {
		if isSelector(r) {
			selectorsInARow++
		} else {
			selectorsInARow = 0
		}
		if selectorsInARow > maxSelectors || tags.has(r) {
			return true
		}
	}
	return false
}

// blackFlag starts each of flags.
const blackFlag = '🏴'

// flags are the only ordinary use of tag characters: England, Scotland and Wales.
var flags = []string{
	"🏴\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",
	"🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
	"🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
}
