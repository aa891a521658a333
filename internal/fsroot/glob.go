package fsroot

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A glob is one of the application's patterns, as its segments. Each is anyDepth or a pattern
// for [path.Match]. The globs in a model's command line have the shell's syntax, and are
// expanded by package command.
type glob []string

const (
	anyDepth  = "**" // matches any number of parts, or none
	wildcards = "*?["
)

var (
	escapedCharacter = regexp.MustCompile(`\\[][*?{}!]`)

	// caretNegation turns the shell's [!a] into the [^a] of path.Match, unless the [ is escaped.
	caretNegation = strings.NewReplacer(`\[`, `\[`, "[!", "[^")
)

// parseNarrowGlob reads a glob that opens names, and so errs toward matching less. It covers
// what is below a match only if it ends in a plain name: "*.md" must not let in x.md/run.sh.
func parseNarrowGlob(pattern string) (glob, error) {
	g, err := parseGlob(pattern)
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(pattern, "/") || !strings.ContainsAny(g.last(), wildcards) {
		return g.andBelow(), nil
	}
	return g, nil
}

// parseBroadGlob reads a glob that denies names, and so errs toward matching more. The result
// is for folded names.
func parseBroadGlob(pattern string) (glob, error) {
	g, err := parseGlob(pattern)
	if err != nil {
		return nil, err
	}
	g = fold(g)
	isAnchored := strings.Contains(strings.TrimSuffix(pattern, "/"), "/") // as in .gitignore
	if !isAnchored {
		g = slices.Concat(glob{anyDepth}, g)
	}
	return g.andBelow(), nil
}

// parseGlob refuses a pattern that would not match what its author expects, since a deny glob
// that matches nothing goes unnoticed.
func parseGlob(pattern string) (glob, error) {
	unescaped := escapedCharacter.ReplaceAllString(pattern, "x")
	switch {
	case strings.Contains(unescaped, `\`):
		return nil, errors.New("separate directories with /; a backslash only escapes a special character")
	case strings.ContainsAny(unescaped, "{}"):
		return nil, errors.New("braces are not supported; give several patterns, or escape them")
	case strings.HasPrefix(unescaped, "!"):
		return nil, errors.New("a leading ! does not negate a pattern; escape it if it is part of the name")
	case pattern != strings.TrimSpace(pattern):
		return nil, errors.New("it has space around it")
	}

	pattern = strings.TrimPrefix(pattern, "./")
	pattern = strings.TrimPrefix(pattern, "/")
	pattern = strings.TrimSuffix(pattern, "/")
	pattern = caretNegation.Replace(pattern)

	var g glob
	for segment := range strings.SplitSeq(pattern, "/") {
		err := checkSegment(segment)
		if err != nil {
			return nil, err
		}
		repeatsAnyDepth := segment == anyDepth && len(g) > 0 && g.last() == anyDepth
		if !repeatsAnyDepth {
			g = append(g, segment)
		}
	}
	return g, nil
}

func checkSegment(segment string) error {
	switch segment {
	case "":
		return errors.New("it has an empty part")
	case ".", "..":
		return errors.New("it has the part " + segment + ", which no resolved name has")
	}
	_, err := path.Match(segment, "")
	return err
}

func (g glob) last() string { return g[len(g)-1] }

// andBelow returns a glob that also matches everything below what g matches.
func (g glob) andBelow() glob {
	if g.last() == anyDepth {
		return g
	}
	return slices.Concat(g, glob{anyDepth})
}

// literalParents returns a glob for each directory that g names without a wildcard, on the
// way to its last segment.
func (g glob) literalParents() []glob {
	var parents []glob
	for i, segment := range g[:len(g)-1] {
		if !strings.ContainsAny(segment, wildcards) {
			parents = append(parents, g[:i+1])
		}
	}
	return parents
}

func anyMatches(globs []glob, parts []string) bool {
	for _, g := range globs {
		if g.matches(parts) {
			return true
		}
	}
	return false
}

// matches reports whether g matches the whole of a name. On a mismatch it lets the latest **
// take one more part. It never goes back to an earlier one, so its time is at most quadratic.
func (g glob) matches(parts []string) bool {
	const none = -1
	segment := 0
	part := 0
	retrySegment := none // the segment after the latest **
	retryPart := 0       // the first part that this ** has not taken

	for part < len(parts) {
		hasSegment := segment < len(g)
		switch {
		case hasSegment && g[segment] == anyDepth:
			segment++
			retrySegment = segment
			retryPart = part
		case hasSegment && segmentMatches(g[segment], parts[part]):
			segment++
			part++
		case retrySegment != none:
			retryPart++
			segment = retrySegment
			part = retryPart
		default:
			return false
		}
	}
	unused := g[segment:]
	return len(unused) == 0 || slices.Equal(unused, glob{anyDepth})
}

// mayMatchBelow reports whether g could match something inside a directory.
func (g glob) mayMatchBelow(directory []string) bool {
	for i, part := range directory {
		switch {
		case i == len(g):
			return false
		case g[i] == anyDepth:
			return true
		case !segmentMatches(g[i], part):
			return false
		}
	}
	return len(g) > len(directory)
}

func segmentMatches(segment, part string) bool {
	// Most parts differ in the first byte, where path.Match would still read the whole pattern.
	if segment != "" && part != "" && segment[0] != part[0] {
		startsPlainly := strings.IndexByte(wildcards+`\`, segment[0]) < 0
		if startsPlainly {
			return false
		}
	}
	matched, _ := path.Match(segment, part) // parseGlob has checked the pattern
	return matched
}
