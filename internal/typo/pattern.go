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
	operators := fullWidthOperators(re, quoted)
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

// fullWidthOperators returns the wide characters that, in re, were probably meant as operators.
func fullWidthOperators(re string, quoted bool) string {
	switch {
	case strings.ContainsFunc(re, isEastAsian): // such text has full-width punctuation of its own
		return "｜｛｝＼"
	case quoted:
		return "｜｛｝＊＋＼＾＄［］．"
	}
	return "｜｛｝＊＋＼＾＄［］．（）？，"
}

func isEastAsian(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

func hasTextPastAnchor(re *syntax.Regexp) bool {
	for i := 1; re.Op == syntax.OpConcat && i < len(re.Sub); i++ {
		before := re.Sub[i-1].Op
		after := re.Sub[i].Op
		isAfterEnd := before == syntax.OpEndText && after == syntax.OpLiteral
		isBeforeStart := before == syntax.OpLiteral && after == syntax.OpBeginText
		if isAfterEnd || isBeforeStart {
			return true
		}
	}
	return slices.ContainsFunc(re.Sub, hasTextPastAnchor)
}
