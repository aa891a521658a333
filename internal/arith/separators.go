package arith

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

var (
	// The text before the digits of an exponent that has a sign.
	beforeExponent = regexp.MustCompile(`[0-9.][eE][-+]$`)

	// The text on each side of a comma that could be a thousands separator.
	beforeSeparator = regexp.MustCompile(`(^|[^\pL\pM0-9_.])[1-9][0-9]{0,2}$`)
	afterSeparator  = regexp.MustCompile(`^[0-9]{3}([^0-9_]|$)`)
)

// checkSeparators refuses a number that a thousands separator would split into two arguments.
// Two things give one away: the zeros of max(1,000), and the spacing of min(1,500, 900).
func checkSeparators(source string) error {
	const advice = "write numbers with no thousands separator and a point for decimals, as in 1000.05, and a space after each comma between arguments"
	switch {
	case hasLeadingZero(source):
		return refuse.New(sinksafe.CodeSyntax, "a number starts with a zero; %s", advice)
	case mixesCommas(source):
		return refuse.New(sinksafe.CodeSyntax, "a comma seems to be inside a number; %s", advice)
	}
	return nil
}

// hasLeadingZero reports whether a number starts with a zero that has more digits after it.
func hasLeadingZero(source string) bool {
	const reach = len("1e-")
	for start, word := range words(source) {
		startsWithZero := len(word) > 1 && word[0] == '0' && (isDigit(rune(word[1])) || word[1] == '_')
		before := source[max(start-reach, 0):start]
		if startsWithZero && !beforeExponent.MatchString(before) { // the zero of 1e-05 starts no number
			return true
		}
	}
	return false
}

// mixesCommas reports whether one call has both a comma with a space after it, and one
// that could be a thousands separator.
func mixesCommas(source string) bool {
	type commas struct{ spaced, inNumber bool }
	calls := []commas{{}} // those that are open, after the formula itself
	for i, c := range source {
		call := &calls[len(calls)-1]
		switch {
		case c == '(':
			calls = append(calls, commas{})
		case c == ')' && len(calls) > 1:
			calls = calls[:len(calls)-1]
		case c == ',':
			after := source[i+1:]
			call.spaced = call.spaced || strings.TrimLeft(after, " \t\r\n") != after
			call.inNumber = call.inNumber || couldSeparate(source[:i], after)
		}
		if call.spaced && call.inNumber {
			return true
		}
	}
	return false
}

func couldSeparate(before, after string) bool {
	const reach = len(" 999") // enough to see where a group of digits starts
	lastGroup := before[max(len(before)-reach, 0):]
	return afterSeparator.MatchString(after) && beforeSeparator.MatchString(lastGroup)
}
