// Package typo finds what word processors, chat programs and input methods do to the text of
// a rule, after which it looks right and matches nothing.
//
// The text of each error fits after the name of the faulty text, and never quotes that text,
// which may be a secret.
package typo

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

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
	first, inner, last := runes[0], string(runes[1:len(runes)-1]), runes[len(runes)-1]
	opens := strings.ContainsRune(curlyQuotes, first)
	wrapped := opens && strings.ContainsRune(curlyQuotes+`"'`, last)
	unpaired := (opens || strings.ContainsRune(closingQuotes, last)) && !strings.ContainsAny(inner, curlyQuotes)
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
		if !isHidden(r) {
			continue
		}
		if i == 0 {
			return hiddenError(r)
		}
		before := runes[i-1]
		if isModifier(r) && (before > unicode.MaxASCII || !unicode.IsLetter(before) && unicode.Is(unicode.Variation_Selector, r)) {
			continue
		}
		if i == len(runes)-1 {
			return hiddenError(r)
		}
		after := runes[i+1]
		inOtherScript := before > unicode.MaxASCII && after > unicode.MaxASCII
		isTypography := quoted && unicode.IsSpace(r) && (!unicode.IsLetter(before) || !unicode.IsLetter(after))
		if !inOtherScript && !isTypography {
			return hiddenError(r)
		}
	}
	return nil
}

func isHidden(r rune) bool { return r > unicode.MaxASCII && (unicode.IsSpace(r) || invisible.Blank(r)) }

// isModifier reports whether r changes the character before it, as in an emoji or in Persian.
func isModifier(r rune) bool {
	const firstTag, lastTag = 0xE0020, 0xE007F
	return unicode.In(r, unicode.Join_Control, unicode.Variation_Selector) || firstTag <= r && r <= lastTag
}

func hiddenError(r rune) error {
	return fmt.Errorf("has the invisible character %U; type it again", r)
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
		if isFullWidth(r) && !isInChineseNames || strings.ContainsRune("、。【】", r) {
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
		if r >= utf8.RuneSelf && unicode.IsPunct(r) && !strings.ContainsRune(legitimate, r) {
			return fmt.Errorf("has the punctuation mark %q in its host", r)
		}
	}
	return nil
}
