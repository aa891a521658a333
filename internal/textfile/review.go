package textfile

import (
	"regexp"
	"slices"
	"strings"
)

// inertText matches one word that no shell or other language reads as more than a value.
var inertText = regexp.MustCompile(`^[\pL\pN_+/=.:~@%!*^?,-]*$`)

// MaskForReview masks the secrets in a unified diff that is all a person sees of a model's changes.
//
// A mask must not hide code from them, as it would in PASSWORD=x1;./run. So on an added line it
// stays only if what it hides is inert, or is masked in the old lines too.
func MaskForReview(diff string, mask Masker) (string, error) {
	masks, err := mask.find(diff)
	if err != nil {
		return "", err
	}
	hidden := func(c Change) string {
		c = trimUnchanged(diff, c) // a mask may cover its whole line
		return diff[c.Start:c.End]
	}

	isOldSecret := map[string]bool{}
	for _, old := range masksOnOldLines(diff, masks) {
		isOldSecret[hidden(old)] = true
	}
	masks = slices.DeleteFunc(masks, func(c Change) bool {
		text := hidden(c)
		return !isOldSecret[text] && !inertText.MatchString(text)
	})
	masked, _ := apply(diff, masks)
	return masked, nil
}

// masksOnOldLines returns the masks on lines of context and on removed lines. Those in a file's
// header do not count, since the model chooses its name.
func masksOnOldLines(diff string, masks []Change) []Change {
	var found []Change
	end := 0
	for line := range strings.Lines(diff) {
		end += len(line)
		isHeader := strings.HasPrefix(line, "--- a/") || strings.HasPrefix(line, `--- "a/`)
		isOld := line[0] == ' ' || (line[0] == '-' && !isHeader)
		for len(masks) > 0 && masks[0].Start < end {
			if isOld {
				found = append(found, masks[0])
			}
			masks = masks[1:]
		}
	}
	return found
}
