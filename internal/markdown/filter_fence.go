package markdown

import (
	"strings"

	"github.com/sinksafe/sinksafe/internal/mermaid"
)

// A fence is an open block of fenced code. Renderers differ on where an untidy one ends, so
// its lines are normalized, in ways that CommonMark renders the same.
type fence struct {
	marker string // such as ```; empty if no fence is open
	prefix string // what continues its containers, up to the marker's column
	indent int    // of the marker, within those containers
	// language is the first word of its info string, in lower case. filter.code chooses by it
	// how the lines are handled.
	language string
	diagramFence
}

func (f fence) isOpen() bool { return f.marker != "" }

// allSeeFence reports whether every renderer opens a fence at c. One that has closed a
// container would see the marker as further indented.
func (f *filter) allSeeFence(c cursor) bool {
	if !c.mayHaveMarker() || f.fenceMarkerLength(c.index) == 0 {
		return false
	}
	if c.column == 0 {
		return true
	}
	if f.inQuote() { // marked counts a tab from the > before it
		return !f.disputed && !strings.Contains(f.text[:c.index], "\t")
	}
	isFenceAtTopLevelToo := c.column <= maxMarkerIndent && !f.line.opensContainer
	return !f.disputed || isFenceAtTopLevelToo
}

// someSeeFence reports whether a renderer could open a fence at a run of backticks and tildes.
func (f *filter) someSeeFence(start, end int) bool {
	if end-start < minFenceLength {
		return false
	}
	if f.at(start) == '~' {
		return true
	}
	return f.at(f.until(end, "`")) != '`' // with a later backtick, it is a code span
}

// openFence handles the whole line that opens a fence at c.
func (f *filter) openFence(c cursor) int {
	if c.column == 0 {
		f.agreeOnTopLevel()
	}
	markerEnd := c.index + f.fenceMarkerLength(c.index)
	f.fence = fence{
		marker: f.text[c.index:markerEnd],
		prefix: strings.Map(blankItemMarker, f.text[:c.index]),
		indent: c.indent(),
	}
	f.mode = inCode
	f.inParagraph = false
	f.inTable = false

	// The line is cut at a |, with which markdown-it would take it for a table's header, and
	// at the separators that end a line in JavaScript.
	end := f.lineEnd(c.index)
	line := f.text[:end]
	if i := strings.IndexAny(line, "|\u2028\u2029"); i >= 0 {
		line = line[:i]
	}
	f.fence.language = languageOf(line[markerEnd:])
	f.fence.isDrawn = mermaid.IsDiagram(decode(line[markerEnd:]))
	if f.fence.isDrawn && f.fence.language == mathLanguage { // it cannot be judged as both
		line = line[:markerEnd] + mathLanguage
	}
	f.emit(line)
	return end
}

// languageOf returns the language that a client finds in the info string of a fence.
func languageOf(info string) string {
	for word := range strings.FieldsSeq(decode(info)) {
		return strings.ToLower(word)
	}
	return ""
}

// blankItemMarker maps the prefix that opens some containers to one that continues them.
func blankItemMarker(r rune) rune {
	if r == '>' || r == '\t' {
		return r
	}
	return ' '
}

// forceFenceClosed writes the closing marker of a fence whose container has ended. That ends
// the code in CommonMark, but some renderers would carry on with it.
func (f *filter) forceFenceClosed(continuedContainers int) {
	f.emit(f.fence.prefix, f.fence.marker, "\n")
	f.fence = fence{}
	f.disputed = continuedContainers > 0
}

// fenceLine handles the prefix of a line in a fence. It takes a cursor past the containers.
func (f *filter) fenceLine(c cursor) int {
	f.mode = inCode
	if f.at(c.index) == '\n' {
		return f.keep(0, c.index)
	}
	if end, ok := f.closingMarkerEnd(c); ok {
		return f.closeFence(c, end)
	}
	if c.indent() < f.fence.indent { // CommonMark strips the fence's indent, if it is there
		f.emit(f.fence.prefix)
		return c.index
	}
	return f.keep(0, c.index)
}

// closingMarkerEnd reports whether some renderer could close the fence at c, and returns the
// end of that line.
func (f *filter) closingMarkerEnd(c cursor) (int, bool) {
	maxIndent := f.fence.indent + maxMarkerIndent
	if len(f.containers) > 0 && strings.Contains(f.text[:c.index], "\t") {
		maxIndent += tabStop // renderers differ on the width of a tab in a container
	}
	if c.indent() > maxIndent {
		return 0, false
	}
	runLength := f.skip(c.index, f.fence.marker[:1]) - c.index
	if runLength < len(f.fence.marker) {
		return 0, false
	}
	end := f.skip(c.index, "`~ \t")
	return end, endsLine(f.at(end))
}

// closeFence emits the closing line, from c to end, in a form on which every renderer agrees.
func (f *filter) closeFence(c cursor, end int) int {
	closed := f.fence
	f.fence = fence{}

	afterMarker := strings.TrimLeft(f.text[c.index:end], closed.marker[:1])
	isAligned := f.text[:c.index] == closed.prefix
	isAlone := strings.Trim(afterMarker, " ") == "" && f.at(end) == '\n'
	if isAligned && isAlone {
		return f.keep(0, end)
	}

	f.emit(closed.prefix, closed.marker)
	if f.at(end) == truncated { // the rest of the line becomes a line of its own
		f.emit("\n")
		f.mode = atLineStart
		f.disputed = true
	}
	return end
}
