package markdown

import (
	"regexp"
	"strings"
)

// doubleDollars handles a formula between $$ and $$.
//
// At the start of a line, $$ opens a block, and clients differ on where that ends. So the formula
// is written in a shape on which they agree: with each delimiter alone on its line, or on one
// line that it fills, or with something before it.
func (f *filter) doubleDollars(found formula, startsLine bool) int {
	if startsLine && f.isAlignedBlock(found) {
		return f.openBlock(found)
	}

	tex := f.text[found.start:found.end]
	if strings.Contains(tex, "\n") {
		tex = joinLines(tex, f.inQuote())
	}
	isPlain := !strings.Contains(tex, "$") && !strings.HasSuffix(tex, `\`)
	fillsLine := startsLine && isPlain && f.at(found.afterCloser()) == '\n'
	if !fillsLine && !f.allCloseInline(found, false) || f.inRow() {
		f.paragraph.hasLooseOpener = true
	}
	if startsLine && !fillsLine {
		f.emit(spaceEntity, " ")
	}
	if !isPlain {
		tex += " " // or the closer would be escaped, or part of a longer run
	}
	f.math.hasDisplay = true
	f.emit(found.opener)
	f.emitTeX(tex, found.afterCloser())
	f.emit(found.closer)
	return found.afterCloser()
}

// isAlignedBlock reports whether the delimiters of a formula stand alone, and all of its lines
// have the prefix of the first.
func (f *filter) isAlignedBlock(found formula) bool {
	if f.peekPast(found.start, blanks) != '\n' || f.peekPast(found.afterCloser(), blanks) != '\n' {
		return false
	}
	tex := f.text[found.start:found.end]
	prefix := f.line.continuation
	if f.inTable || f.disputed && f.line.opensContainer || strings.Contains(tex, "$") || !strings.HasSuffix(tex, "\n"+prefix) {
		return false
	}
	_, laterLines, _ := strings.Cut(tex, "\n")
	for line := range strings.Lines(laterLines) {
		isBlank := strings.TrimSpace(line) == strings.TrimSpace(prefix)
		if !isBlank && !strings.HasPrefix(line, prefix) {
			return false
		}
	}
	return true
}

// openBlock starts a formula for which isAlignedBlock holds.
func (f *filter) openBlock(found formula) int {
	// Some clients open no block within a paragraph. If that ended early, they would at the closer.
	if f.line.continuesText && !f.hasPlainLines(found) {
		f.emit("\n", f.line.continuation)
	}
	f.emit(found.opener)
	f.math.dropsBlanks = true
	return f.startTeX(found, f.skip(found.start, blanks))
}

// blockStart matches a line that could be more to markdown than the rest of a paragraph.
var blockStart = regexp.MustCompile(`\n[ \t]*(?:[-+*#=_|:]+[ \t\r\n]|>|[0-9]+[.)]\s|\[\^|[\r\n])`)

func (f *filter) hasPlainLines(found formula) bool {
	tex := f.text[found.start:found.end]
	return !blockStart.MatchString(strings.ReplaceAll(tex, "\n"+f.line.continuation, "\n"))
}

// texComment has in its group what comes before the comment on a line of TeX.
var texComment = regexp.MustCompile(`\A((?:[^\\%]|\\.)*)%.*`)

// joinLines puts TeX on one line. A comment would then take in all that follows, so it is dropped.
func joinLines(tex string, inQuote bool) string {
	prefixBytes := blanks
	if inQuote {
		prefixBytes += ">"
	}
	var lines []string
	for line := range strings.SplitSeq(tex, "\n") {
		line = strings.TrimSuffix(line, "\r")
		if len(lines) > 0 {
			line = strings.TrimLeft(line, prefixBytes)
		}
		lines = append(lines, texComment.ReplaceAllString(line, "$1"))
	}
	return strings.Join(lines, " ")
}
