package markdown

import (
	"strings"
)

// Clients differ on what is a formula, and some know none. So the filter never relies on one:
//
//   - What it takes for a formula is made safe as markdown too (filter_tex.go).
//   - What it takes for text is made safe as TeX too, once there has been an opener.
//   - A client's formula may start in text and end in code or in a link, and so expose the rest
//     of that. Where one may be open, those are trusted less (filter_math_code.go).
//   - A block of maths that is not closed takes in later fences, so none is left so (filter_display.go).

// math is what the filter knows of formulas, beyond the current paragraph.
type math struct {
	judge texJudge
	// formulaLeft counts the bytes of input up to the end of the current formula.
	formulaLeft int
	// hasDisplay is set once there has been a display formula, with which some clients drop
	// the rest of a line.
	hasDisplay bool
	// dropsBlanks is set if the blanks after the current formula are to be left out.
	dropsBlanks bool
}

func (w *window) isMathOpenerAt(i int) bool {
	c := w.at(i)
	return c == '$' || c == '\\' && oneOf(w.at(i+1), "([")
}

// mathOpener handles the $, \( or \[ at i.
func (f *filter) mathOpener(i int, startsLine bool) int {
	f.paragraph.hasOpener = true
	found, ok := f.readFormula(i, f.last)
	if ok && !f.isSplitIntoCells(found) {
		if found.delimiters == doubleDollars {
			return f.doubleDollars(found, startsLine)
		}
		return f.openFormula(found, startsLine)
	}
	if f.text[i] == '$' {
		return f.looseDollars(i, startsLine)
	}

	end := i + len(texParens.opener)
	if f.text[i+1] == '[' && startsLine {
		if !f.closesBeforeCode(end) { // it would open a block
			f.emit(openBracketEntity)
			return end
		}
		f.math.hasDisplay = true
	}
	f.paragraph.hasLooseOpener = true
	return f.keep(i, end)
}

// isSplitIntoCells reports whether what looks like a formula has the border of a table's cell.
func (f *filter) isSplitIntoCells(found formula) bool {
	return f.inRow() && strings.Contains(f.text[found.start:found.end], " | ")
}

// closesBeforeCode reports whether plain text and a \] follow from i on, as in \[1\].
func (w *window) closesBeforeCode(i int) bool {
	return w.hasPrefixAt(w.until(i, "\\`[]<$"), texBrackets.closer)
}

// looseDollars handles a run of $ that starts no formula, such as that of a price.
func (f *filter) looseDollars(i int, startsLine bool) int {
	end := f.skip(i, "$")
	f.paragraph.hasLooseOpener = true
	standsAlone := (startsLine || f.line.isTask) && f.peekPast(end, blanks) == '\n'
	if standsAlone || startsLine && end-i > 1 { // it would open a block
		return f.escapeEach(i, end)
	}
	return f.keep(i, end)
}

// openFormula starts a formula that stays on the lines that it has.
func (f *filter) openFormula(found formula, startsLine bool) int {
	if !f.allCloseInline(found, startsLine) {
		f.paragraph.hasLooseOpener = true
	}
	f.emit(found.opener)
	return f.startTeX(found, found.start)
}

// startTeX reads a formula from start on. Its later lines are then read by formulaLine.
func (f *filter) startTeX(found formula, start int) int {
	if !f.hasPlainLines(found) { // a client without maths may start a list there
		f.disputed = true
	}
	f.math.hasDisplay = f.math.hasDisplay || found.isDisplay
	f.math.formulaLeft = found.afterCloser() - start
	return f.restOfFormulaLine(start)
}

// allCloseInline reports whether no client is left within a formula after this one.
func (f *filter) allCloseInline(found formula, startsLine bool) bool {
	tex := f.text[found.start:found.end]
	if strings.Contains(tex, "$") || strings.HasSuffix(tex, `\`) {
		return false
	}
	if found.opener[0] != '$' {
		return found.isDisplay || !strings.Contains(tex, "\n")
	}
	// A client that misses the opener takes the closer for one.
	mayBeCut := f.inBrackets || f.paragraph.mayCutFormula || f.paragraph.openBrackets > 0
	if mayBeCut || strings.ContainsAny(tex, "|*~\n") || strings.TrimSpace(tex) != tex {
		return false
	}
	followsSpace := f.last == ' ' && !startsLine
	startsBlock := startsLine && !f.line.continuesText && !f.disputed
	return (followsSpace || startsBlock) && oneOf(f.at(found.afterCloser()), " \n.,:?!")
}

// formulaLine handles a later line of a formula.
func (f *filter) formulaLine(i int, startsLine bool) int {
	if startsLine && f.hasPrefixAt(i, "[^") {
		f.emit("{}") // or it could start a footnote
	}
	return f.restOfFormulaLine(i)
}

// restOfFormulaLine emits as much of the current formula as is on the line.
func (f *filter) restOfFormulaLine(start int) int {
	end := start
	for end < start+f.math.formulaLeft && !endsLine(f.at(end)) {
		end++
	}
	f.emitTeX(f.text[start:end], end)
	f.math.formulaLeft -= end - start
	if f.math.formulaLeft == 0 && f.math.dropsBlanks {
		f.math.dropsBlanks = false
		return f.skip(end, blanks)
	}
	return end
}

// mathFenceLine handles a line in a fence that clients typeset. Of a line that is too long to
// judge, no backslash is left.
func (f *filter) mathFenceLine() int {
	end := f.lineEnd(0)
	switch {
	case end == 0:
		f.mode = atLineStart
		return f.keep(0, min(f.nextLine(0), len(f.text)))
	case f.at(end) == truncated:
		f.emit(strings.ReplaceAll(f.text[:end], `\`, " "))
	default:
		f.emit(f.math.judge.judgeToString(f.text[:end]))
	}
	return end
}
