package markdown

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// The stream waits for a ] within these limits.
	maxBracketedBytes = 1024
	maxBracketDepth   = 8
	// maxAwaitedText is the lower limit for a link whose text has spaces. Its [ can be passed
	// on, and its destination judged when that comes.
	maxAwaitedText = 320
)

// A brackets holds the indexes of a [ and of its ].
type brackets struct{ open, close int }

// textIn returns what stands between the brackets.
func (w *window) textIn(b brackets) string { return w.text[b.open+1 : b.close] }

// matchBracket finds the ] for the [ at open, and reports whether every renderer finds it.
func (f *filter) matchBracket(open int) (brackets, bool) {
	isImage := open > 0 && f.text[open-1] == '!'
	depth := 0
	parens := 0
	i := open
	for i < open+maxBracketedBytes && depth <= maxBracketDepth {
		c := f.at(i)
		switch {
		case f.isEscapeAt(i):
			i += len(`\[`)
		case c == '`':
			end, ok := f.codeSpanEnd(i)
			if !ok { // it will be escaped
				end = f.skip(i, "`")
			} else if !allSkipCodeSpan(f.text[i:end], depth) {
				return brackets{}, false
			}
			i = end
		case c == '\n' && f.allContinueParagraph(f.nextLine(i)):
			i = f.nextLine(i)
		case endsLine(c):
			return brackets{}, false
		case c == ' ' && !isImage && (parens < 0 || i > open+maxAwaitedText): // as in [0, 1)
			return brackets{}, false
		case c >= leadCJK && !isImage && parens < 0:
			return brackets{}, false
		case c == '(':
			parens++
			i++
		case c == ')':
			parens--
			i++
		case c == '[':
			depth++
			i++
		case c == ']':
			depth--
			if depth == 0 {
				return brackets{open: open, close: i}, true
			}
			i++
		default:
			i++
		}
	}
	return brackets{}, false
}

// allSkipCodeSpan reports whether every renderer passes over a code span as it looks for a ].
// There, marked pairs only single backticks, and none within inner brackets.
func allSkipCodeSpan(span string, depth int) bool {
	if strings.Contains(span, "``") {
		return false
	}
	return depth <= 1 || !strings.ContainsAny(span, "[]")
}

// filterBracketed filters the text between the brackets, as a window of its own.
func (f *filter) filterBracketed(b brackets, inLink bool) { f.filterPart(f.textIn(b), true, inLink) }

// filterPart filters a part of the window's text that has all arrived.
func (f *filter) filterPart(text string, inBrackets, inLink bool) {
	if f.starved { // the step will be undone
		return
	}
	outer := f.window
	wasInBrackets := f.inBrackets
	wasInLink := f.inLink

	f.window = wholeWindow(text)
	f.inBrackets = inBrackets
	f.inLink = inLink
	for i := 0; i < len(f.text); {
		i = f.inline(i)
	}

	f.window = outer // the inner window is complete, so it cannot have starved
	f.inBrackets = wasInBrackets
	f.inLink = wasInLink
}

// openingBracket handles a [ together with all that belongs to it.
func (f *filter) openingBracket(i int, startsLine bool) int {
	b, ok := f.matchBracket(i)
	if !ok {
		return f.loneBracket(i, startsLine)
	}
	if startsLine && b.close == i+len("[ ") && oneOf(f.text[i+1], " xX") {
		f.line.isTask = true
	}
	if startsLine && f.at(b.close+1) == ':' {
		if footnoteLabel.MatchString(f.textIn(b)) {
			return f.footnote(b)
		}
		if next, ok := f.definition(b); ok {
			return next
		}
	}

	outputStart := len(f.out)
	next := f.linkOrBrackets(b, startsLine)
	if startsLine && !f.starved && mayStartDefinition(f.out[outputStart:], f.at(next)) {
		f.out = slices.Replace(f.out, outputStart, outputStart+1, []byte(openBracketEntity)...)
	}
	return next
}

// loneBracket handles a [ whose partner is not in sight. It stays as it is, since it may be part
// of a client's formula, unless it could start a definition, an image or a footnote.
func (f *filter) loneBracket(i int, startsLine bool) int {
	if startsLine && !f.isInterval(i) || oneOf(f.last, "!^]") || f.inBrackets {
		f.emit(openBracketEntity)
		return i + 1
	}
	f.paragraph.openBrackets++
	return f.keep(i, i+1)
}

// isInterval reports whether a number follows the [ at i, as in [0, 1) or [1) First](…).
func (w *window) isInterval(i int) bool { return isDigit(w.at(i + 1)) }

// loneClosingBracket handles a ] that may be the partner of a lone [.
func (f *filter) loneClosingBracket(i int) int {
	if f.paragraph.openBrackets == 0 || f.inBrackets {
		return f.closingBracket(i)
	}
	t, ok := f.inlineTarget(i + 1)
	if !ok {
		next := f.closingBracket(i)
		f.paragraph.openBrackets--
		return next
	}
	if listed := f.policy.linkURL(t.destination); listed != "" {
		return f.closeLink(t, listed, false)
	}
	f.emit("] ")
	f.emitInParens(destinationToShow(t.destination))
	return t.end
}

func (f *filter) linkOrBrackets(b brackets, startsLine bool) int {
	if t, ok := f.inlineTarget(b.close + 1); ok {
		return f.link(b, t, startsLine)
	}
	// It may be a link by reference, which is checked at its definition.
	f.emit("[")
	f.filterBracketed(b, false)
	return f.closingBracket(b.close)
}

// closingBracket emits a ] that has no checked destination, and makes sure that it gets none.
func (f *filter) closingBracket(i int) int {
	f.emit("]")
	switch next := f.at(i + 1); {
	case next == '(':
		f.emit(openParenEntity)
		return i + len("](")
	case next == ':' && f.paragraph.openBrackets > 0:
		f.emit(`\:`)
		return i + len("]:")
	default:
		return i + 1
	}
}

// loneImage matches a link's text that is one image, as in a badge.
var loneImage = regexp.MustCompile(`\A!\[[^\[\]]*\]\([^\[\]]*\)\z`)

// link handles [text](destination).
func (f *filter) link(b brackets, t target, startsLine bool) int {
	listed := f.policy.linkURL(t.destination)
	if listed == "" {
		return f.unlink(b, t.end, startsLine, shownAfter(f.textIn(b), t.destination))
	}

	// A renderer may see no link where it follows a label, is within other brackets, is split
	// between cells or lines, is taken for a footnote, or holds a link, a tag or an end of a
	// formula. Its parts must then be safe as text.
	text := f.textIn(b)
	mayBeNote := f.last == '^' || strings.HasPrefix(text, "^")
	mayBeCut := hasMathCloser(text) || f.paragraph.codeMayBeCut
	isUndisturbed := f.last != ']' && !f.inBrackets && !strings.ContainsAny(text, "|<\n") && !mayBeNote && !mayBeCut
	hasBrackets := strings.ContainsAny(text, "[]")
	textIsCertain := isUndisturbed && (!hasBrackets || loneImage.MatchString(text))
	targetIsCertain := isUndisturbed && !hasBrackets

	f.emit("[")
	f.filterBracketed(b, textIsCertain)
	return f.closeLink(t, listed, targetIsCertain)
}

// closeLink emits ](destination), with a listed URL.
func (f *filter) closeLink(t target, listed string, isCertain bool) int {
	f.emit("](", f.apartFromMath(t.spell(listed, isCertain)))
	if !isCertain && !f.endsWord(t.end) {
		f.emit(" ") // if the destination is read as a bare URL, that must end here
	}
	f.emit(")")
	return t.end
}

// endsWord reports whether white space follows at i, perhaps after a sentence's punctuation.
func (f *filter) endsWord(i int) bool {
	return !f.inBrackets && isSpace(f.peekPast(i, ".,;:"))
}

// unlink emits the text of an unlisted link or image, and shows the host unless it is "". The
// brackets stay, escaped, if without them the text could join what is around it and form a new
// construct. The input goes on at next.
func (f *filter) unlink(b brackets, next int, startsLine bool, host string) int {
	text := f.textIn(b)
	startIsSafe := f.canDropOpeningBracket(text, startsLine, host)
	endIsSafe := f.canDropClosingBracket(text, next, host)
	dropBrackets := startIsSafe && endIsSafe

	if dropBrackets {
		f.filterBracketed(b, false)
	} else {
		f.emit(openBracketEntity)
		f.filterBracketed(b, false)
		f.emit(closeBracketEntity)
	}
	if host == "" {
		return next
	}
	if text != "" || !dropBrackets {
		f.emit(" ")
	}
	f.emitInParens(host)
	return next
}

func (f *filter) emitInParens(shown string) {
	if shown == "" {
		return
	}
	f.emit("(")
	f.emitShown(shown)
	f.emit(")")
}

func (f *filter) canDropOpeningBracket(text string, startsLine bool, host string) bool {
	if startsLine && text == "" && host != "" { // the line will start with the host's parenthesis
		return true
	}
	followsBoundary := isSpace(f.last) || isNonASCII(f.last) || oneOf(f.last, `(["`)
	followsEmphasis := f.last == '*'
	if !followsBoundary && !followsEmphasis {
		return false
	}
	if !startsLine && !followsEmphasis {
		return true
	}
	// Here the text could complete the marker of a block, unless it starts with a letter.
	words := strings.TrimLeft(text, "*")
	return words != "" && startsLetter(words[0])
}

func (f *filter) canDropClosingBracket(text string, next int, host string) bool {
	afterPunctuation := f.peekPast(next, `.,;:!?)*"`)
	if host != "" || isSpace(f.at(next)) {
		return true
	}
	if text == "" || !isWordByte(text[len(text)-1]) {
		return false
	}
	if isSpace(afterPunctuation) {
		return true
	}
	// Chinese needs no space after a word, but a dot before it could make a host name.
	return afterPunctuation >= leadCJK && f.at(next) != '.'
}
