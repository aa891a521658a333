package gitignore

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// This file turns a glob into a regular expression.

// bytewise returns text with a rune for each byte, since git matches bytes and package regexp runes.
func bytewise(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = rune(text[i])
	}
	return string(runes)
}

// token matches an escaped character, a class in brackets, a run of stars, or any other character.
var token = regexp.MustCompile(`\\.|\[[!^]?\]?(?:\[:[a-z]+:\]|\\.|[^]])*\]|\*+|.`)

// nothing matches no text, as a malformed glob does.
const nothing = `[^\x00-\x{10FFFF}]`

// translate returns an expression for names that have been through [bytewise].
func translate(glob string) string {
	var expression strings.Builder
	tokens := token.FindAllString(bytewise(glob), -1)
	for i := 0; i < len(tokens); i++ {
		startsSegment := i == 0 || tokens[i-1] == "/"
		crossesSlashes := startsSegment && strings.HasPrefix(tokens[i], "**")
		switch {
		case crossesSlashes && i == len(tokens)-1:
			expression.WriteString(".+")
		case crossesSlashes && tokens[i+1] == "/":
			expression.WriteString("(?:.*/)?")
			i++
		default:
			expression.WriteString(translateToken(tokens[i]))
		}
	}
	return expression.String()
}

func translateToken(text string) string {
	switch {
	case text == `\`, text == "[": // neither is finished
		return nothing
	case text[0] == '*':
		return "[^/]*"
	case text == "?":
		return "[^/]"
	case text[0] == '[':
		return translateClass(text[1 : len(text)-1])
	}
	return regexp.QuoteMeta(strings.TrimPrefix(text, `\`))
}

var (
	// member matches a named class, or else a character and the end of any range that it starts.
	member     = regexp.MustCompile(`\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?`)
	namedClass = regexp.MustCompile(`^(alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit)$`)
)

// translateClass takes what is between the brackets. No class matches a slash.
func translateClass(body string) string {
	isNegated := strings.IndexAny(body, "!^") == 0
	if isNegated {
		body = body[1:]
	}
	var isListed [256]bool
	for _, found := range member.FindAllStringSubmatch(body, -1) {
		name := found[1]
		switch {
		case name == "":
			listRange(&isListed, found[2], found[3])
		case namedClass.MatchString(name):
			listNamed(&isListed, found[0])
		default:
			return nothing
		}
	}
	isMatched := func(b int) bool { return b >= 0 && b < len(isListed) && isListed[b] != isNegated && b != '/' }
	var class strings.Builder
	for b := range isListed { // as ranges, to keep the expression short
		if isMatched(b) && !isMatched(b-1) {
			fmt.Fprintf(&class, `\x%02X-`, b)
		}
		if isMatched(b) && !isMatched(b+1) {
			fmt.Fprintf(&class, `\x%02X`, b)
		}
	}
	if class.Len() == 0 {
		return nothing
	}
	return "[" + class.String() + "]"
}

// listRange lists first even if last is before it, or empty.
func listRange(isListed *[256]bool, first, last string) {
	low, _ := utf8.DecodeRuneInString(first)
	isListed[low] = true
	for _, high := range last {
		for r := low; r <= high; r++ {
			isListed[r] = true
		}
	}
}

func listNamed(isListed *[256]bool, class string) {
	named := regexp.MustCompile("[" + class + "]")
	for r := range rune(utf8.RuneSelf) {
		isListed[r] = isListed[r] || named.MatchString(string(r))
	}
}
