package markdown

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A delimiters is one of the four ways to mark a formula.
type delimiters struct {
	opener, closer string
	isDisplay      bool
}

var (
	singleDollars = delimiters{opener: "$", closer: "$"}
	doubleDollars = delimiters{opener: "$$", closer: "$$", isDisplay: true}
	texParens     = delimiters{opener: `\(`, closer: `\)`}
	texBrackets   = delimiters{opener: `\[`, closer: `\]`, isDisplay: true}
)

// A formula is TeX between delimiters. Its indexes are into a window's text.
type formula struct {
	delimiters
	start, end int // of the TeX
}

func (f formula) afterCloser() int { return f.end + len(f.closer) }

// texSigns are rare in prose, and most formulas have one.
const texSigns = `\^_={`

// Plain words show that a delimiter was none, as in "$5 a month". They are weighed as they come,
// so that a stream need not wait for the end of the line.
const (
	cjkWeight  = 1 // of one character
	wordWeight = 4

	maxProseAfterAmount = 0
	maxProseAfterDollar = 3*wordWeight - 1
	maxProseInTeX       = 8*wordWeight - 1
)

// readFormula reads the formula that starts at i, after the byte before.
func (w *window) readFormula(i int, before byte) (formula, bool) {
	marks, ok := w.openerAt(i)
	if !ok {
		return formula{}, false
	}
	start := i + len(marks.opener)
	isInWord := isAlnum(before) && !oneOf(w.at(start), `\^_`) // US$5 and file\(s\), but not H$_2$O
	if isInWord && !marks.isDisplay {
		return formula{}, false
	}
	end, ok := w.closerIndex(start, marks)
	if !ok {
		return formula{}, false
	}
	found := formula{delimiters: marks, start: start, end: end}
	return found, w.readsAsFormula(found)
}

func (w *window) openerAt(i int) (delimiters, bool) {
	switch {
	case w.hasPrefixAt(i, "$$$"):
		return delimiters{}, false
	case w.hasPrefixAt(i, doubleDollars.opener):
		return doubleDollars, true
	case w.hasPrefixAt(i, singleDollars.opener):
		return singleDollars, true
	case w.hasPrefixAt(i, texParens.opener):
		return texParens, true
	default:
		return texBrackets, w.hasPrefixAt(i, texBrackets.opener)
	}
}

// closerIndex finds the closer for the TeX at start. It gives up at what no formula has: code,
// another opener, and outside braces a URL or prose.
func (w *window) closerIndex(start int, marks delimiters) (int, bool) {
	allowance := w.proseAllowance(start, marks)
	standsAlone := marks.isDisplay && w.peekPast(start, blanks) == '\n'
	braces := 0
	for i := start; allowance >= 0; {
		c := w.at(i)
		switch {
		case i >= len(w.text):
			return 0, false
		case w.hasPrefixAt(i, marks.closer):
			return i, true
		case w.interruptsFormula(i), braces <= 0 && w.hasPrefixAt(i, "://"):
			return 0, false
		case c == '\n':
			i = w.nextLine(i)
			if marks == singleDollars || !standsAlone && w.peekPast(i, blanks) == '\n' {
				return 0, false
			}
			continue
		case c == '{':
			braces++
		case c == '}':
			braces--
		case oneOf(c, texSigns):
			allowance = maxProseInTeX
		case braces <= 0:
			allowance -= w.proseWeight(i)
		}
		if w.isEscapeAt(i) {
			i++
		}
		i++
	}
	return 0, false
}

func (w *window) interruptsFormula(i int) bool {
	switch w.at(i) {
	case '`':
		return true
	case '~':
		return w.hasPrefixAt(i, "~~~")
	case '$':
		return oneOf(w.at(i+1), "$\n")
	case '\\':
		return oneOf(w.at(i+1), "([")
	default:
		return false
	}
}

func (w *window) proseAllowance(start int, marks delimiters) int {
	switch first := w.at(start); {
	case marks != singleDollars:
		return maxProseInTeX
	case isDigit(first), isSpace(first):
		return maxProseAfterAmount
	default:
		return maxProseAfterDollar
	}
}

// proseWeight weighs what starts at i. A word counts if it has two letters, and no operator
// stands before it.
func (w *window) proseWeight(i int) int {
	c := w.text[i]
	if c >= leadCJK {
		if r, _ := utf8.DecodeRuneInString(w.text[i:]); isCJK(r) && unicode.IsLetter(r) {
			return cjkWeight
		}
	}
	if c == '*' && w.at(i+1) == '*' { // as in **$5**
		return cjkWeight
	}
	if c != ' ' || !isWordByte(w.text[i-1]) && !oneOf(w.text[i-1], ",.;:)%") {
		return 0
	}
	end := i + 1
	for startsLetter(w.at(end)) || isContinuationByte(w.at(end)) {
		end++
	}
	if oneOf(w.at(end), " ,.") && utf8.RuneCountInString(w.text[i+1:end]) >= 2 {
		return wordWeight
	}
	return 0
}

// wordOrAmount matches what stands between two signs for dollars more often than in a formula.
var wordOrAmount = regexp.MustCompile(`\A\s*(?:\pL{2,}|[0-9][0-9.,]*[-–/, ]*)\s*\z`)

// readsAsFormula tells a formula from prices, variables of a shell, and escaped brackets.
func (w *window) readsAsFormula(f formula) bool {
	tex := w.text[f.start:f.end]
	if strings.Trim(tex, "\\ \t\r\n") == "" {
		return false
	}
	hasSign := strings.ContainsAny(tex, texSigns)
	switch f.delimiters {
	case singleDollars:
		return closesDollars(tex, w.at(f.afterCloser()))
	case texBrackets:
		return !citation.MatchString(tex)
	case texParens:
		return hasSign || !twoWords.MatchString(tex)
	default:
		return w.at(f.afterCloser()) != '$' || w.at(f.afterCloser()+1) == '$' // $$ to $$$ are prices
	}
}

var (
	// citation matches what escaped brackets hold more often than a formula: \[1\], \[sic\] or \[x\].
	citation = regexp.MustCompile(`\A(?:\^?[0-9][0-9, –-]*|[xX]|(?:\^|\pL)\pL[\pL\pN ,.:;'’!?-]*|\.+|…)\z`)
	twoWords = regexp.MustCompile(`\pL{3} \pL{3}`)
)

// closesDollars reports whether a $ between tex and the byte after ends a formula.
func closesDollars(tex string, after byte) bool {
	first := tex[0]
	last := tex[len(tex)-1]
	lastRune, _ := utf8.DecodeLastRuneInString(tex)
	isCertainlyTeX := strings.ContainsAny(tex, `\^`) || first == '_'
	switch {
	case isDigit(after), oneOf(last, "(/"): // $5-$10, $HOME/$USER
		return false
	case isDigit(first) && isCJK(lastRune) && unicode.IsPunct(lastRune): // $5，$\alpha$
		return false
	case after == ')' && strings.Count(tex, "(") > strings.Count(tex, ")") && !isCertainlyTeX: // $5 (US$)
		return false
	case isLetter(after): // $n$th and $\mu$F, but not $PATH:$HOME
		return !isSpace(last) && (isCertainlyTeX || len(tex) == 1)
	case isSpace(first) && isSpace(last):
		return !wordOrAmount.MatchString(tex)
	case isSpace(first), isSpace(last):
		return isCertainlyTeX
	default:
		return true
	}
}
