package markdown

import "strings"

// The numbers of CommonMark.
const (
	tabStop         = 4
	maxMarkerIndent = 3 // before the marker of a block
	codeIndent      = 4 // before indented code
	maxItemDigits   = 9 // in the number of a list item
	maxHeadingLevel = 6
	minRuleLength   = 3
	minFenceLength  = 3
)

// A cursor is a place in a line's prefix, just past any white space.
type cursor struct {
	index  int
	column int
	base   int // the column at which the innermost container's content starts
}

// indent returns the width of the white space between the innermost container and c.
func (c cursor) indent() int { return c.column - c.base }

// mayHaveMarker reports whether c is indented little enough for a block to start there.
func (c cursor) mayHaveMarker() bool { return c.indent() <= maxMarkerIndent }

// past moves c over n bytes and the white space after them.
func (w *window) past(c cursor, n int) cursor {
	c.index += n
	c.column += n
	for {
		switch w.at(c.index) {
		case ' ':
			c.column++
		case '\t':
			c.column += tabStop - c.column%tabStop
		default:
			return c
		}
		c.index++
	}
}

// pastQuoteMarker moves c over a >. One space after it is part of the marker.
func (w *window) pastQuoteMarker(c cursor) cursor {
	next := w.past(c, len(">"))
	next.base = min(c.column+len("> "), next.column)
	return next
}

// pastItemMarker moves c over the marker of a list item, and reports whether there is one.
func (w *window) pastItemMarker(c cursor) (cursor, bool) {
	length := w.itemMarkerLength(c.index)
	if length == 0 {
		return c, false
	}
	next := w.past(c, length)
	next.base = next.column

	// If the item starts with indented code or a blank line, only one space is the marker's.
	markerEnd := c.column + length
	if next.column-markerEnd > codeIndent || w.at(next.index) == '\n' {
		next.base = markerEnd + 1
	}
	return next, true
}

// pastAnyMarker moves c over the marker of a quote or an item, and reports whether there is one.
func (w *window) pastAnyMarker(c cursor) (cursor, bool) {
	if w.at(c.index) == '>' {
		return w.pastQuoteMarker(c), true
	}
	return w.pastItemMarker(c)
}

// itemMarkerLength returns the length of a marker such as "-" or "12." at i, or 0.
func (w *window) itemMarkerLength(i int) int {
	digitCount := w.skip(i, digits) - i
	if digitCount > maxItemDigits {
		return 0
	}
	delimiters := "-+*"
	if digitCount > 0 {
		delimiters = ".)"
	}
	if !oneOf(w.at(i+digitCount), delimiters) {
		return 0
	}
	length := digitCount + 1
	if !isSpace(w.at(i+length)) || w.isRule(i) {
		return 0
	}
	return length
}

// isRule reports whether the line is a thematic break from i on, such as "* * *".
func (w *window) isRule(i int) bool {
	if !oneOf(w.at(i), "-*_") {
		return false
	}
	mark := w.text[i : i+1]
	end := w.skip(i, mark+blanks)
	return w.at(end) == '\n' && strings.Count(w.text[i:end], mark) >= minRuleLength
}

// isHeading reports whether a heading such as "## Title" starts at i.
func (w *window) isHeading(i int) bool {
	end := w.skip(i, "#")
	level := end - i
	return level >= 1 && level <= maxHeadingLevel && isSpace(w.at(end))
}

// isUnderline reports whether the line is a run of = or - from i on, as under a heading.
func (w *window) isUnderline(i int) bool {
	if !oneOf(w.at(i), "=-") {
		return false
	}
	end := w.skip(i, w.text[i:i+1])
	return w.peekPast(end, blanks) == '\n'
}

// fenceMarkerLength returns the length of the marker that opens a fence at i, or 0.
func (w *window) fenceMarkerLength(i int) int {
	if !oneOf(w.at(i), "`~") {
		return 0
	}
	mark := w.text[i : i+1]
	end := w.skip(i, mark)
	if end-i < minFenceLength {
		return 0
	}
	forbidden := "" // in the rest of the line
	if mark == "`" {
		forbidden = "`"
	}
	if w.at(w.until(end, forbidden)) != '\n' {
		return 0
	}
	return end - i
}
