package label

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// commonWords are keywords, types and states, and the words that hold a sentence together.
var commonWords = setOf(`true false null nil none undefined void yes no on off empty unset unknown auto default always never optional required
	str string text bool boolean int integer number object any bytes byte char varchar list dict map function func lambda async await yield new typeof self this
	hidden masked encrypted hashed enabled disabled missing invalid incorrect wrong expired changed unchanged updated reset forgot forgotten weak
	include omit same-origin basic bearer digest oauth oauth2 n/a tbd input data config options args params result response request context
	is are was were be been must should can cannot could may will would do does not if when then than that these it its or your you please enter use used using see only least characters provided given
	password passwords passphrase token tokens key keys secret secrets user username login`)

// smallWords also stand in passphrases.
var smallWords = setOf(`the a an has have had to of for in at by with from as and my our their`)

func isCommon(word string) bool {
	word = strings.ToLower(strings.Trim(word, ".,:;!?()*`'\""))
	return commonWords[word] || smallWords[word]
}

// isProse reports whether words with spaces between them are a sentence or a caption.
func isProse(text string) bool {
	words := strings.Fields(text)
	if slices.ContainsFunc(words, isPasswordLike) && !isCommon(words[0]) {
		return false
	}
	lower := strings.ToLower(text)
	common := countCommon(words, isUpper(text[0]))
	isLengthRule := strings.Contains(lower, "char") // as in "8 chars minimum"
	if common == 1 && !isLengthRule {
		isNumberedPassphrase := hasDigit(text) && !isCommon(words[0])
		if isNumberedPassphrase {
			return false
		}
	}
	if common > 0 || hasForeignPassword(lower) || isUnspacedProse(text) {
		return true
	}
	endsAsSentence := strings.HasSuffix(text, ".") || strings.HasSuffix(text, ":")
	return endsAsSentence || strings.ContainsAny(text, "(=|")
}

// isPasswordLike reports whether one word reads as neither prose nor code.
func isPasswordLike(word string) bool {
	return isMixed(word) && isOpaque(word) && !strings.ContainsAny(word, "([{<=%$")
}

// countCommon counts the common words. Small ones count only in a text that starts as a sentence does.
func countCommon(words []string, isCapitalised bool) int {
	count := 0
	for _, word := range words {
		if isCommon(word) && (isCapitalised || !smallWords[word]) {
			count++
		}
	}
	return count
}

func hasForeignPassword(lower string) bool {
	return slices.ContainsFunc(foreignPasswords, func(word string) bool { return strings.Contains(lower, word) })
}

// isUnspacedProse reports whether text starts in a script that has no spaces between its words.
func isUnspacedProse(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	if unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) {
		runsOfASCII := strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
		return !slices.ContainsFunc(runsOfASCII, isPasswordWithinProse)
	}
	// A short number or a range may come first, as in 8-16位.
	rest := strings.TrimLeft(text, "0123456789-~")
	numberLength := len(text) - len(rest)
	isShortNumber := 0 < numberLength && numberLength < minHinted
	return isShortNumber && rest != "" && isUnspacedProse(rest)
}

func isPasswordWithinProse(run string) bool {
	if len(run) < minToken || !isMixed(run) {
		return false
	}
	return isOpaque(run) || isDigit(run[len(run)-1])
}
