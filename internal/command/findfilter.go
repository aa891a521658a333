package command

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// Most searches start by testing the name, as in find . -type f -name '*.go'. A file that fails
// that test never shows, so the plan need not ask whether to hide it.

// plainPattern matches the patterns that every find reads in one way, in every locale: their only
// wildcard is *, and they are ASCII.
var plainPattern = regexp.MustCompile(`\A[A-Za-z0-9_.*-]+\z`)

// findFilter passes over a file only if find surely does. It never passes over a directory, since
// find enters one whatever its name.
func findFilter(in invocation) entryFilter {
	pattern := requiredName(in)
	if !plainPattern.MatchString(pattern) {
		return passOverNothing
	}
	literals := strings.Split(pattern, "*")
	return func(entry fsroot.Entry) bool {
		return !entry.IsDir() && !containsAll(entry.Name(), literals)
	}
}

// requiredName returns the pattern that a name must match before the expression does anything
// with it, or "" if that is in any doubt.
func requiredName(in invocation) string {
	if in.has("-o", "-or") {
		return ""
	}
	for _, o := range in.options {
		if o.is("-name") {
			return o.value
		}
		if !o.is("-type", "-maxdepth", "-mindepth") { // anything else could print, fail or negate
			return ""
		}
	}
	return ""
}

func containsAll(name string, literals []string) bool {
	for _, literal := range literals {
		if !strings.Contains(name, literal) {
			return false
		}
	}
	return true
}
