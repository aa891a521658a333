package webtext

import "strings"

// A gap is what separates two pieces of text. Where several are asked for, the widest is written.
type gap int

const (
	noGap gap = iota
	wordGap
	lineGap
	paragraphGap
)

var gapTexts = [...]string{noGap: "", wordGap: " ", lineGap: "\n", paragraphGap: "\n\n"}

// A layout writes text with the gaps and marks that go between. These wait for the next text, so
// that elements with none leave no trace.
type layout struct {
	out strings.Builder

	gap  gap
	mark string // such as the dash of a list's item. No later gap parts it from its text.

	link       string // the target of the link that the next text belongs to, or ""
	isLinkOpen bool   // its bracket has been written
}

// separate asks for a gap before the next text.
func (l *layout) separate(g gap) {
	if l.mark == "" {
		l.gap = max(l.gap, g)
	}
}

// begin asks for a gap and a mark before the next text.
func (l *layout) begin(g gap, mark string) {
	l.gap = max(l.gap, g)
	l.mark = mark
}

// beginCell asks for a bar before the next text, on the same line. An empty cell keeps its bar,
// so that each value stays in its column.
func (l *layout) beginCell(isFirst bool) {
	if l.mark == cellMark {
		l.write("")
	}
	if !isFirst {
		l.gap = wordGap
	}
	l.mark = cellMark
}

const cellMark = "| "

// end drops the mark of an element that had no text, and asks for a gap.
func (l *layout) end(g gap) {
	l.mark = ""
	l.separate(g)
}

// writeWords writes text with each run of white space as one gap, as a browser shows it.
func (l *layout) writeWords(text string) {
	const whiteSpace = " \t\n\f\r"
	for text != "" {
		length := strings.IndexAny(text, whiteSpace)
		switch {
		case length == 0:
			l.separate(wordGap)
			text = strings.TrimLeft(text, whiteSpace)
		case length > 0:
			l.write(text[:length])
			text = text[length:]
		default:
			l.write(text)
			text = ""
		}
	}
}

// write writes text as it is, after all that waits for it.
func (l *layout) write(text string) {
	if l.gap >= lineGap && l.isLinkOpen { // a link in markdown is on one line
		l.endLink()
	}
	if l.out.Len() > 0 {
		l.out.WriteString(gapTexts[l.gap])
	}
	l.out.WriteString(l.mark)
	l.gap = noGap
	l.mark = ""
	if l.link != "" && !l.isLinkOpen {
		l.out.WriteString("[")
		l.isLinkOpen = true
	}
	l.out.WriteString(text)
}

// beginLink makes a link of the text that follows, unless the target is "".
func (l *layout) beginLink(target string) {
	l.endLink()
	l.link = target
}

func (l *layout) endLink() {
	if l.isLinkOpen {
		l.out.WriteString("](" + l.link + ")")
	}
	l.link = ""
	l.isLinkOpen = false
}
