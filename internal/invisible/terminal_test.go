package invisible_test

import (
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

func TestColourCode(t *testing.T) {
	for _, c := range []struct {
		name, text string
		length     int
		undecided  bool
	}{
		{"a colour", "\x1b[01;31ma", 8, false},
		{"erase the line", "\x1b[Ka", 3, false},
		{"in JSON", `\u001b[0ma`, 9, false},
		{"in JSON twice", `\\u001b[0ma`, 10, false},
		{"cut in its parameters", "\x1b[01;", 0, true},
		{"cut in its escape", `\u00`, 0, true},
		{"another escape", `\n[0m`, 0, false},
		{"a movement", "\x1b[2Aa", 0, false},
	} {
		length, undecided := invisible.ColourCode([]byte(c.text))
		assert.Equal(t, c.length, length, c.name)
		assert.Equal(t, c.undecided, undecided, c.name)
	}
}

func TestNoShortcutPassesOverABlank(t *testing.T) {
	for _, r := range "a茶я" {
		assert.True(t, invisible.StartsVisible(string(r)[0]), "%U", r)
	}
	for r := range rune(unicode.MaxRune + 1) {
		if invisible.Blank(r) || unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point) {
			assert.True(t, invisible.Blank(r), "%U", r)
			assert.False(t, invisible.StartsVisible(string(r)[0]), "%U", r)
		}
	}
}

func TestAWordIsPlainIfEachByteIs(t *testing.T) {
	for c := range 256 {
		for place := range invisible.WordBytes {
			word := []byte("\x00\x1a\x1c[]a\x7f ")
			word[place] = byte(c)
			assert.Equal(t, !invisible.MayStartHidden(byte(c)), invisible.IsPlainWord(word), "%q", word)
		}
	}
}
