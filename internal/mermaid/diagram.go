package mermaid

import (
	"regexp"
	"strings"
	"unicode"
)

// MaxLine is the length in bytes of the longest line that is judged, without its indent.
const MaxLine = 4000

const (
	commentMark  = "%% "
	noBreakSpace = "\u00a0"
)

// A Policy returns the URL to write for a destination, or "" if that is not listed.
type Policy interface {
	LinkURL(destination string) string
	ImageURL(destination string) string
}

// A Diagram is what the lines so far have left open. The zero value is the start of a diagram,
// and a copy shares nothing that changes.
type Diagram struct {
	section section
	kind    *kind // nil before the header

	directiveHead string // what there is so far of an opening such as "%%{init: {"
	settings      keys
	metadata      metadata
	tagMayBeOpen  bool
	inC4Styles    bool
}

type section uint8

const (
	atStart section = iota
	inFrontMatter
	inDirectiveHead
	inDirective
	inBody
	// lost is for the rest of a diagram in which Mermaid's reading can no longer be followed.
	lost
)

// diagramInfo matches the info strings that clients draw: mermaid, mmd, {mermaid}, mermaid-js,
// and a later word that ends as a class does.
var diagramInfo = regexp.MustCompile(`(?i)\A\s*(?:\S*mermaid|(?:language-|\W*)mmd\b)|mermaid["'}]*(?:\s|\z)`)

// IsDiagram reports whether some client draws code with this info string, or this class.
func IsDiagram(info string) bool { return diagramInfo.MatchString(info) }

// Filter judges a whole diagram.
func Filter(policy Policy, source string) string {
	var diagram Diagram
	var out strings.Builder
	for whole := range strings.Lines(source) {
		indented := strings.TrimRight(whole, "\r\n")
		text := strings.TrimLeft(indented, " \t")
		out.WriteString(indented[:len(indented)-len(text)])
		out.WriteString(diagram.Line(policy, text))
		out.WriteString(whole[len(indented):])
	}
	return out.String()
}

// Line returns what to write for the next line, which is given without its indent and its end.
// Of a line longer than [MaxLine] it may be given only a start that is longer than that too.
func (d *Diagram) Line(policy Policy, text string) string {
	if len(text) > MaxLine {
		return d.asComment(text)
	}
	text = lineSeparators.Replace(text)
	if trimSpace(text) == "" {
		return text
	}
	if trimSpace(text) == frontMatterMark {
		return d.frontMatterBound(text)
	}
	switch d.section {
	case lost:
		return d.asComment(text)
	case inFrontMatter:
		return d.frontMatterLine(policy, text)
	case inDirectiveHead, inDirective:
		return d.directiveLine(policy, text)
	default:
		return d.bodyLine(policy, text)
	}
}

// lineSeparators replaces what ends a line only to some readers, such as JavaScript's regular
// expressions. A plain space would not do, since it could leave a line that closes a fence.
var lineSeparators = strings.NewReplacer("\u2028", noBreakSpace, "\u2029", noBreakSpace, "\u0085", noBreakSpace, "\r", noBreakSpace)

// asComment gives up on a line. It is left with no mark, since a comment is not one everywhere.
func (d *Diagram) asComment(text string) string {
	switch d.section {
	case atStart:
		d.section = inBody
	case inDirectiveHead:
		d.section = lost
	default:
	}
	return commentMark + RestOfLongLine(text)
}

// RestOfLongLine returns what to write for a further piece of a line that is longer than [MaxLine].
func RestOfLongLine(piece string) string {
	return strings.Map(twin, lineSeparators.Replace(piece))
}

func (d *Diagram) bodyLine(policy Policy, text string) string {
	trimmed := trimSpace(text)
	d.section = inBody

	switch {
	case strings.HasPrefix(trimmed, directiveOpener):
		return d.openDirective(policy, text)
	case strings.HasPrefix(trimmed, "%%"):
		return d.comment(policy, text)
	case d.kind == nil:
		return d.header(policy, text)
	default:
		return d.statementLine(policy, text)
	}
}

// header handles the line that names the kind of diagram. One of an unknown kind is not drawn.
func (d *Diagram) header(policy Policy, text string) string {
	d.kind = kindOf(trimSpace(text))
	judged := d.statementLine(policy, text)
	if d.kind == unknownKind && !strings.HasPrefix(judged, wordJoiner) {
		return wordJoiner + judged
	}
	return judged
}

func (d *Diagram) statementLine(policy Policy, text string) string {
	l := newLine(policy, text)
	if !d.kind.approveStatement(l) && d.kind.isActiveStatement(l) {
		return d.comment(policy, commentMark+text)
	}
	d.kind.defuseKeywords(l)
	d.judgeMetadata(l)
	d.judgeLabels(l)
	d.judgeStyles(l)
	return l.String()
}

// comment judges a line that Mermaid removes. Directives count even there, and a version that
// kept the line within a label would read tags too.
func (d *Diagram) comment(policy Policy, text string) string {
	l := newLine(policy, text)
	d.judgeLabels(l)
	return l.String()
}

// isSpace is \s in JavaScript.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

func trimSpace(text string) string { return strings.TrimFunc(text, isSpace) }
