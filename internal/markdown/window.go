package markdown

import "strings"

// These stand past the end of a window's text. Cleaned text has neither byte.
const (
	truncated = 0x00 // there is more, but it is too far ahead
	pending   = 0xFF // there may be more, which has not arrived
)

// A window is the text that one step of the filter can see.
//
// Looking past its end is allowed, and has an effect: if the stream may still bring more, the
// window becomes starved and the step is discarded. So a step looks no further than it needs
// to, since whatever it looks at is held back until it has arrived.
type window struct {
	text    string
	beyond  byte // what lies past the text: '\n' at the end of the input, truncated or pending
	starved bool
}

// at returns the byte at i. A carriage return reads as '\n', and pending input as truncated.
func (w *window) at(i int) byte {
	if i < len(w.text) {
		if w.text[i] == '\r' {
			return '\n'
		}
		return w.text[i]
	}
	if w.beyond == pending {
		w.starved = true
		return truncated
	}
	return w.beyond
}

// endsLine reports whether c is the end of a line, or of as much of it as can be seen.
func endsLine(c byte) bool { return c == '\n' || c == truncated }

// skip returns the index of the first byte from i on that is not in set.
func (w *window) skip(i int, set string) int {
	for strings.IndexByte(set, w.at(i)) >= 0 {
		i++
	}
	return i
}

// peekPast returns the first byte from i on that is not in set.
func (w *window) peekPast(i int, set string) byte { return w.at(w.skip(i, set)) }

// until returns the index of the first byte from i on that is in set or ends the line.
func (w *window) until(i int, set string) int {
	for {
		c := w.at(i)
		if endsLine(c) || oneOf(c, set) {
			return i
		}
		i++
	}
}

// untilUnescaped is like until, and passes over a byte that a backslash escapes.
func (w *window) untilUnescaped(i int, set string) int {
	for {
		c := w.at(i)
		if endsLine(c) || oneOf(c, set) {
			return i
		}
		if w.isEscapeAt(i) {
			i++
		}
		i++
	}
}

// isEscapeAt reports whether a backslash at i escapes the next byte.
func (w *window) isEscapeAt(i int) bool { return w.at(i) == '\\' && isPunct(w.at(i+1)) }

// lineEnd returns the index of the end of the line that i is in.
func (w *window) lineEnd(i int) int { return w.until(i, "") }

// nextLine returns the start of the line after the one that ends at lineEnd.
func (w *window) nextLine(lineEnd int) int {
	if lineEnd < len(w.text) && w.text[lineEnd] == '\r' { // in cleaned text, an LF follows
		return lineEnd + len("\r\n")
	}
	return lineEnd + len("\n")
}

// wholeWindow returns a window on a text that has no more to come.
func wholeWindow(text string) window { return window{text: text, beyond: '\n'} }

// hasPrefixAt reports whether prefix stands at i. It looks no further than the first difference.
func (w *window) hasPrefixAt(i int, prefix string) bool {
	for n := range len(prefix) {
		if w.at(i+n) != prefix[n] {
			return false
		}
	}
	return true
}
