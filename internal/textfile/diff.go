package textfile

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const (
	// NoFile is the label of the side of a diff on which there is no file.
	NoFile = "/dev/null"

	// maxDiffWork bounds the number of changes times the size of the file, which is what
	// udiff.ToUnified takes.
	maxDiffWork = 1 << 32
)

// A Version is a file before or after a change.
type Version struct {
	Label   string
	Content []byte
}

// Diff returns a unified diff for a person to read. Notes before it say what its lines would not
// show: a change of encoding or of line endings.
func Diff(before, after Version, mask Masker) (string, error) {
	if bytes.Equal(before.Content, after.Content) && before.Label != NoFile {
		return "The content does not change.\n", nil
	}
	var notes strings.Builder
	oldText, oldFormat, err := decode(before.Content)
	if err != nil {
		fmt.Fprintf(&notes, "This replaces a binary file of %d bytes.\n", len(before.Content))
	}
	newText, newFormat, err := decode(after.Content)
	if err != nil {
		newText = string(after.Content) // a NUL must not hide the rest from the person
		newFormat = plainUTF8
	}
	switch {
	case oldText != "" && oldFormat.name != newFormat.name:
		fmt.Fprintf(&notes, "The encoding changes from %s to %s.\n", oldFormat.name, newFormat.name)
	case newFormat.name != plainUTF8.name:
		fmt.Fprintf(&notes, "The file will be in %s.\n", newFormat.name)
	}

	oldEndings := endingsOf(oldText)
	newEndings := endingsOf(newText)
	switch {
	case oldEndings != newEndings && oldEndings != noEndings && newEndings != noEndings:
		fmt.Fprintf(&notes, "The line endings change from %s to %s.\n", oldEndings, newEndings)
	case newEndings == allCRLF:
		notes.WriteString("The lines end in CRLF.\n")
	}
	if oldEndings != mixedEndings && newEndings != mixedEndings { // or else each CR is shown
		oldText = strings.ReplaceAll(oldText, "\r\n", "\n")
		newText = strings.ReplaceAll(newText, "\r\n", "\n")
	}

	diff, err := maskedDiff(before.Label, after.Label, oldText, newText, mask)
	return notes.String() + diff, err
}

// maskedDiff compares the texts themselves and shows their views, so that a line whose secret is
// replaced by another still appears.
func maskedDiff(oldLabel, newLabel, oldText, newText string, mask Masker) (string, error) {
	oldMasks, err := mask.find(oldText)
	if err != nil {
		return "", err
	}
	newMasks, err := mask.find(newText)
	if err != nil {
		return "", err
	}
	oldView := newView(oldText, oldMasks, keepCRLF)
	changedView := newView(newText, newMasks, keepCRLF)

	changes := joinAdjacent(changedLines(oldText, newText))
	shown := changes[:min(len(changes), max(maxDiffWork/(len(oldText)+1), 1))]
	shift := 0
	for i, change := range shown {
		newStart, _ := changedView.fromSource(change.Start + shift)
		_, newEnd := changedView.fromSource(change.Start + shift + len(change.New))
		shown[i].Start, _ = oldView.fromSource(change.Start)
		_, shown[i].End = oldView.fromSource(change.End)
		shown[i].New = changedView.text[newStart:newEnd]
		shift += len(change.New) - (change.End - change.Start)
	}
	diff, err := udiff.ToUnified(oldLabel, newLabel, oldView.text, shown, udiff.DefaultContextLines)
	if len(shown) < len(changes) {
		diff = fmt.Sprintf("Only the first %d of %d changes are shown.\n%s", len(shown), len(changes), diff)
	}
	return diff, err
}

const (
	noEndings    = ""
	allLF        = "LF"
	allCRLF      = "CRLF"
	mixedEndings = "a mix of LF and CRLF"
)

func endingsOf(text string) string {
	all := strings.Count(text, "\n")
	crlf := strings.Count(text, "\r\n")
	switch {
	case all == 0:
		return noEndings
	case crlf == 0:
		return allLF
	case crlf == all:
		return allCRLF
	}
	return mixedEndings
}
