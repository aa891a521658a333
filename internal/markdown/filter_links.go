package markdown

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// Brackets beyond these limits are escaped.
const (
	maxBracketedBytes = 1024
	maxBracketDepth   = 8
)

// A brackets holds the indexes of a [ and of its ].
type brackets struct{ open, close int }

// textIn returns what stands between the brackets.
func (w *window) textIn(b brackets) string { return w.text[b.open+1 : b.close] }

// matchBracket finds the ] for the [ at open, and reports whether every renderer finds it.
func (f *filter) matchBracket(open int) (brackets, bool) {
	depth := 0
	i := open
	for i < open+maxBracketedBytes && depth <= maxBracketDepth {
		c := f.at(i)
		switch {
		case f.isEscapeAt(i):
			i += len(`\[`)
		case c == '`':
			end, ok := f.codeSpanEnd(i)
			if !ok || !allSkipCodeSpan(f.text[i:end], depth) {
				return brackets{}, false
			}
			i = end
		case c == '\n' && f.allContinueParagraph(f.nextLine(i)):
			i = f.nextLine(i)
		case endsLine(c):
			return brackets{}, false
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
func (f *filter) filterBracketed(b brackets, inLink bool) {
	outer := f.window
	wasInBrackets := f.inBrackets
	wasInLink := f.inLink

	f.text = outer.textIn(b)
	f.beyond = '\n'
	f.inBrackets = true
	f.inLink = inLink
	for i := 0; i < len(f.text) && !f.starved; {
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
		f.emit(`\[`)
		return i + 1
	}
	if startsLine && f.at(b.close+1) == ':' {
		if next, ok := f.definition(b); ok {
			return next
		}
	}

	outputStart := len(f.out)
	next := f.linkOrBrackets(b, startsLine)
	if startsLine && mayStartDefinition(f.out[outputStart:], f.at(next)) {
		f.out = slices.Insert(f.out, outputStart, '\\')
	}
	return next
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
	if f.at(i+1) != '(' {
		return i + 1
	}
	f.emit(`\(`)
	return i + len("](")
}

// loneImage matches a link's text that is one image, as in a badge.
var loneImage = regexp.MustCompile(`\A!\[[^\[\]]*\]\([^\[\]]*\)\z`)

// link handles [text](destination).
func (f *filter) link(b brackets, t target, startsLine bool) int {
	listed := f.policy.linkURL(t.destination)
	if listed == "" {
		return f.unlink(b, t.end, startsLine, hostToShow(t.destination))
	}

	// A renderer may see no link where it follows a label, is within other brackets, is split
	// between cells or lines, or holds a link or a tag. Its parts must then be safe as text.
	text := f.textIn(b)
	isUndisturbed := f.last != ']' && !f.inBrackets && !strings.ContainsAny(text, "|<\n")
	hasBrackets := strings.Contains(text, "[")
	textIsCertain := isUndisturbed && (!hasBrackets || loneImage.MatchString(text))
	targetIsCertain := isUndisturbed && !hasBrackets

	f.emit("[")
	f.filterBracketed(b, textIsCertain)
	f.emit("](", t.spell(listed, targetIsCertain))
	if !targetIsCertain && !f.endsWord(t.end) {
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
		f.emit(`\[`)
		f.filterBracketed(b, false)
		f.emit(`\]`)
	}
	if host == "" {
		return next
	}
	if text != "" || !dropBrackets {
		f.emit(" ")
	}
	f.emit("(`", host, "`)")
	return next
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

// image handles the ![ at i. An image by reference is written out inline, since renderers
// differ on which labels are equal.
func (f *filter) image(i int, startsLine bool) int {
	b, ok := f.matchBracket(i + 1)
	if !ok {
		f.emit(`!\[`)
		return i + len("![")
	}
	if t, ok := f.inlineTarget(b.close + 1); ok {
		return f.imageWithTarget(b, t, startsLine)
	}

	label, end := f.referenceLabel(b)
	if destination, ok := f.definitions[normalizeLabel(label)]; ok {
		return f.imageWithTarget(b, target{destination: destination, end: end}, startsLine)
	}
	if hasSecondBrackets := end > b.close+1; hasSecondBrackets {
		return f.unlink(b, end, startsLine, "")
	}
	// It may be no image at all, so all of it stays, as text.
	f.emit(`!\[`)
	f.filterBracketed(b, false)
	f.emit(`\`)
	return f.closingBracket(b.close)
}

// referenceLabel returns the label and the end of [text][label], [label][] or [label], given
// the first brackets.
func (w *window) referenceLabel(first brackets) (label string, end int) {
	open := first.close + 1
	if w.at(open) != '[' {
		return w.textIn(first), open
	}
	second := brackets{open: open, close: w.until(open+1, "[]")}
	if w.at(second.close) != ']' {
		return w.textIn(first), open
	}
	if w.textIn(second) == "" {
		return w.textIn(first), second.close + 1
	}
	return w.textIn(second), second.close + 1
}

func (f *filter) imageWithTarget(alt brackets, t target, startsLine bool) int {
	listed := f.policy.imageURL(t.destination)
	if listed == "" {
		return f.unlink(alt, t.end, startsLine, "")
	}
	f.emit("![", escapeAlt(f.textIn(alt)), "](", t.spell(listed, true), ")")
	return t.end
}

var altEscaper = strings.NewReplacer(
	`\`, `\\`,
	"[", `\[`,
	"]", `\]`,
	"|", `\|`,
	"<", "&lt;",
	"&#", "&amp;#",
	"`", "",
	"\r", "",
	"\n", " ",
)

// escapeAlt leaves nothing in an alt text that could keep a renderer from seeing the image.
func escapeAlt(alt string) string {
	if !strings.ContainsAny(alt, "\\[]|<`\n") && !strings.Contains(alt, "&#") {
		return alt
	}
	cleaned := invisible.Clean(decode(alt)) // an entity can stand for a character that hides text
	return altEscaper.Replace(string(cleaned))
}
