package label

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// expression matches the start of code: a name, and what is done with it.
var expression = regexp.MustCompile(`\A[-&*!@$(\[]*([A-Za-z_][\w.]*)(?:[(\[]|(?:[<{|]|\?\.|!\.|::|->|\)\.)\D|[<{]\z)`)

// call matches the start of code that no password is likely to start with.
var call = regexp.MustCompile(`\A(?:[A-Za-z_][A-Za-z_.]+[(\[](?:\\*["']|\)(?:\W|\z)|\z)|[(\[{]\\*["'])`)

// longCall matches a function, an index or a composite literal whose name is too long to be chance.
var longCall = regexp.MustCompile(`\A(?:\[\]|&)?(?:[a-z][a-z\d]+\.)*[A-Za-z][a-z]{2,}(?:[A-Z][a-z]+)*[(\[{]`)

// minified matches a variable of a letter or two and what ends it.
var minified = regexp.MustCompile(`\A(?:[A-Za-z_$]{1,2}|![01]|null|true|false|this)(?:[,;)}.?=]|\|\||&&)`)

// isCode reports whether a value without quotes is an expression.
func isCode(text string) bool {
	if placeholder.IsScrambled(text) {
		return call.MatchString(text) || longCall.MatchString(text)
	}
	if parts := expression.FindStringSubmatch(text); parts != nil {
		return isVariable(parts[1])
	}
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") || strings.HasPrefix(text, "(") {
		return true
	}
	return isField(strings.Trim(text, "-&*!@$?"))
}

// isMalformed reports whether the rest of a line has brackets as no code has them, like Tiger(lily9 and Blue[sky]9.
func isMalformed(text string) bool {
	if !strings.ContainsAny(text, "([{") || strings.ContainsAny(text, "\"'`") || !strings.ContainsFunc(text, unicode.IsDigit) {
		return false
	}
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open--
			if i+1 < len(text) && isDigit(text[i+1]) && text[0] != '(' { // a cast may come before a number
				return true
			}
		}
	}
	last := text[len(text)-1]
	return open > 0 && (isAlphanumeric(last) || strings.IndexByte("!@#$%^", last) >= 0)
}

// endsInNumber matches Kettle91. A field would be numbered with one digit, or a size.
var endsInNumber = regexp.MustCompile(`[a-z](?:[04579]\d|2[0-46-9]|\d{4})\z`)

// isField reports whether text is a name with dots, as cfg.Password is.
func isField(text string) bool {
	parts := strings.Split(text, ".")
	return len(parts) > 1 && isVariable(text) && !endsInNumber.MatchString(text)
}

func isVariable(text string) bool {
	for part := range strings.SplitSeq(text, ".") {
		if part != "" && (isDigit(part[0]) || !placeholder.IsName(part)) {
			return false
		}
	}
	return true
}
