package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/gate"
)

// How much is shown of a call and of its result. The model gets all of a result.
const (
	maxShownLines = 8
	maxShownRunes = 300
)

// A display writes for the user.
type display struct{ out io.Writer }

// printf is the one way to the terminal. It spells out each character that a terminal would act
// on, so that neither the model, a file nor the server can move the cursor or hide a line.
func (d display) printf(format string, args ...any) {
	var shown strings.Builder
	for _, r := range fmt.Sprintf(format, args...) {
		if isControl(r) {
			fmt.Fprintf(&shown, `\u{%X}`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	_, _ = io.WriteString(d.out, shown.String())
}

func isControl(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
}

// showReply sets the model's words behind a bar, so that they cannot pass for a question or a result.
func (d display) showReply(r reply) {
	d.printf("\n")
	for _, line := range linesOf(r.words()) {
		d.printf("│ %s\n", line)
	}
}

func (d display) showResult(call gate.Call, result gate.Result) {
	d.printf("• %s\n", oneLine(call.Name+" "+string(call.Arguments)))
	if result.IsError {
		d.printf("    ✗ %s: %s\n", result.Code, oneLine(result.Content))
		return
	}
	lines := linesOf(result.Content)
	for _, line := range lines[:min(len(lines), maxShownLines)] {
		d.printf("    %s\n", clip(line))
	}
	if len(lines) > maxShownLines {
		d.printf("    … of %d lines\n", len(lines))
	}
}

func linesOf(s string) []string {
	var lines []string
	for line := range strings.Lines(s) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

func oneLine(s string) string { return clip(strings.Join(strings.Fields(s), " ")) }

func clip(s string) string {
	start := fmt.Sprintf("%.*s", maxShownRunes, s)
	if start != s {
		return start + "…"
	}
	return s
}
