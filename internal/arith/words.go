package arith

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

// isOfWord reports whether c can be part of a number or a name.
func isOfWord(c rune) bool {
	return isDigit(c) || c == '_' || c == '.' || unicode.IsLetter(c) || unicode.IsMark(c)
}

// words returns the numbers and names of a formula, each after the offset at which it starts.
func words(source string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for i, c := range source {
			if isOfWord(c) {
				continue
			}
			if start < i && !yield(start, source[start:i]) {
				return
			}
			_, size := utf8.DecodeRuneInString(source[i:])
			start = i + size
		}
		if start < len(source) {
			yield(start, source[start:])
		}
	}
}
