package markdown

import (
	"regexp"
	"strings"
)

// hasMathCloser reports whether a formula that is open before text could end within it.
func hasMathCloser(text string) bool {
	return strings.Contains(text, "$") || strings.Contains(text, texParens.closer) || strings.Contains(text, texBrackets.closer)
}

// mayCutCode reports whether a client's formula could take away the start of a code span, so
// that the rest of it is text, and its last backtick pairs with a later one.
func (f *filter) mayCutCode(span string) bool {
	if f.math.hasDisplay && strings.Contains(span, "\n") {
		return true
	}
	return f.paragraph.hasLooseOpener && hasMathCloser(span)
}

// activeMarkup matches what could link, load or open a block if code were read as text.
var activeMarkup = regexp.MustCompile(`<[A-Za-z/!?]|\][(:]|!\[|@|\$\$|\\[./]|` + entity.String() + `|` + innerLink.String())

// trustsCodeSpan reports whether a code span can stay, whatever formulas a client finds.
func (f *filter) trustsCodeSpan(span string) bool {
	isExposed := f.paragraph.codeMayBeCut || f.mayCutCode(span)
	if isExposed && activeMarkup.MatchString(span) {
		return false
	}
	mayBeTypeset := isExposed || f.paragraph.hasLooseOpener
	return !mayBeTypeset || disarmTeX(span) == span
}

// apartFromMath returns a URL, with any title, in a form that ends no formula.
func (f *filter) apartFromMath(target string) string {
	if !strings.Contains(target, "$") {
		return target
	}
	if f.paragraph.hasLooseOpener {
		url, title, hasTitle := strings.Cut(target, " ")
		target = strings.ReplaceAll(url, "$", "%24")
		if hasTitle {
			target += " " + strings.ReplaceAll(title, "$", dollarEntity)
		}
	}
	f.paragraph.hasOpener = true
	f.paragraph.hasLooseOpener = true // where a client sees no link
	return target
}
