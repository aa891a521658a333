package typo

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

var (
	characterClass = regexp.MustCompile(`\[\^?\]?(?:\\.|[^\]\\])*\]`)
	listOfWords    = regexp.MustCompile(`\A[\w./-]+(?:, ?[\w./-]+)+\z`)
)

// InPattern finds a typo in a regular expression. Any character may stand in a class, as
// in [｜], so that is the way to mean one.
func InPattern(re string, quoted bool) error {
	if strings.ContainsRune(re, '\b') {
		return errors.New(`has a backspace, which is what double quotes make of \b; use single quotes in YAML, and back quotes in Go`)
	}
	if !quoted && listOfWords.MatchString(re) {
		return errors.New("looks like a list; write a|b for either, or put it in straight quotes")
	}
	if !quoted {
		if err := Quotes(re); err != nil {
			return err
		}
	}
	outsideClasses := characterClass.ReplaceAllString(re, ".")
	if err := Hidden(outsideClasses, false); err != nil {
		return err
	}
	operators := "｜｛｝＊＋＼＾＄［］．"
	if !quoted {
		operators += "（）？，"
	}
	isEastAsian := strings.ContainsFunc(re, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	})
	if isEastAsian { // such text has full-width punctuation of its own
		operators = "｜｛｝＼"
	}
	for _, r := range outsideClasses {
		if strings.ContainsRune(operators, r) {
			return fullWidthError(r)
		}
	}
	tree, err := syntax.Parse(re, syntax.Perl)
	if err == nil && hasTextPastAnchor(tree) { // the caller reports an error of syntax
		return errors.New(`can match nothing, since it has text after a $ or before a ^; write \$ or \^ for the character`)
	}
	return nil
}

func hasTextPastAnchor(re *syntax.Regexp) bool {
	for i := 1; re.Op == syntax.OpConcat && i < len(re.Sub); i++ {
		before, after := re.Sub[i-1].Op, re.Sub[i].Op
		if before == syntax.OpEndText && after == syntax.OpLiteral || before == syntax.OpLiteral && after == syntax.OpBeginText {
			return true
		}
	}
	return slices.ContainsFunc(re.Sub, hasTextPastAnchor)
}
