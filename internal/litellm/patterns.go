package litellm

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/match"
)

// maxPathBytes keeps the paths of a call from outgrowing the call.
const maxPathBytes = 1024

// A leafSet has each scalar of a call under its path, as LiteLLM files them.
type leafSet struct {
	byPath map[string][]*data.Value
	// misleading says that a key could pass for a path, as "to[]" or "a.b" can.
	misleading bool
}

func leavesOf(arguments *data.Value) *leafSet {
	leaves := &leafSet{byPath: map[string][]*data.Value{}}
	leaves.collect("", arguments)
	return leaves
}

func (s *leafSet) collect(path string, v *data.Value) {
	switch v.Kind {
	case data.Array:
		for i := range v.Items {
			s.collect(path+"[]", &v.Items[i])
		}
	case data.Object:
		for i := range v.Items {
			s.collect(s.pathOfMember(path, v.Items[i].Key), &v.Items[i])
		}
	default:
		s.byPath[path] = append(s.byPath[path], v)
	}
}

// pathOfMember returns "" for a key that misleads, and notes that there is one.
func (s *leafSet) pathOfMember(parent, key string) string {
	path := strings.TrimPrefix(parent+"."+key, ".")
	if key == "" || strings.ContainsAny(key, ".[") || len(path) > maxPathBytes {
		s.misleading = true
		return ""
	}
	return path
}

// hasLeafBelow reports whether there is an object or a list at the path. Its scalars are filed
// under longer paths, which a pattern for this one does not see.
func (s *leafSet) hasLeafBelow(path string) bool {
	for other := range s.byPath {
		rest, isBelow := strings.CutPrefix(other, path)
		if isBelow && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "[")) {
			return true
		}
	}
	return false
}

// matches decides doubt against the call: an allow rule does not match, and a deny rule does.
func (r rule) matches(leaves *leafSet) bool {
	inDoubt := leaves.misleading
	for _, param := range r.params {
		values := leaves.byPath[param.path]
		if values == nil && !inDoubt {
			return false
		}
		if leaves.hasLeafBelow(param.path) {
			inDoubt = true
		}
		for _, v := range values {
			switch param.match(v) {
			case match.No:
				return false
			case match.InDoubt:
				inDoubt = true
			}
		}
	}
	if inDoubt {
		return !r.allows
	}
	return true
}

// unicodeAware matches the syntax that Python applies to all of Unicode, and Go to ASCII alone.
var unicodeAware = regexp.MustCompile(`\\[wWdDsSbB]|\(\?[a-z]*i`)

// match puts in doubt a value on which Python and Go could differ.
func (p paramPattern) match(v *data.Value) match.Result {
	text, isCertain := pythonText(v)
	if !isCertain {
		return match.InDoubt
	}
	if strings.ContainsFunc(text, isClassedDifferently) && unicodeAware.MatchString(p.pattern.String()) {
		return match.InDoubt
	}
	return match.Of(p.pattern.Match(text))
}

// isClassedDifferently reports whether \w, \d or \s may match a character in Python and not in Go.
func isClassedDifferently(c rune) bool {
	const fileSeparator, unitSeparator = '\x1C', '\x1F' // Python counts these four as space
	isSeparator := fileSeparator <= c && c <= unitSeparator
	return c > unicode.MaxASCII || c == '\v' || isSeparator
}

// pythonText returns what Python's str makes of a scalar.
func pythonText(v *data.Value) (text string, isCertain bool) {
	switch v.Kind {
	case data.Null:
		return "None", true
	case data.Bool:
		return strings.ToUpper(v.Text[:1]) + v.Text[1:], true
	case data.Number:
		return pythonNumber(v.Text)
	}
	return v.Text, true
}

// printedAsWritten matches the numbers that Python prints as they were written.
var printedAsWritten = regexp.MustCompile(`\A(?:0|-?[1-9][0-9]*|-?(?:0\.0{0,3}[1-9]|[1-9][0-9]*\.[0-9])(?:[0-9]*[1-9])?|-?[0-9]+\.0)\z`)

func pythonNumber(literal string) (text string, isCertain bool) {
	const maxExactBytes = 16 // 15 digits and the point, which any float64 keeps
	isPlainFraction := strings.Contains(literal, ".") && !strings.ContainsAny(literal, "eE")
	if !isPlainFraction {
		return literal, printedAsWritten.MatchString(literal)
	}
	text = strings.TrimRight(literal, "0")
	if strings.HasSuffix(text, ".") {
		text += "0"
	}
	return text, len(text) <= maxExactBytes && printedAsWritten.MatchString(text)
}
