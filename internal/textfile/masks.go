package textfile

import (
	"strings"

	"github.com/sinksafe/sinksafe/internal/marker"
)

// MasksByLine makes a [Masker]'s result from secrets that are sorted by their start. It joins
// those that overlap or touch, and gives each line of one its own marker.
func MasksByLine(text string, secrets []Change) []Change {
	var joined []Change
	for _, secret := range secrets {
		last := len(joined) - 1
		if last >= 0 && secret.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, secret.End)
			continue
		}
		joined = append(joined, secret)
	}

	var masks []Change
	for _, secret := range joined {
		at := secret.Start
		for line := range strings.Lines(text[secret.Start:secret.End]) {
			if content := withoutEnding(line); content != "" {
				masks = append(masks, Change{Start: at, End: at + len(content), New: secret.New})
			}
			at += len(line)
		}
	}
	return masks
}

// MasksBetween makes a [Masker]'s result for a redactor that does not say where its secrets are.
// It masks each line that the redactor has changed.
func MasksBetween(text, redacted string) []Change {
	var masks []Change
	for _, change := range changedLines(text, redacted) {
		old := text[change.Start:change.End]
		shown := withoutEnding(change.New)
		isLineForLine := countLines(old) == 1 && countLines(change.New) == 1 && shown != ""
		if !isLineForLine {
			shown = marker.For("text")
		}
		masks = append(masks, MasksByLine(text, []Change{{Start: change.Start, End: change.End, New: shown}})...)
	}
	return masks
}
