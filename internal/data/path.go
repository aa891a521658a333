package data

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Path leads from the top of a document to one value.
type Path []Step

// A Step is a key of an object or an index of an array.
type Step struct {
	InArray bool
	Index   int
	Key     string
}

// String returns a bounded text such as items[0].qty or labels["a b"].
func (p Path) String() string {
	const maxPath, maxKey = 200, 60
	if len(p) == 0 {
		return "$"
	}
	var b strings.Builder
	for _, step := range p {
		switch {
		case b.Len() > maxPath:
		case step.InArray:
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case step.Key == "" || len(step.Key) > maxKey || strings.ContainsFunc(step.Key, needsQuotes):
			b.WriteString("[" + refuse.Quote(step.Key) + "]")
		case b.Len() > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return refuse.Clip(b.String(), maxPath)
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
}
