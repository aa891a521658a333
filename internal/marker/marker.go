// Package marker writes and recognises what a redactor puts in place of a secret.
//
// A model that has read a marker does not have the secret. If it saves the text back, the
// marker replaces the secret for good, so the gate and the file sink look for markers too.
package marker

import (
	"bytes"
	"regexp"
	"unicode/utf8"
)

const (
	// Opening starts every marker.
	Opening = "[REDACTED:"
	closing = "]"

	// RuleName is the pattern of a rule's name. A name goes into the marker, so it must mean
	// nothing in JSON, HTML or markdown.
	RuleName = `[\pL\d][\pL\pM\d_ -]{0,63}`
)

// anyMarker also matches a marker that a model has escaped for markdown, a shell, a URL or HTML.
// It starts at the word, which no escaping changes.
var anyMarker = regexp.MustCompile(`REDACTED` + escapedColon + `(` + escapedName + `)` + escapedClosing)

const (
	escapedColon   = `(?:\\*:|%3[Aa])`
	escapedName    = `[\pL\d][\pL\pM\d_ \\-]{0,80}?`
	escapedClosing = `(?:\\*\]|%5[Dd]|&#93;|&#x5[Dd];|&rsqb;|\\+u005[Dd])`
)

// For returns the marker of a rule.
func For(rule string) string {
	return Opening + rule + closing
}

// Count returns how many markers are in text.
func Count(text []byte) int {
	return len(anyMarker.FindAllIndex(text, -1))
}

// First returns the first marker in text, or "".
func First(text string) string {
	found := anyMarker.FindStringSubmatch(text)
	if found == nil {
		return ""
	}
	return For(found[1])
}

// Added reports whether content has a line with a marker that old does not have, or has
// fewer times. Counting markers would miss one that moves into a secret's place.
func Added(old, content []byte) bool {
	present := markedLines(old)
	for line, times := range markedLines(content) {
		if times > present[line] {
			return true
		}
	}
	return false
}

// markedLines counts each line that holds a marker, apart from its ending and a BOM.
func markedLines(text []byte) map[string]int {
	lines := map[string]int{}
	for line := range bytes.Lines(text) {
		if anyMarker.Match(line) {
			lines[string(bytes.Trim(line, "\ufeff\r\n"))]++
		}
	}
	return lines
}

// maxBytes is the length of a marker whose rule has the longest name, in the widest characters.
const maxBytes = len(Opening) + 64*utf8.UTFMax + len(closing)

var plainMarker = regexp.MustCompile(regexp.QuoteMeta(Opening) + RuleName + regexp.QuoteMeta(closing))

// Around returns the bounds of the marker that a cut at an offset would split. If there is none,
// both are that offset. Half a marker would not be recognised when a model saves it.
func Around(text string, offset int) (start, end int) {
	from := max(offset-maxBytes, 0)
	to := min(offset+maxBytes, len(text))
	for _, found := range plainMarker.FindAllStringIndex(text[from:to], -1) {
		start = from + found[0]
		end = from + found[1]
		if start < offset && offset < end {
			return start, end
		}
	}
	return offset, offset
}
