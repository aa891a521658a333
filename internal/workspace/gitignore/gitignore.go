// Package gitignore matches names against patterns as gitignore(5) describes them. The patterns
// may be hostile, so matching never backtracks.
package gitignore

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A List is the patterns of one file, over those of the directories above it. A nil List has none.
type List struct {
	outer    *List
	prefix   string // of the names below the file's directory
	patterns []pattern
}

type pattern struct {
	expression      *regexp.Regexp // for a name relative to the file's directory
	isNegated       bool
	onlyDirectories bool
}

// With returns l with the patterns of a file in directory, which is "." at the top. They win over l's.
func (l *List) With(directory, text string) *List {
	inner := &List{outer: l}
	if directory != "." {
		inner.prefix = directory + "/"
	}
	const byteOrderMark = "\uFEFF"
	for line := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		parsed, isPattern := parse(line)
		if isPattern {
			inner.patterns = append(inner.patterns, parsed)
		}
	}
	return inner
}

// Len returns the number of patterns, with those of the directories above.
func (l *List) Len() int {
	if l == nil {
		return 0
	}
	return len(l.patterns) + l.outer.Len()
}

// Outermost returns the first of name's directories that is ignored, or else name if it is, or else "".
func (l *List) Outermost(name string, isDir bool) string {
	for i := range len(name) {
		if name[i] == '/' && l.ignores(name[:i], true) {
			return name[:i]
		}
	}
	if l.ignores(name, isDir) {
		return name
	}
	return ""
}

// ignores goes by the last pattern that matches the name itself.
func (l *List) ignores(name string, isDir bool) bool {
	for list := l; list != nil; list = list.outer {
		relative, isBelow := strings.CutPrefix(name, list.prefix)
		if !isBelow {
			continue
		}
		relative = bytewise(relative)
		for _, p := range slices.Backward(list.patterns) {
			if (isDir || !p.onlyDirectories) && p.expression.MatchString(relative) {
				return !p.isNegated
			}
		}
	}
	return false
}

// parse reports false for a comment, an empty line, and a pattern that git would never match.
func parse(line string) (pattern, bool) {
	line = strings.TrimSuffix(line, "\n")
	line = strings.TrimSuffix(line, "\r")
	line = withoutFinalSpaces(line)
	if line == "" || strings.HasPrefix(line, "#") {
		return pattern{}, false
	}
	var p pattern
	line, p.isNegated = strings.CutPrefix(line, "!")
	line, p.onlyDirectories = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	expression, err := regexp.Compile("(?s)^" + translate(strings.TrimPrefix(line, "/")) + "$")
	p.expression = expression
	return p, err == nil
}

// withoutFinalSpaces keeps one that a backslash escapes.
func withoutFinalSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// Rebase rewrites a file's patterns for a file in one of its subdirectories. It drops those that are
// about other places, and those that reach the subdirectory by ** after their start.
func Rebase(text, subdirectory string) string {
	var rebased strings.Builder
	parts := strings.Split(subdirectory, "/")
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimPrefix(line, "!")
		negation := strings.TrimSuffix(line, glob)
		isAnchored := strings.Contains(strings.TrimRight(glob, "/ "), "/") && !strings.HasPrefix(glob, "**/")
		if !isAnchored {
			rebased.WriteString(line + "\n")
			continue
		}
		segments := strings.Split(strings.TrimPrefix(glob, "/"), "/")
		if len(segments) <= len(parts) {
			continue
		}
		isBelow, _ := path.Match(strings.Join(segments[:len(parts)], "/"), subdirectory) // a malformed one matches nothing
		if isBelow {
			rebased.WriteString(negation + "/" + strings.Join(segments[len(parts):], "/") + "\n")
		}
	}
	return rebased.String()
}
