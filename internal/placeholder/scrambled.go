package placeholder

import (
	"slices"
	"strings"
	"unicode"
)

// IsScrambled reports whether text looks like a generator's password. One in a few of those
// starts as code does, or holds what could be a template's gap, so this overrules both.
func IsScrambled(text string) bool {
	const minLength, minOddities = 8, 3
	if len(text) < minLength || strings.Contains(text, " ") || text == strings.ToLower(text) || text == strings.ToUpper(text) {
		return false
	}
	var readable, oddities int
	for part := range strings.FieldsFuncSeq(text, separatesParts) {
		words := Words(part)
		for _, word := range words {
			switch {
			case isReadable(word), len(word) > 1 && slices.Contains(sizes, word):
				readable += len(word)
			case len(words) > 1:
				oddities++
			}
		}
	}
	signs := map[rune]bool{}
	for _, r := range text {
		if r <= unicode.MaxASCII && isSymbol(r) {
			signs[r] = true
		}
	}
	return 2*readable < len(text) && oddities > 0 && oddities+len(signs)/2 >= minOddities
}

// isReadable reports whether a word in lower case has three letters, a vowel, and no pile of consonants.
func isReadable(word string) bool {
	const maxConsonants = 3
	if len(word) < 3 || !strings.ContainsAny(word, "aeiouy") {
		return false
	}
	for consonants := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune("aeiouy", r) }) {
		if len(consonants) > maxConsonants {
			return false
		}
	}
	return true
}
