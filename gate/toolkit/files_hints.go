package toolkit

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
)

// A model takes an empty result to mean that nothing is there. A hint ends the note on such a
// result with the likely mistake in the search, and is empty if there is none.

var (
	braceGroup = regexp.MustCompile(`\{.*\}`)
	twoGlobs   = regexp.MustCompile(`\*.*[, |].*\*`)
)

// globHint is for a glob that has matched no file below top.
func globHint(glob fileGlob, top allowlist.Path) string {
	outsideBraces := braceGroup.ReplaceAllString(string(glob), "")
	switch {
	case strings.HasPrefix(string(glob), top.String()+"/"):
		return "; the glob starts inside path, so leave that folder out of it"
	case twoGlobs.MatchString(outsideBraces):
		return "; for several globs use braces, as in *.{go,md}"
	}
	return ""
}

// depthHint is for a glob that may have been meant for every level.
func depthHint(glob fileGlob) string {
	if strings.Contains(string(glob), "**") {
		return ""
	}
	return "; only ** goes into subfolders, as in **/*.go"
}

// expressionHint is for a regular expression that has matched no line.
func expressionHint(pattern string) string {
	withoutPlainBackslashes := strings.ReplaceAll(pattern, `\\`, "")
	switch {
	case strings.Contains(withoutPlainBackslashes, `\|`):
		return `; \| is a plain bar, and alternatives are written a|b`
	case strings.Contains(withoutPlainBackslashes, `\n`):
		return `; \n never matches, since each line is matched by itself`
	}
	return ""
}
