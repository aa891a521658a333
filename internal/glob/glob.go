// Package glob matches slash-separated names against patterns in which ** stands
// for any number of folders.
package glob

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Glob is a pattern's segments. Each is ** or a pattern for [path.Match].
type Glob []string

var (
	escaped  = regexp.MustCompile(`\\[][*?{}!]`)
	negation = strings.NewReplacer(`\[`, `\[`, "[!", "[^")
)

// Parse refuses a pattern that would not match what its author expects, since
// a deny pattern that matches nothing goes unnoticed.
func Parse(pattern string) (Glob, error) {
	switch bare := escaped.ReplaceAllString(pattern, "x"); {
	case strings.Contains(bare, `\`):
		return nil, errors.New("separate folders with /; a backslash only escapes a special character")
	case strings.ContainsAny(bare, "{}"), strings.HasPrefix(bare, "!"):
		return nil, errors.New("braces and a leading ! are not supported; give several patterns, or escape the character")
	case pattern != strings.TrimSpace(pattern):
		return nil, errors.New("it has space around it")
	}
	pattern = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/"), "/")
	g := Glob(strings.Split(negation.Replace(pattern), "/"))
	for _, segment := range g {
		if _, err := path.Match(segment, ""); err != nil {
			return nil, err
		}
		if segment == "" || segment == "." || segment == ".." {
			return nil, errors.New("it has an empty, . or .. part")
		}
	}
	return slices.CompactFunc(g, func(a, b string) bool { return a == "**" && b == "**" }), nil
}

// Match reports whether g matches the whole of name.
func (g Glob) Match(name []string) bool {
	// The usual wildcard walk: on a mismatch, let the latest ** take one more.
	p, n, star, taken := 0, 0, -1, 0
	for n < len(name) {
		switch {
		case p < len(g) && g[p] == "**":
			star, taken = p, n
			p++
		case p < len(g) && matchSegment(g[p], name[n]):
			p, n = p+1, n+1
		case star >= 0:
			taken++
			p, n = star+1, taken
		default:
			return false
		}
	}
	return p == len(g) || p == len(g)-1 && g[p] == "**"
}

// MatchBelow reports whether g could match something inside the folder.
func (g Glob) MatchBelow(folder []string) bool {
	for i, segment := range folder {
		switch {
		case i < len(g) && g[i] == "**":
			return true
		case i >= len(g) || !matchSegment(g[i], segment):
			return false
		}
	}
	return len(g) > len(folder)
}

// Tree returns a glob that also matches everything below what g matches.
func (g Glob) Tree() Glob {
	if g[len(g)-1] == "**" {
		return g
	}
	return slices.Concat(g, Glob{"**"})
}

// NamedParents returns a glob for each directory that g spells out without a wildcard
// on the way to its last segment.
func (g Glob) NamedParents() []Glob {
	var parents []Glob
	for i, segment := range g[:len(g)-1] {
		if !strings.ContainsAny(segment, "*?[") {
			parents = append(parents, g[:i+1])
		}
	}
	return parents
}

func matchSegment(pattern, segment string) bool {
	if pattern != "" && segment != "" && pattern[0] != segment[0] && strings.IndexByte(`*?[\`, pattern[0]) < 0 {
		return false // as most do, and Match would still read all of the pattern
	}
	ok, _ := path.Match(pattern, segment) // Parse has checked the pattern
	return ok
}
