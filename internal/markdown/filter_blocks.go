package markdown

import (
	"slices"
	"strings"
)

const (
	// quote stands for a block quote in a list of containers.
	quote = 0
	// maxContainers is how many quotes and list items the filter follows into each other.
	maxContainers = 32
)

// blocks is what CommonMark knows of the open blocks, and how far other renderers may differ.
// The filter tracks them only to tell code, which it must not change, from text.
type blocks struct {
	// containers are the open quotes and list items, the outermost first. A list item is the
	// width by which its content is indented.
	containers  []int
	fence       fence
	inParagraph bool
	inTable     bool // to some renderer
	// afterBlank is set if the last line was blank, or indented code.
	afterBlank bool
	// line describes the current line, or at the start of a line the previous one.
	line lineFacts

	// disputed is set if some renderer may have other containers open than CommonMark has.
	// Until it is cleared, less is trusted to be code.
	disputed bool
	// deepestContent is the furthest column at which any renderer could take a list item's
	// content to start.
	deepestContent int
}

type lineFacts struct {
	standsAlone    bool // it is a heading or a row, so nothing in it goes on to the next line
	isProse        bool // it starts with a letter, near the margin
	opensContainer bool
	isTask         bool   // it starts with [ ], after which marked looks for a block
	continuesText  bool   // it is not the first line of its paragraph
	continuation   string // the prefix of a later line in the same containers
	// A code span of these kinds would be torn apart if the line became a table's header.
	spanHasPipe bool
	spanWraps   bool // it began on an earlier line
}

func (b *blocks) inQuote() bool { return slices.Contains(b.containers, quote) }

// inRow reports whether some renderer may split the current line into cells.
func (b *blocks) inRow() bool { return b.inTable || b.line.standsAlone && b.inParagraph }

// agreeOnTopLevel records that every renderer has closed all of its containers.
func (b *blocks) agreeOnTopLevel() {
	b.disputed = false
	b.deepestContent = 0
}

// isPastEveryContainer reports whether c is indented as far as code, in whatever list items a
// renderer has open.
func (b *blocks) isPastEveryContainer(c cursor) bool {
	return c.column >= b.deepestContent+codeIndent
}

// isInert reports whether no renderer can start a container or a fence at c.
func (b *blocks) isInert(c cursor) bool {
	return b.isPastEveryContainer(c) && !b.disputed && !b.inQuote()
}

// startLine handles the prefix of a line, and chooses the mode for the rest. It returns 0 if
// there is no prefix.
func (f *filter) startLine() int {
	c, continued := f.continueContainers()
	if f.fence.isOpen() {
		if continued == len(f.containers) && f.at(c.index) != truncated {
			return f.fenceLine(c)
		}
		f.forceFenceClosed(continued)
	}

	previous := f.blocks
	f.mode = inText
	f.startsLine = true
	f.afterBlank = false
	f.line = lineFacts{}
	if f.returnsToTopLevel(c, &previous) {
		f.agreeOnTopLevel()
	}

	if end, ok := f.delimiterRowEnd(c, &previous); ok {
		// A row of hyphens alone is more likely to underline a heading.
		looksLikeTable := strings.ContainsAny(f.text[c.index:end], "|:") || !c.mayHaveMarker()
		tearsCodeSpan := previous.line.spanWraps || previous.line.spanHasPipe && looksLikeTable
		if tearsCodeSpan {
			f.disputed = true
			f.emit(f.text[:c.index], `\`)
			return f.keep(c.index, end)
		}
		leavesContainer := continued < len(f.containers)
		if looksLikeTable || leavesContainer && !f.isRule(c.index) {
			f.inTable = true
			f.disputed = f.disputed || previous.line.opensContainer
		}
	}

	c = f.updateContainers(c, continued, &previous)
	if f.math.formulaLeft == 0 && (f.afterBlank || f.line.opensContainer && !f.disputed && !previous.inTable) {
		f.paragraph = paragraph{}
	}
	return f.startLeaf(c, &previous)
}

// continueContainers moves past the markers of the open containers, and returns how many of
// them the line continues.
func (f *filter) continueContainers() (cursor, int) {
	c := f.past(cursor{}, 0)
	for n, width := range f.containers {
		if width == quote {
			if !c.mayHaveMarker() || f.at(c.index) != '>' {
				return c, n
			}
			c = f.pastQuoteMarker(c)
			continue
		}
		if c.indent() < width && f.at(c.index) != '\n' {
			return c, n
		}
		c.base += width
	}
	return c, len(f.containers)
}

// returnsToTopLevel reports whether the line is outside all containers to every renderer.
func (f *filter) returnsToTopLevel(c cursor, previous *blocks) bool {
	if c.index > 0 || f.at(0) == '\n' {
		return false
	}
	return previous.afterBlank || !f.disputed && f.at(0) == '#'
}

// delimiterRowEnd reports whether some renderer could take the line for the row under a
// table's header, such as |---|:-:|, and returns its end.
func (f *filter) delimiterRowEnd(c cursor, previous *blocks) (int, bool) {
	end := f.skip(c.index, "|-: \t>")
	followsText := previous.inParagraph || previous.line.standsAlone
	if !followsText || !endsLine(f.at(end)) {
		return 0, false
	}
	return end, strings.Contains(f.text[c.index:end], "-")
}

// updateContainers opens the containers that the line starts, and closes those that it does
// not continue. It returns the cursor past all of their markers.
func (f *filter) updateContainers(c cursor, continued int, previous *blocks) cursor {
	endsTable := f.endsEveryTable(c)
	c, opened := f.openContainers(c, continued)
	opensAny := len(opened) > 0
	isBlank := f.at(c.index) == '\n'

	if !opensAny && !isBlank && f.continuesParagraph(c) {
		// A "lazy" line keeps its paragraph's containers open without repeating their markers.
		isLazy := continued < len(f.containers)
		if isLazy && !f.allAllowLazyLine(c, previous) {
			f.disputed = true
		}
		return c
	}

	f.containers = slices.Clip(f.containers[:continued]) // so that append leaves the saved state alone
	f.containers = append(f.containers, opened...)
	f.line.opensContainer = opensAny
	f.inParagraph = false
	f.afterBlank = isBlank && !opensAny
	if isBlank || endsTable {
		f.inTable = false
	}
	if isBlank && opensAny { // renderers differ on what follows an empty item
		f.disputed = true
	}
	return c
}

// endsEveryTable reports whether the line is a bullet or a heading at the margin, which no
// renderer takes as a row.
func (f *filter) endsEveryTable(c cursor) bool {
	if c.column > 0 {
		return false
	}
	isBullet := oneOf(f.at(0), "-*") && f.at(1) == ' '
	return (isBullet || f.isHeading(0)) && !f.disputed
}

// continuesParagraph takes a line that is not blank, and opens no container.
func (f *filter) continuesParagraph(c cursor) bool {
	if !f.inParagraph {
		return false
	}
	if !c.mayHaveMarker() {
		return true
	}
	startsBlock := f.isHeading(c.index) || f.isRule(c.index) || f.fenceMarkerLength(c.index) > 0
	return !startsBlock
}

// allAllowLazyLine reports whether every renderer keeps the containers open over a lazy line.
// They agree only on prose that follows prose, within one container.
func (f *filter) allAllowLazyLine(c cursor, previous *blocks) bool {
	isProseAfterProse := isLetter(f.at(c.index)) && previous.line.isProse
	return isProseAfterProse && !f.inTable && len(f.containers) == 1
}

// openContainers moves past the markers of new containers, and returns those containers.
func (f *filter) openContainers(c cursor, continued int) (cursor, []int) {
	var opened []int
	for c.mayHaveMarker() && continued+len(opened) < maxContainers {
		if f.at(c.index) == '>' {
			opened = append(opened, quote)
			c = f.pastQuoteMarker(c)
		} else {
			content, isItem := f.pastItemMarker(c)
			if !isItem {
				break
			}
			interrupts := f.inParagraph && len(opened) == 0 && continued == len(f.containers)
			if interrupts && !f.itemMayInterrupt(c, content) {
				break
			}
			f.noteItem(c, content)
			opened = append(opened, content.base-c.base)
			c = content
		}

		// Renderers differ on the width of a tab that follows a marker.
		markers := strings.TrimLeft(f.text[:c.index], blanks)
		if strings.Contains(markers, "\t") {
			f.disputed = true
		}
	}
	return c, opened
}

// itemMayInterrupt reports whether a list item can end a paragraph. It must have content, and
// be a bullet or the number 1.
func (f *filter) itemMayInterrupt(marker, content cursor) bool {
	if f.at(content.index) == '\n' {
		return false
	}
	first := f.at(marker.index)
	if !isDigit(first) {
		return true
	}
	return first == '1' && !isDigit(f.at(marker.index+1))
}

// noteItem records how far renderers could differ over a new list item.
func (b *blocks) noteItem(marker, content cursor) {
	if marker.column == 0 && !b.disputed { // every earlier item has ended
		b.deepestContent = 0
	}
	b.deepestContent = max(b.deepestContent, content.base)
	if content.indent() > 0 {
		b.disputed = true
	}
}

// startLeaf starts the content of a line. It takes a cursor past all of the line's containers.
func (f *filter) startLeaf(c cursor, previous *blocks) int {
	switch {
	case f.at(c.index) == '\n':
		f.mode = inCode // which passes the end of the line on
		return f.keep(0, c.index)
	case f.allSeeFence(c):
		return f.openFence(c)
	case f.allSeeIndentedCode(c, previous):
		f.mode = inCode
		f.afterBlank = true
		return f.keep(0, c.index)
	default:
		f.noteTextLine(c)
		return f.startText(c)
	}
}

// allSeeIndentedCode reports whether every renderer takes the line as indented code.
func (f *filter) allSeeIndentedCode(c cursor, previous *blocks) bool {
	if c.mayHaveMarker() || f.inParagraph || f.line.opensContainer || f.math.formulaLeft > 0 {
		return false
	}
	if !f.isInert(c) || f.at(c.index) == truncated {
		return false
	}
	followsTopLevel := previous.deepestContent == 0 && len(previous.containers) == 0 && !previous.inTable
	return previous.afterBlank || followsTopLevel
}

// noteTextLine records what kind of text the line is.
func (f *filter) noteTextLine(c cursor) {
	f.line.continuesText = f.inParagraph
	underlines := f.inParagraph && f.isUnderline(c.index)
	if c.mayHaveMarker() {
		allSeeUnderline := underlines && !f.inTable && !f.disputed
		f.inParagraph = !f.isHeading(c.index) && !f.isRule(c.index) && !allSeeUnderline
	}

	first := f.at(c.index)
	f.line.standsAlone = !f.inParagraph || f.inTable || first == '|'
	f.line.isProse = isLetter(first) && c.column < codeIndent
	if first == truncated { // the prefix fills the window, so anything may follow
		f.disputed = true
		f.deepestContent = maxLookahead
	}
}

// startText emits the prefix of a line of text. What is only text to CommonMark may be more
// containers, or a fence, to another renderer.
func (f *filter) startText(c cursor) int {
	inert := f.isInert(c)
	for count := 0; !inert; count++ {
		next, isMarker := f.pastAnyMarker(c)
		if !isMarker {
			break
		}
		if count == maxContainers {
			return f.escapeMarker(c)
		}
		f.disputed = true
		f.deepestContent = max(f.deepestContent, next.base)
		c = next
	}

	f.keep(0, c.index)
	if oneOf(f.at(c.index), `$\`) {
		f.line.continuation = strings.Map(blankItemMarker, f.text[:c.index])
	}
	runEnd := f.skip(c.index, "`~")
	if !inert && f.someSeeFence(c.index, runEnd) {
		return f.escapeEach(c.index, runEnd)
	}
	return c.index
}

// escapeMarker emits the prefix up to the container's marker at c, and makes that marker text.
func (f *filter) escapeMarker(c cursor) int {
	delimiter := f.skip(c.index, digits)
	f.emit(f.text[:delimiter], `\`)
	return f.keep(delimiter, delimiter+1)
}

// allContinueParagraph reports whether every renderer takes the line that starts at i as more
// of the current paragraph.
func (f *filter) allContinueParagraph(i int) bool {
	if f.line.standsAlone {
		return false
	}
	c := f.past(cursor{index: i}, 0)
	first := f.at(c.index)
	if endsLine(first) || f.inQuote() || f.disputed {
		return false
	}
	mayBeDelimiterRow := oneOf(first, "|-:")
	if f.isPastEveryContainer(c) && !mayBeDelimiterRow {
		return true
	}

	contentColumn := 0
	for _, width := range f.containers {
		contentColumn += width
	}
	startsNoBlock := isLetter(first) || startsHanOrHangul(first) || oneOf(first, `"'()\{}`) || first == '$' && f.at(c.index+1) != '$'
	return c.column >= contentColumn && startsNoBlock
}
