package placeholder

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words splits an identifier into its words and numbers, in lower case: getAPIKey_2 has get, api, key and 2.
func Words(identifier string) []string {
	var words []string
	runes := []rune(identifier)
	start := 0
	for i := 0; i <= len(runes); i++ {
		inWord := i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
		if i > start && (!inWord || startsWord(runes, i)) {
			words = append(words, strings.ToLower(string(runes[start:i])))
			start = i
		}
		if !inWord {
			start = i + 1
		}
	}
	return words
}

func startsWord(runes []rune, i int) bool {
	previous, r := runes[i-1], runes[i]
	if unicode.IsDigit(previous) != unicode.IsDigit(r) {
		return true
	}
	beforeLower := i+1 < len(runes) && unicode.IsLower(runes[i+1])
	return unicode.IsUpper(r) && (unicode.IsLower(previous) || beforeLower)
}

// sizes are the numbers that stand within names such as Uint8Array and b64decode.
var sizes = []string{"2", "8", "16", "32", "64", "128", "256", "384", "512", "509", "25519"}

// IsName reports whether text is made of words, as an identifier or a path is. It may have
// one number at the end of a word or by itself, besides sizes.
func IsName(text string) bool {
	const longestWord, longestNumber = 19, 4
	if strings.ContainsFunc(text, isSymbol) || numberSplitsWord(text) {
		return false
	}
	var letters, words, numbers int
	for _, word := range Words(text) {
		length := len([]rune(word))
		switch {
		case length > longestWord, isNumber(word) && length > longestNumber && !slices.Contains(sizes, word):
			return false
		case isNumber(word):
			numbers++
		default:
			letters += length
			words++
		}
	}
	// Random letters change case after two or so. Short names such as p.x say too little to tell.
	wordsAreLong := letters >= 3*words || words <= 3 && numbers == 0
	return words > 0 && numbers <= 2 && (wordsAreLong || words == 1)
}

func isSymbol(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`_-./\`, r)
}

// numberSplitsWord reports whether a small letter follows a number that is no size, as in Tr0ut.
func numberSplitsWord(text string) bool {
	start := 0
	for i, r := range text {
		if unicode.IsDigit(r) {
			continue
		}
		if number := text[start:i]; number != "" && unicode.IsLower(r) && !slices.Contains(sizes, number) {
			return true
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		start = i + size
	}
	return false
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }
