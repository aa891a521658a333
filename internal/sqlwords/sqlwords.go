// Package sqlwords finds the names of tables and columns in prose, such as a comment in a
// database's catalogue.
package sqlwords

import (
	"slices"
	"strings"
)

// A Set is some names. Letter case does not count.
type Set struct {
	words   map[string]bool
	phrases []string // the names that are not one word
}

// NewSet returns the set of the names.
func NewSet(names ...string) Set {
	s := Set{words: map[string]bool{}}
	for _, name := range names {
		name = strings.ToLower(name)
		if strings.ContainsFunc(name, endsWord) {
			s.phrases = append(s.phrases, name)
		} else {
			s.words[name] = true
		}
	}
	return s
}

// In reports whether a text has one of the names. A name that is one word must stand as a word.
func (s Set) In(text string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if s.words[word] {
			return true
		}
	}
	isInText := func(phrase string) bool { return strings.Contains(text, phrase) }
	return slices.ContainsFunc(s.phrases, isInText)
}

// endsWord takes only ASCII for part of a word, since some scripts put no space around a name.
func endsWord(r rune) bool {
	isLetter := 'a' <= r && r <= 'z'
	isDigit := '0' <= r && r <= '9'
	return !isLetter && !isDigit && r != '_'
}
