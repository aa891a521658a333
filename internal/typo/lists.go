package typo

import (
	"regexp"
	"strings"
)

// Each of these returns the values that one text may have been meant as, or nil.

var (
	listSeparator = regexp.MustCompile(`[|｜;]|\s(?i:or|/|\|\|)\s`)
	bullet        = regexp.MustCompile(`(?:\A|\s)[-–—•]\s*`)
)

// ListedParts splits a text at |, ;, " or " and " / ".
func ListedParts(text string) []string { return partsOf(text, listSeparator.Split(text, -1)) }

// BulletedParts splits what YAML makes of lines whose dashes have no space after them.
func BulletedParts(text string) []string {
	pieces := bullet.Split(text, -1)
	if len(pieces) == 0 || pieces[0] != "" {
		return nil
	}
	return partsOf(text, pieces)
}

// Words splits a text at its spaces.
func Words(text string) []string { return partsOf(text, strings.Fields(text)) }

// partsOf returns the pieces without the marks that other notations put around values.
func partsOf(text string, pieces []string) []string {
	var parts []string
	for _, piece := range pieces {
		part := strings.Trim(piece, " \t()`'\"")
		if part != "" && part != text {
			parts = append(parts, part)
		}
	}
	return parts
}
