package markdown

import (
	"slices"
	"strings"
)

const (
	quote         = 0 // as a container; any other is the width of a list item's marker
	maxContainers = 32
)

// blocks is what CommonMark knows of the open blocks, and how far others may differ.
type blocks struct {
	containers []int
	fence      fence
	paragraph  bool
	oneLine    bool // the line is a heading or a row, so nothing in it goes on to the next
	table      bool
	afterBlank bool // the last line was blank, or indented code

	// deepest is the furthest column at which any renderer could take a list item's
	// content to start.
	deepest int
	// irregular says that some renderer may have closed a container that is open here.
	irregular bool
	// These say that a code span on the last line has a |, or began on an earlier line, and so
	// would not survive in a table's header.
	fragile, wrapped bool
	// plain says that the last line was prose from its first letter on.
	plain bool
	// opened says that the last line started a container.
	opened bool
}

// A cursor is a place in a line's prefix, just past any white space.
type cursor struct {
	i, column int
	base      int // the column at which the innermost container's content starts
}

func (c cursor) indent() int { return c.column - c.base }

// past moves over n bytes and the white space after them.
func (f *filter) past(c cursor, n int) cursor {
	for c.i, c.column = c.i+n, c.column+n; oneOf(f.at(c.i), " \t"); c.i++ {
		if c.column++; f.at(c.i) == '\t' {
			c.column = (c.column + 3) &^ 3
		}
	}
	return c
}

func (f *filter) pastQuote(c cursor) cursor {
	next := f.past(c, 1)
	next.base = min(c.column+2, next.column)
	return next
}

// pastItem reports false if there is no list marker at c.
func (f *filter) pastItem(c cursor) (next cursor, ok bool) {
	n := f.skip(c.i, "0123456789") - c.i
	if mark := f.at(c.i + n); n > 9 || n > 0 && !oneOf(mark, ".)") || n == 0 && !oneOf(mark, "-+*") || !isSpace(f.at(c.i+n+1)) || f.isRule(c.i) {
		return c, false
	}
	next = f.past(c, n+1)
	if next.base = next.column; next.column-c.column-n > 5 || f.at(next.i) == '\n' {
		next.base = c.column + n + 2
	}
	return next, true
}

func (f *filter) isRule(i int) bool {
	mark := string(f.at(i))
	if !oneOf(f.at(i), "-*_") {
		return false
	}
	end := f.skip(i, mark+" \t")
	return f.at(end) == '\n' && strings.Count(f.text[i:end], mark) >= 3
}

// continued moves past the marks of the open containers, and returns how many it found.
func (f *filter) continued() (c cursor, n int) {
	for c = f.past(cursor{}, 0); n < len(f.containers); n++ {
		switch width := f.containers[n]; {
		case width == quote && c.indent() <= 3 && f.at(c.i) == '>':
			c = f.pastQuote(c)
		case width != quote && (c.indent() >= width || f.at(c.i) == '\n'):
			c.base += width
		default:
			return c, n
		}
	}
	return c, n
}

// startLine reads a line's prefix, and chooses the mode for the rest.
func (f *filter) startLine() int {
	c, kept := f.continued()
	if f.fence.marker != "" {
		if kept == len(f.containers) && f.at(c.i) != cut {
			return f.fenceLine(c)
		}
		// Some renderers would carry on with the code, so end it for them all.
		f.emit(f.fence.prefix, f.fence.marker, "\n")
		f.fence, f.irregular = fence{}, kept > 0
	}
	was := f.blocks
	f.mode, f.startsLine, f.fragile, f.opened, f.oneLine, f.afterBlank = inText, true, false, false, false, false
	f.plain, f.wrapped = false, false
	if c.i == 0 && f.at(0) != '\n' && (was.afterBlank || !f.irregular && f.at(0) == '#') {
		f.deepest, f.irregular = 0, false // every renderer is at the top level now
	}
	if end := f.skip(c.i, "|-: \t>"); (was.paragraph || was.oneLine) && ends(f.at(end)) && strings.Contains(f.text[c.i:end], "-") {
		if was.wrapped || was.fragile && (strings.ContainsAny(f.text[c.i:end], "|:") || c.indent() > 3) {
			f.irregular = true
			f.emit(f.text[:c.i], `\`)
			return f.keep(c.i, end)
		}
		if strings.ContainsAny(f.text[c.i:end], "|:") || c.indent() > 3 || kept < len(f.containers) && !f.isRule(c.i) {
			f.table, f.irregular = true, f.irregular || was.opened
		}
	}

	outside := c.column == 0 && (oneOf(f.at(0), "-*") && f.at(1) == ' ' || f.isHeading(0)) && !f.irregular // of any table
	c, opened := f.open(c, kept)
	lazy := opened == nil && kept < len(f.containers)
	if blank := f.at(c.i) == '\n'; opened != nil || blank || !f.paragraph || c.indent() <= 3 && f.interrupts(c.i) {
		f.containers, f.paragraph, f.table, f.opened = append(slices.Clip(f.containers[:kept]), opened...), false, f.table && !blank && !outside, opened != nil
		f.afterBlank, f.irregular = blank && opened == nil, f.irregular || blank && opened != nil
	} else if lazy && (!isLetter(f.at(c.i)) || !was.plain || f.table || len(f.containers) != 1) {
		f.irregular = true
	}
	return f.leaf(c, was)
}

// open moves past the marks of new containers.
func (f *filter) open(c cursor, kept int) (_ cursor, opened []int) {
	for c.indent() <= 3 && kept+len(opened) < maxContainers {
		next, isItem := f.pastItem(c)
		interrupting := f.paragraph && opened == nil && kept == len(f.containers)
		switch {
		case f.at(c.i) == '>':
			c, opened = f.pastQuote(c), append(opened, quote)
		case isItem && (!interrupting || f.at(next.i) != '\n' && (!isDigit(f.at(c.i)) || f.at(c.i) == '1' && !isDigit(f.at(c.i+1)))):
			if c.column == 0 && !f.irregular {
				f.deepest = 0
			}
			c, opened, f.deepest = next, append(opened, next.base-c.base), max(f.deepest, next.base)
			f.irregular = f.irregular || c.indent() > 0
		default:
			return c, opened
		}
		f.irregular = f.irregular || strings.Contains(strings.TrimLeft(f.text[:c.i], " \t"), "\t")
	}
	return c, opened
}

// interrupts reports whether a line that is not a container's ends a paragraph.
func (f *filter) interrupts(i int) bool { return f.isHeading(i) || f.isRule(i) || f.fenceAt(i) > 0 }

func (f *filter) isHeading(i int) bool {
	end := f.skip(i, "#")
	return end > i && end-i <= 6 && isSpace(f.at(end))
}

// leaf takes a cursor past all of the line's containers.
func (f *filter) leaf(c cursor, was blocks) int {
	switch {
	case f.at(c.i) == '\n':
		f.mode = inCode
		return f.keep(0, c.i)
	case c.indent() <= 3 && f.fenceAt(c.i) > 0 && f.trustsFence(c):
		return f.openFence(c)
	case c.indent() > 3 && !f.paragraph && f.trustsIndent(c, was):
		f.mode, f.afterBlank = inCode, true
		return f.keep(0, c.i)
	}

	underline := f.paragraph && oneOf(f.at(c.i), "=-") && f.at(f.skip(f.skip(c.i, f.text[c.i:c.i+1]), " \t")) == '\n'
	heading := c.indent() <= 3 && f.isHeading(c.i)
	f.paragraph = c.indent() > 3 && f.paragraph || c.indent() <= 3 && !heading && !f.isRule(c.i) && (!underline || f.table || f.irregular)
	f.oneLine = !f.paragraph || f.table || f.at(c.i) == '|'
	f.plain = isLetter(f.at(c.i)) && c.column < 4
	if f.at(c.i) == cut {
		f.irregular, f.deepest = true, maxHold
	}

	// What is only text here may be more containers to another renderer.
	inert := c.column >= f.deepest+4 && !f.irregular && !slices.Contains(f.containers, quote)
	for n := 0; !inert; n++ {
		next, isItem := f.pastItem(c)
		if f.at(c.i) == '>' {
			next = f.pastQuote(c)
		} else if !isItem {
			break
		}
		if n == maxContainers {
			end := f.skip(c.i, "0123456789")
			f.emit(f.text[:end], `\`)
			return f.keep(end, end+1)
		}
		c, f.deepest, f.irregular = next, max(f.deepest, next.base), true
	}
	f.keep(0, c.i)
	if end := f.skip(c.i, "`~"); !inert && end-c.i >= 3 && (f.at(c.i) == '~' || f.at(f.until(end, "`")) != '`') {
		return f.escapeRun(c.i, end)
	}
	return c.i
}

// trustsIndent reports whether every renderer takes an indented line as code.
func (f *filter) trustsIndent(c cursor, was blocks) bool {
	return !f.irregular && !f.opened && c.column >= f.deepest+4 && !slices.Contains(f.containers, quote) && f.at(c.i) != cut &&
		(was.afterBlank || was.deepest == 0 && len(was.containers) == 0 && !was.table)
}

// goesOn reports whether every renderer takes the line that starts at i as more of
// the same paragraph.
func (f *filter) goesOn(i int) bool {
	if f.oneLine || i >= len(f.text) && f.at(i) == '\n' {
		return false
	}
	c := f.past(cursor{i: i}, 0)
	if first := f.at(c.i); ends(first) || slices.Contains(f.containers, quote) || f.irregular {
		return false
	}
	base := 0
	for _, width := range f.containers {
		base += width
	}
	return c.column >= f.deepest+4 && !oneOf(f.at(c.i), "|-:") || c.column >= base && (isLetter(f.at(c.i)) || f.at(c.i) >= 0xE4 && f.at(c.i) < 0xEF || oneOf(f.at(c.i), `"'()\{}$`))
}
