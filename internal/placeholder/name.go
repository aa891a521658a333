package placeholder

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words splits an identifier into its words and numbers, in lower case: getAPIKey_2 has get, api, key and 2.
func Words(identifier string) []string {
	var words []string
	for word := range wordsAsWritten(identifier) {
		words = append(words, strings.ToLower(word))
	}
	return words
}

func wordsAsWritten(identifier string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		previous := ' '
		for i, r := range identifier {
			inWord := isLetterOrDigit(r)
			if !isLetterOrDigit(previous) {
				start = i
			} else if !inWord || startsWord(previous, r, identifier[i+utf8.RuneLen(r):]) {
				if !yield(identifier[start:i]) {
					return
				}
				start = i
			}
			previous = r
		}
		if isLetterOrDigit(previous) {
			yield(identifier[start:])
		}
	}
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func startsWord(previous, r rune, rest string) bool {
	if unicode.IsDigit(previous) != unicode.IsDigit(r) {
		return true
	}
	if !unicode.IsUpper(r) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(rest)
	return unicode.IsLower(previous) || unicode.IsLower(next)
}

// sizes are the numbers that stand within names such as Uint8Array and b64decode.
var sizes = []string{"2", "8", "16", "32", "64", "128", "256", "384", "512", "509", "25519"}

// IsName reports whether text is made of words, as an identifier or a path is. It may have
// one number at the end of a word or by itself, besides sizes.
func IsName(text string) bool {
	const longestWord, longestNumber = 19, 4
	if text != "" && len(text) <= longestWord && allWithin(text, 'a', 'z') { // as most are
		return true
	}
	if strings.ContainsFunc(text, isSymbol) || numberSplitsWord(text) {
		return false
	}
	var letters, words, numbers int
	for word := range wordsAsWritten(text) {
		length := utf8.RuneCountInString(word)
		switch {
		case length > longestWord:
			return false
		case isNumber(word) && length > longestNumber && !slices.Contains(sizes, word):
			return false
		case isNumber(word):
			numbers++
		default:
			letters += length
			words++
		}
	}
	// Random letters change case after two or so. Short names such as p.x say too little to tell.
	const minAverageLength, fewWords, maxNumbers = 3, 3, 2
	if words == 0 || numbers > maxNumbers {
		return false
	}
	wordsAreLong := letters >= minAverageLength*words
	isShort := words <= fewWords && numbers == 0
	return wordsAreLong || isShort || words == 1
}

func isSymbol(r rune) bool {
	return !isLetterOrDigit(r) && !strings.ContainsRune(`_-./\`, r)
}

// numberSplitsWord reports whether a small letter follows a number that is no size, as in Tr0ut.
func numberSplitsWord(text string) bool {
	start := 0
	for i, r := range text {
		if unicode.IsDigit(r) {
			continue
		}
		number := text[start:i]
		if number != "" && unicode.IsLower(r) && !slices.Contains(sizes, number) {
			return true
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		start = i + size
	}
	return false
}

func isNumber(word string) bool {
	return word != "" && allWithin(word, '0', '9')
}
