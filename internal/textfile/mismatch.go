package textfile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// This file tells a model why its edit has no one place, and what to do next.

const (
	maxListedMatches = 20
	maxQuotedBytes   = 2000
)

// lineNumber matches what read_file and grep put before a line.
var lineNumber = regexp.MustCompile(`(?m)^ *\d+[\t:]`)

func failed(format string, args ...any) error {
	return refuse.New(sinksafe.CodeToolFailed, format, args...)
}

func ambiguous(text string, matches []int) error {
	var lines []string
	for _, match := range matches[:min(len(matches), maxListedMatches)] {
		lines = append(lines, strconv.Itoa(lineAt(text, match)))
	}
	list := strings.Join(slices.Compact(lines), ", ")
	if len(matches) > maxListedMatches {
		list += " and on"
	}
	return failed("old matches %d times, at lines %s; give more of the text around the one that you mean, or set replace_all", len(matches), list)
}

// missing looks for the likeliest reason why text does not hold e.Old.
func (e Edit) missing(text string, hasSecrets bool) error {
	const notFound = "old was not found"
	if start, end, isFound := findIgnoringSpace(text, e.Old); isFound {
		start = strings.LastIndexByte(text[:start], '\n') + 1
		restOfLine, _, _ := strings.Cut(text[end:], "\n")
		return failed("%s, but the text at line %d differs from it only in whitespace; copy it exactly:\n%s",
			notFound, lineAt(text, start), refuse.Clip(text[start:end+len(restOfLine)], maxQuotedBytes))
	}
	if bare := lineNumber.ReplaceAllString(e.Old, ""); bare != "" && strings.Contains(text, bare) {
		return failed("%s; leave out the line numbers, which are no part of the file", notFound)
	}

	advice := "read the file again, and copy the text exactly"
	if hasSecrets {
		advice += ", with each redaction marker as it is shown"
	}
	if strings.TrimSpace(e.New) != "" && strings.Count(text, e.New) == 1 {
		return failed("%s, but new is at line %d, so the edit may have been made already; if not, %s", notFound, lineAt(text, strings.Index(text, e.New)), advice)
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(e.Old), "\n")
	if firstLine != "" && strings.Count(text, firstLine) == 1 {
		return failed("%s; it starts as line %d does, and then differs; %s", notFound, lineAt(text, strings.Index(text, firstLine)), advice)
	}
	return failed("%s; %s", notFound, advice)
}

// findIgnoringSpace returns the first part of text that is piece, but for white space.
func findIgnoringSpace(text, piece string) (start, end int, isFound bool) {
	piece = withoutSpace(piece)
	before := strings.Index(withoutSpace(text), piece)
	if piece == "" || before < 0 {
		return 0, 0, false
	}
	passed := 0 // bytes that are not white space
	for field := range strings.FieldsSeq(text) {
		at := end + strings.Index(text[end:], field)
		end = at + len(field)
		if passed <= before {
			start = at
		}
		passed += len(field)
		if passed >= before+len(piece) {
			break
		}
	}
	return start, end, true
}

func withoutSpace(text string) string {
	var out strings.Builder
	for field := range strings.FieldsSeq(text) {
		out.WriteString(field)
	}
	return out.String()
}
