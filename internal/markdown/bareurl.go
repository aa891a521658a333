package markdown

import (
	"unicode"
	"unicode/utf8"
)

var bareURLPrefixes = []string{"https://", "http://", "ftp://", www}

// bareURLIndex returns where GFM would start a link in s, or -1.
func bareURLIndex(s string) int {
	const firstLetters = "hfwHFW" // of bareURLPrefixes
	for i := range len(s) {
		if oneOf(s[i], firstLetters) && startsBareURL(s, i) {
			return i
		}
	}
	return -1
}

func startsBareURL(s string, i int) bool {
	rest := s[i:]
	for _, prefix := range bareURLPrefixes {
		if len(rest) <= len(prefix) || !hasPrefixFold(rest, prefix) {
			continue
		}
		isWithinWord := i > 0 && isAlnum(s[i-1])
		if prefix == www && isWithinWord {
			return false
		}
		return isWordByte(rest[len(prefix)])
	}
	return false
}

// bareURLEnd returns the end of the bare URL that starts at start.
func (w *window) bareURLEnd(start int) int {
	end := start
	openParens := 0
	for {
		c := w.at(end)
		if isAlnum(c) || c == '.' || c == '/' { // most of a URL
			end++
			continue
		}
		if c <= ' ' || oneOf(c, "<>`\"[]|") {
			break
		}
		if c == ')' && openParens == 0 {
			break
		}
		r, size := utf8.DecodeRuneInString(w.text[end:])
		previous := w.text[max(end-1, start)]
		if !isVisibleASCII(c) && !continuesURL(r, previous) {
			break
		}
		switch {
		case w.isEscapeAt(end):
			size++
		case c == '(':
			openParens++
		case c == ')':
			openParens--
		}
		end += size
	}
	return w.beforeFinalPunctuation(start, end)
}

// continuesURL reports whether a character beyond ASCII belongs to a bare URL. Chinese text
// follows a URL with no space, so it belongs only at the start of a part, as after a slash.
func continuesURL(r rune, previous byte) bool {
	if !unicode.In(r, unicode.L, unicode.M, unicode.N) {
		return false
	}
	return !isCJK(r) || !isAlnum(previous)
}

// beforeFinalPunctuation moves the end of a bare URL back over what belongs to the sentence.
func (w *window) beforeFinalPunctuation(start, end int) int {
	const shortestURL = len("www.a")
	for end-start > shortestURL {
		isEscaped := w.text[end-2] == '\\'
		if isEscaped || !oneOf(w.text[end-1], ".,:;!?*_~'(") {
			break
		}
		end--
	}
	return end
}
