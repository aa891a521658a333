// Package typo finds what word processors, chat programs and input methods do to the text of
// a rule, after which it looks right and matches nothing.
//
// The text of each error fits after the name of the faulty text, and never quotes that text,
// which may be a secret.
//
// typo.go and pattern.go find a typo in one text. alike.go and names.go compare two texts.
// lists.go and pattern_readings.go give the other things that a text may have been meant as.
package typo

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

const (
	curlyQuotes = "“”„‟‘’‚‛«»‹›「」『』〝〞＂＇´"
	// closingQuotes leaves out ’, which is also an apostrophe.
	closingQuotes = "”“»」』〞＂"
)

// Quotes finds quotation marks around a text that YAML and Go take as a part of it.
func Quotes(text string) error {
	runes := []rune(strings.TrimSpace(invisible.WithoutBlanks(text)))
	if len(runes) < 2 {
		return nil
	}
	first := runes[0]
	last := runes[len(runes)-1]
	inner := string(runes[1 : len(runes)-1])
	opens := strings.ContainsRune(curlyQuotes, first)
	wrapped := opens && strings.ContainsRune(curlyQuotes+`"'`, last)
	closes := strings.ContainsRune(closingQuotes, last)
	unpaired := (opens || closes) && !strings.ContainsAny(inner, curlyQuotes)
	if wrapped || unpaired {
		return errors.New(`is in curly quotes, which would count as part of it; use straight quotes`)
	}
	return nil
}

// Hidden finds a space or a character of no width that the text around it has no use for.
// In quoted text, which was written with more care, a no-break space may stand beside a
// digit or a punctuation mark.
func Hidden(text string, quoted bool) error {
	runes := []rune(text)
	for i, r := range runes {
		if isHidden(r) && !hasPurpose(runes, i, quoted) {
			return fmt.Errorf("has the invisible character %U; type it again", r)
		}
	}
	return nil
}

// hasPurpose reports whether the text around it has a use for the hidden character at i.
func hasPurpose(runes []rune, i int, quoted bool) bool {
	if i == 0 {
		return false
	}
	r := runes[i]
	before := runes[i-1]
	isKeycap := !unicode.IsLetter(before) && unicode.Is(unicode.Variation_Selector, r) // as in an emoji of a digit
	if isModifier(r) && (!isASCII(before) || isKeycap) {
		return true
	}
	if i == len(runes)-1 {
		return false
	}
	after := runes[i+1]
	inOtherScript := !isASCII(before) && !isASCII(after)
	isBetweenLetters := unicode.IsLetter(before) && unicode.IsLetter(after)
	isTypography := quoted && unicode.IsSpace(r) && !isBetweenLetters
	return inOtherScript || isTypography
}

func isHidden(r rune) bool { return !isASCII(r) && (unicode.IsSpace(r) || invisible.Blank(r)) }

// isModifier reports whether r changes the character before it, as in an emoji or in Persian.
func isModifier(r rune) bool {
	const firstTag, lastTag = 0xE0020, 0xE007F // the tag characters, which spell a flag's region
	isTag := firstTag <= r && r <= lastTag
	return isTag || unicode.In(r, unicode.Join_Control, unicode.Variation_Selector)
}

// InName finds a typo in the name of a tool, a role or a field.
func InName(name string) error {
	if err := Quotes(name); err != nil {
		return err
	}
	if len(name) > 1 && strings.ContainsRune("\"'`", rune(name[0])) {
		return errors.New("starts with a quotation mark, which would count as part of it")
	}
	if err := Hidden(name, false); err != nil {
		return err
	}
	for _, r := range name {
		isInChineseNames := strings.ContainsRune("（）：", r)
		isCJKPunctuation := strings.ContainsRune("、。【】", r)
		if isCJKPunctuation || isFullWidth(r) && !isInChineseNames {
			return fullWidthError(r)
		}
	}
	return nil
}

// isFullWidth reports whether r is the wide form of a character of ASCII.
func isFullWidth(r rune) bool { return '！' <= r && r <= '～' }

func fullWidthError(r rune) error {
	return fmt.Errorf("has the full-width character %q; type it in ASCII", r)
}

// InHost finds punctuation in a host's name, which IDNA would take as part of it.
func InHost(host string) error {
	const legitimate = "。·・־׳״་" // a dot, and the marks that RFC 5892 allows
	for _, r := range norm.NFKC.String(host) {
		if !isASCII(r) && unicode.IsPunct(r) && !strings.ContainsRune(legitimate, r) {
			return fmt.Errorf("has the punctuation mark %q in its host", r)
		}
	}
	return nil
}
