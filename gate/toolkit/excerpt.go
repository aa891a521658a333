package toolkit

import (
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/modeltext"
)

// This file cuts text to a size. Give it only text that has been through prescreen.Text, since a
// redactor may not know the part of a secret that a cut leaves.

const (
	// minExcerptBytes are shown however low the limit is, so that reading on always gets further.
	minExcerptBytes = 128
	// escapedByteSize is the size of a byte that is not UTF-8, as the model is shown it.
	escapedByteSize = len(`\x{FF}`)
)

// escapeBytes writes each byte that is not UTF-8 as the gate does for any tool.
func escapeBytes(text string) string {
	escaped, _ := modeltext.Of([]byte(text)) // it cannot fail for bytes
	return escaped
}

// escapedSize returns the length of what escapeBytes makes of text.
func escapedSize(text string) int {
	if utf8.ValidString(text) {
		return len(text)
	}
	total := 0
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		total += escapedRuneSize(r, size)
		text = text[size:]
	}
	return total
}

func escapedRuneSize(r rune, size int) int {
	if r == utf8.RuneError && size == 1 {
		return escapedByteSize
	}
	return size
}

// startWithin returns the start of text that fits in room once it is escaped. It ends with a line
// unless that would waste half of the room, and never within a character or a redactor's marker.
func startWithin(text string, room int) string {
	end := 0
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		room -= escapedRuneSize(r, size)
		if room < 0 {
			break
		}
		end += size
	}
	if end == len(text) {
		return text
	}
	lineEnd := strings.LastIndexByte(text[:end], '\n') + 1
	if lineEnd > end/2 {
		return text[:lineEnd]
	}
	end, _ = marker.Around(text, end)
	return text[:end]
}

// endWithin is startWithin for the end of text.
func endWithin(text string, room int) string {
	start := len(text)
	for start > 0 {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		room -= escapedRuneSize(r, size)
		if room < 0 {
			break
		}
		start -= size
	}
	if start == 0 {
		return text
	}
	partLine, wholeLines, _ := strings.Cut(text[start-1:], "\n")
	if len(wholeLines) > len(partLine) {
		return wholeLines
	}
	_, start = marker.Around(text, start)
	return text[start:]
}

// asLines returns text with a line break at its end, unless it is empty.
func asLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
