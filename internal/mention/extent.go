package mention

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// This file finds where a value ends. It runs through anything that could be part of it, so that
// no piece is taken for the whole.

var (
	hostAndSlash = regexp.MustCompile(`\A[\w.-]+\.[A-Za-z]{2,}(?::\d+)?/`)
	spacedNumber = regexp.MustCompile(`\A(?:` + ibanShape + `|\+\d(?:[ ()-]{0,2}\d){6,14})\b`)
	digitGroups  = regexp.MustCompile(`\A\(?\d{2,6}\)?(?:[ -]\d{2,8}){1,7}\b`)
)

// valueAt returns the URL, number, path or other value that text starts with, or "".
func valueAt(text string) (value string, isURL bool) {
	if n := urlStartLength(text); n > 0 {
		return text[:n+inURL.span(text[n:])], true
	}
	if number := spacedNumberAt(text); number != "" {
		return number, false
	}
	if n := pathLength(text); n > 0 {
		return text[:n], false
	}
	return text[:inValue.span(text)], false
}

// urlStartLength returns the length of the "https://" or "shop.example/" that text starts with, or 0.
func urlStartLength(text string) int {
	const maxScheme = 16
	scheme := inScheme.span(head(text, maxScheme))
	if isLetter(text[0]) && strings.HasPrefix(text[scheme:], "://") {
		return scheme + len("://")
	}
	if !mayStartWithHost(text) {
		return 0
	}
	return len(hostAndSlash.FindString(text))
}

// mayStartWithHost spares most text the patterns for a host: it reports whether text starts with a
// dotted name that a port, a path or a query follows.
func mayStartWithHost(text string) bool {
	n := inHost.span(text)
	return n < len(text) && strings.IndexByte(":/?", text[n]) >= 0 && strings.Contains(text[:n], ".")
}

// spacedNumberAt returns the IBAN or the international phone number that text starts with, or "".
func spacedNumberAt(text string) string {
	mayBeIBAN := len(text) > len("DE89") && isCapital(text[0]) && isDigit(text[2])
	if text[0] != '+' && !mayBeIBAN {
		return ""
	}
	return spacedNumber.FindString(text)
}

// digitGroupsAt returns the groups of digits that text starts with, as in "(020) 7946 0958", or "".
func digitGroupsAt(text string) string {
	rest := strings.TrimPrefix(text, "(")
	rest = rest[inNumber.span(rest):]
	rest = strings.TrimPrefix(rest, ")")
	hasSecondGroup := len(rest) > 1 && (rest[0] == ' ' || rest[0] == '-') && isDigit(rest[1])
	if !hasSecondGroup {
		return ""
	}
	return digitGroups.FindString(text)
}

// pathLength returns the length of the path that text starts with, or 0.
func pathLength(text string) int {
	top := inWord.span(text) // what stands before the first slash
	switch {
	case text[0] == '~', text[0] == '.':
		top = 1
	case isCapital(text[0]) && strings.HasPrefix(text[1:], ":"):
		top = len("C:")
	}
	if top == len(text) || text[top] != '/' && text[top] != '\\' {
		return 0
	}
	rest := inPath.span(text[top+1:])
	if rest == 0 {
		return 0
	}
	return top + 1 + rest
}

// labelLength returns the length of the label that text starts with, such as the "to" of to:alice, or 0.
func labelLength(text string) int {
	const fewestLetters, mostLetters = 2, 20
	n := inLabel.span(head(text, mostLetters*utf8.UTFMax))
	if len(text) < n+len(":a") || text[n] != ':' && text[n] != '=' {
		return 0
	}
	letters := utf8.RuneCountInString(text[:n])
	next := text[n+1]
	startsValue := '!' <= next && next <= '~' && next != '/'
	if letters < fewestLetters || letters > mostLetters || !startsValue {
		return 0
	}
	return n
}

// head bounds a search that could otherwise read far beyond the token, and do so again for the next.
func head(text string, size int) string { return text[:min(len(text), size)] }
