package markdown

import (
	"slices"
	"strings"
)

// A fence is an open block of fenced code. Renderers differ on where a sloppy one
// ends, so its lines are straightened, in ways that CommonMark renders the same.
type fence struct {
	marker string // empty if there is none
	prefix string // which continues its containers, up to the marker's column
	indent int    // of the marker within them
}

// fenceAt returns the length of the marker that opens a fence at i, or 0.
func (f *filter) fenceAt(i int) int {
	mark := f.at(i)
	if !oneOf(mark, "`~") {
		return 0
	}
	end := f.skip(i, string(mark))
	if end-i < 3 || f.at(f.until(end, strings.Trim(string(mark), "~"))) != '\n' {
		return 0
	}
	return end - i
}

// trustsFence reports whether every renderer opens a fence at c. One that has
// closed a container would see it as further indented.
func (f *filter) trustsFence(c cursor) bool {
	if c.column == 0 {
		f.irregular, f.deepest = false, 0
	}
	if slices.Contains(f.containers, quote) { // marked counts a tab from the > before it
		return !f.irregular && !strings.Contains(f.text[:c.i], "\t")
	}
	return !f.irregular || c.column <= 3 && !f.opened
}

func (f *filter) openFence(c cursor) int {
	end := f.until(c.i, "")
	f.fence = fence{marker: f.text[c.i : c.i+f.fenceAt(c.i)], indent: c.indent()}
	f.fence.prefix = strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, f.text[:c.i])
	f.mode, f.paragraph, f.table = inCode, false, false
	// With a |, markdown-it would take the line for a table's header.
	line := f.text[:end]
	if i := strings.IndexAny(line, "|\u2028\u2029"); i >= 0 {
		line = line[:i]
	}
	f.emit(line)
	return end
}

// fenceLine takes a cursor past the fence's containers.
func (f *filter) fenceLine(c cursor) int {
	f.mode = inCode
	if f.at(c.i) == '\n' {
		return f.keep(0, c.i)
	}
	open := f.fence
	tabbed := len(f.containers) > 0 && strings.Contains(f.text[:c.i], "\t") && c.indent() <= open.indent+7
	if (c.indent() <= open.indent+3 || tabbed) && f.skip(c.i, open.marker[:1])-c.i >= len(open.marker) {
		if end := f.skip(c.i, "`~ \t"); ends(f.at(end)) {
			f.fence = fence{}
			rest := strings.TrimLeft(f.text[c.i:end], open.marker[:1])
			if f.text[:c.i] == open.prefix && strings.Trim(rest, " ") == "" && f.at(end) == '\n' {
				return f.keep(0, end)
			}
			if f.emit(open.prefix, open.marker); f.at(end) == cut {
				f.emit("\n")
				f.mode, f.irregular = atLine, true
			}
			return end
		}
	}
	if c.indent() < f.fence.indent { // CommonMark strips this much, if it is there
		f.emit(f.fence.prefix)
		return f.keep(c.i, c.i+1)
	}
	return f.keep(0, c.i+1)
}
