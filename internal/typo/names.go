package typo

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// modelsNamespace matches what models see before the names of their tools, and repeat to users.
var modelsNamespace = regexp.MustCompile(`\A(?i:functions?|tools?|default_api)[.:/]`)

// WithoutModelsNamespace removes a start such as "functions." from a tool's name.
func WithoutModelsNamespace(name string) (rest string, found bool) {
	namespace := modelsNamespace.FindString(name)
	return name[len(namespace):], namespace != ""
}

// IsQualified reports whether long is short under a namespace, as functions.merge and
// mcp__git__merge are merge.
func IsQualified(long, short string) bool {
	namespace, found := strings.CutSuffix(long, short)
	if !found {
		return false
	}
	return strings.HasSuffix(namespace, "__") || strings.TrimRight(namespace, ".:/") != namespace
}

// Corrections returns a glob with one of its texts replaced by words of name that it is
// probably a typo for. The whole name is no such text, so a * after a name says that it is meant.
func Corrections(glob, name string) []string {
	var globs []string
	runs := wordRuns(name)
	texts := strings.Split(glob, "*")
	for i, text := range texts {
		for _, run := range runs {
			if run == name || !IsFor(text, run) {
				continue
			}
			texts[i] = run
			globs = append(globs, strings.Join(texts, "*"))
		}
		texts[i] = text
	}
	return globs
}

// wordRuns returns each run of whole words of a name in snake, kebab or camel case.
func wordRuns(name string) []string {
	var starts []int
	previous := '_'
	for i, r := range name {
		isCamelCaseBreak := unicode.IsLower(previous) && unicode.IsUpper(r)
		startsWord := unicode.IsPunct(previous) || isCamelCaseBreak
		if startsWord && !unicode.IsPunct(r) {
			starts = append(starts, i)
		}
		previous = r
	}
	ends := slices.Concat(starts, []int{len(name)})[1:] // each word ends where the next starts
	var runs []string
	for i, start := range starts {
		for _, end := range ends[i:] {
			runs = append(runs, strings.TrimRightFunc(name[start:end], unicode.IsPunct))
		}
	}
	return runs
}
