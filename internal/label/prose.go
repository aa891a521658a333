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
	if slices.ContainsFunc(words, func(word string) bool {
		return isMixed(word) && isOpaque(word) && !strings.ContainsAny(word, "([{<=%$")
	}) && !isCommon(words[0]) {
		return false
	}
	lower := strings.ToLower(text)
	namesPassword := slices.ContainsFunc(foreignPasswords, func(word string) bool { return strings.Contains(lower, word) })
	common := 0
	for _, word := range words {
		if isCommon(word) && (!smallWords[word] || isUpper(text[0])) {
			common++
		}
	}
	hasNumber := strings.ContainsFunc(text, unicode.IsDigit)
	if common == 1 && hasNumber && !isCommon(words[0]) && !strings.Contains(lower, "char") {
		return false
	}
	return common > 0 || namesPassword || isUnspacedProse(text) || strings.ContainsAny(text, "(=|") || strings.HasSuffix(text, ".") || strings.HasSuffix(text, ":")
}

// isUnspacedProse reports whether text starts in a script that has no spaces between its words.
func isUnspacedProse(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	if !unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) {
		rest := strings.TrimLeft(text, "0123456789-~")
		return rest != text && len(text)-len(rest) < minHinted && rest != "" && isUnspacedProse(rest)
	}
	runs := strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
	return !slices.ContainsFunc(runs, func(run string) bool {
		return len(run) >= minIssued && isMixed(run) && (isOpaque(run) || isDigit(run[len(run)-1]))
	})
}
