package data

import (
	"fmt"
	"regexp"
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
	const maxPath = 200 // bytes
	if len(p) == 0 {
		return "$"
	}
	var b strings.Builder
	for _, step := range p {
		if b.Len() > maxPath {
			break
		}
		switch {
		case step.InArray:
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case !isPlainKey(step.Key):
			b.WriteString("[" + refuse.Quote(step.Key) + "]")
		case b.Len() > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return refuse.Clip(b.String(), maxPath)
}

var (
	pathSyntax = regexp.MustCompile(`\A[^\s.\[\]?*]+(\[\])*(\.[^\s.\[\]?*]+(\[\])*)*\??\z`)
	pathStep   = regexp.MustCompile(`[^.\[\]?]+|\[\]`)
)

// ParseSteps reads a path as a policy writes it. Each step is a key, or "" for every element.
func ParseSteps(written string) (steps []string, optional bool, err error) {
	if !pathSyntax.MatchString(written) || strings.HasPrefix(written, "$.") {
		return nil, false, fmt.Errorf("%q is not a path such as a.b, to[] or note?", written)
	}
	for _, step := range pathStep.FindAllString(written, -1) {
		steps = append(steps, strings.TrimSuffix(step, "[]"))
	}
	return steps, strings.HasSuffix(written, "?"), nil
}

// isPlainKey reports whether a key can stand in a path without quotes.
func isPlainKey(key string) bool {
	const maxKey = 60 // bytes
	return key != "" && len(key) <= maxKey && !strings.ContainsFunc(key, needsQuotes)
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
}
