package mermaid

import (
	"regexp"
	"strings"
)

// CSS loads by a function or by an at-rule.

// colourCall matches the only functions that a style may have.
const colourCall = `(?i:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch))\([\d ,.%/-]*\)`

var (
	styleStatement = regexp.MustCompile(`(?i)` + statementStart + `(?:style|classDef|linkStyle|todayMarker|rect) +[^ =&-]`)
	c4Style        = regexp.MustCompile(`(?i)Update\w*Style|Color *=`)

	colourOpener = regexp.MustCompile(`\b(` + colourCall + `|var\(--[\w-]+\))`)
	c4Opener     = regexp.MustCompile(`\A *[A-Z]\w*_?(\()`)
	// anyFunction, anyEscape and atRule are for what is known to be CSS.
	anyFunction = newTrigger("(", `(?:\A|[^ ])(\()`)
	anyEscape   = newTrigger(`\`, `(\\)`)
	atRule      = newTrigger("@", `(@)[a-z]`)

	// loadingFunction is for all other text, since many a diagram passes some of that on as a
	// colour. Mermaid cuts ";", "px" and "!important" out of styles, which could join the end of
	// such a function's name to its start.
	loadingFunction = newTrigger("(", `(?:\burl|-set|(?:;|px|!important)(?:url|rl|l|set|et|t)?)(\()`)
	importRule      = newTrigger("@", `(@)import *['"]`)
	// plainCall is a node or a method that happens to have such a name, as in url(Enter a URL).
	plainCall = regexp.MustCompile(`(\()[\pL\pN_ ,?-]*\)`)
	emptyCall = regexp.MustCompile(`(\()\)`)
)

func (d *Diagram) judgeStyles(l *line) {
	if d.kind.isC4 && c4Style.MatchString(l.written()) {
		d.inC4Styles = true // its arguments may go on for any number of lines
	}
	if !strings.ContainsAny(l.text, `(\@#&`) {
		return
	}
	if d.inC4Styles {
		defuseCSS(l, l.from(endOfFirst(c4Opener, l)))
	}
	if statement := styleStatement.FindStringIndex(l.written()); statement != nil && d.kind != mindmap {
		defuseCSS(l, l.from(statement[0]))
	}

	if d.kind.hasCalls {
		l.approveAll(plainCall)
	} else {
		l.approveAll(emptyCall)
	}
	l.defuse(loadingFunction, importRule)
}

// endOfFirst returns where the first match of a pattern ends, or 0.
func endOfFirst(pattern *regexp.Regexp, l *line) int {
	if match := pattern.FindStringIndex(l.written()); match != nil {
		return match[1]
	}
	return 0
}

// defuseCSS leaves a span with no function but those of colours, no escape and no at-rule.
func defuseCSS(l *line, spans []span) {
	l.approveAll(colourOpener)
	l.defuseWithin(spans, anyFunction, anyEscape, atRule)
}
