package typo

import (
	"regexp"
	"strings"
)

var (
	// delimited has in one of its groups a pattern as JavaScript, Go or Python quotes it.
	delimited = regexp.MustCompile(`\A(?:/((?:\\.|[^/\\])+)/[gimsu]*|` + "`([^`]+)`" + `|r'([^']+)'|r"([^"]+)")\z`)
	spacedBar = regexp.MustCompile(` \||(?:\A|[^\\])\| `)
	barSpaces = regexp.MustCompile(` +\| *|([^\\])\| +`)
	wildcard  = regexp.MustCompile(`\.[*+]`)
)

// PatternReadings returns the other expressions that re may have been meant as.
func PatternReadings(re string) []string {
	var readings []string
	if groups := delimited.FindStringSubmatch(re); groups != nil {
		inner := strings.Join(groups[1:], "")
		if wildcard.FindString(inner) != inner { // /.*/ is any directory
			readings = append(readings, inner)
		}
	}
	// Beside a wildcard, as in .*(rm |dd ).*, the spaces are what keeps a word from being a part of another.
	if spacedBar.MatchString(re) && !wildcard.MatchString(re) {
		readings = append(readings, barSpaces.ReplaceAllString(re, "$1|"))
	}
	return readings
}

// A Padding is space around a text.
type Padding struct{ Before, After string }

// PatternPaddings returns the space that re may demand around a text only because its author
// set a | off with spaces.
func PatternPaddings(re string) []Padding {
	if !spacedBar.MatchString(re) {
		return nil
	}
	return []Padding{{Before: " "}, {After: " "}, {Before: " ", After: " "}}
}
