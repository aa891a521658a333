package typo

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxOffered = 3

	// maxComparedRunes bounds the work of a comparison. No database has a longer name.
	maxComparedRunes = 128

	// minPart is the length from which a name that is part of another is likely to mean it.
	minPart = 3

	// lettersPerEdit is how many letters a name needs for each one that may be wrong.
	lettersPerEdit = 4
)

// Offer tells the model which of the choices it may have meant by a name, and lists them all.
func Offer(written string, choices []string) string {
	all := "use " + refuse.List(choices)
	nearest := Nearest(written, choices)
	if len(nearest) == 0 || len(nearest) == len(choices) {
		return all
	}
	return "did you mean " + strings.Join(nearest, " or ") + "? If not, " + all
}

// Nearest returns the few choices that are most like a name, or none if none is much like it.
// Letter case, quotes, separators and what stands before a dot do not count.
func Nearest(written string, choices []string) []string {
	wanted := bareLetters(written)
	best := farApart
	var nearest []string
	for _, choice := range choices {
		gap := gapBetween(wanted, bareLetters(choice))
		if gap < best {
			best = gap
			nearest = nil
		}
		if gap == best && gap != farApart && len(nearest) < maxOffered {
			nearest = append(nearest, choice)
		}
	}
	return nearest
}

var punctuation = strings.NewReplacer(`"`, "", "`", "", "_", "", "-", "", " ", "")

func bareLetters(name string) []rune {
	name = name[strings.LastIndex(name, ".")+1:]
	runes := []rune(punctuation.Replace(strings.ToLower(refuse.Clip(name, maxComparedRunes*utf8.UTFMax))))
	return runes[:min(len(runes), maxComparedRunes)]
}

// Gaps beyond any count of edits.
const (
	isPart   = maxComparedRunes + 1
	farApart = 3 * maxComparedRunes
)

// gapBetween ranks how unlike two names are: by the edits that a typo would explain, and after
// those by what one name adds to the other.
func gapBetween(a, b []rune) int {
	if len(a) > len(b) {
		a, b = b, a
	}
	added := len(b) - len(a)
	allowed := len(b) / lettersPerEdit
	if added <= allowed {
		edits := editDistance(a, b)
		if edits <= allowed {
			return edits
		}
	}
	if len(a) >= minPart && strings.Contains(string(b), string(a)) {
		return isPart + added
	}
	return farApart
}

// editDistance counts the letters to add, drop, change or swap with the next.
func editDistance(a, b []rune) int {
	var beforeLast, last []int
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		beforeLast = last
		last = row
		row = slices.Clone(last)
		row[0] = i + 1
		for j := range b {
			change := 1
			if a[i] == b[j] {
				change = 0
			}
			row[j+1] = min(last[j]+change, last[j+1]+1, row[j]+1)
			isSwap := i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j]
			if isSwap {
				row[j+1] = min(row[j+1], beforeLast[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
