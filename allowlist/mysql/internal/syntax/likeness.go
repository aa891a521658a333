package syntax

import (
	"strings"
	"unicode/utf8"
)

// Beyond ASCII, whether two names are the same depends on the server, and even on how many columns
// a table has. These two functions bound the answer from both sides.

// SurelySame reports whether two names differ in nothing but the case of ASCII letters.
func SurelySame(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) {
		if lowerASCII(a[i]) != lowerASCII(b[i]) {
			return false
		}
	}
	return true
}

// MayBeSame reports whether a server could take two names for one. It may ignore spaces at their
// ends, and take any character beyond ASCII for any other one.
func MayBeSame(a, b string) bool {
	a = strings.TrimSpace(a)
	b = strings.TrimSpace(b)
	for a != "" && b != "" {
		bothASCII := a[0] < utf8.RuneSelf && b[0] < utf8.RuneSelf
		if bothASCII && lowerASCII(a[0]) != lowerASCII(b[0]) {
			return false
		}
		a = withoutFirstRune(a)
		b = withoutFirstRune(b)
	}
	return a == b
}

func withoutFirstRune(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[size:]
}
