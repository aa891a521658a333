package wellknown

import (
	"path"
	"slices"
	"strings"
)

const wildcards = "*?["

// A pattern matches a name at any depth, if it lies directly in the parents.
type pattern struct {
	parents []string // plain names
	name    string   // for [path.Match]
}

// A nameSet holds patterns such as ".docker/config.json" and "*.p12". Every step of every
// path is looked up in one, so it is indexed, and its size does not add to the cost.
type nameSet struct {
	byName      map[string][]pattern
	byExtension map[string][]pattern
	byPrefix    map[string][]pattern
}

// prefixBytes is how much of its start must be plain in a pattern that has no plain extension.
const prefixBytes = 2

// newNameSet takes patterns that are separated by spaces, in any letter case.
func newNameSet(lists ...string) nameSet {
	set := nameSet{
		byName:      map[string][]pattern{},
		byExtension: map[string][]pattern{},
		byPrefix:    map[string][]pattern{},
	}
	for _, text := range patternsIn(lists) {
		parts := strings.Split(strings.ToLower(text), "/")
		last := len(parts) - 1
		set.add(pattern{parents: parts[:last], name: parts[last]})
	}
	return set
}

func patternsIn(lists []string) []string {
	return strings.Fields(strings.Join(lists, " "))
}

func (s nameSet) add(p pattern) {
	extension := path.Ext(p.name)
	_, err := path.Match(p.name, "")
	switch {
	case err != nil:
		panic("wellknown: the pattern " + p.name + " is malformed")
	case !strings.ContainsAny(p.name, wildcards):
		s.byName[p.name] = append(s.byName[p.name], p)
	case extension != "" && !strings.ContainsAny(extension, wildcards):
		s.byExtension[extension] = append(s.byExtension[extension], p)
	case strings.IndexAny(p.name, wildcards) >= prefixBytes:
		prefix := p.name[:prefixBytes]
		s.byPrefix[prefix] = append(s.byPrefix[prefix], p)
	default:
		panic("wellknown: the pattern " + p.name + " has neither a plain start nor a plain extension")
	}
}

// has reports whether the set holds name in the directory whose parts are parents.
func (s nameSet) has(parents []string, name string) bool {
	prefix := name[:min(len(name), prefixBytes)]
	return anyMatches(s.byName[name], parents, name) ||
		anyMatches(s.byExtension[path.Ext(name)], parents, name) ||
		anyMatches(s.byPrefix[prefix], parents, name)
}

func anyMatches(patterns []pattern, parents []string, name string) bool {
	for _, p := range patterns {
		above := len(parents) - len(p.parents)
		if above < 0 || !slices.Equal(parents[above:], p.parents) {
			continue
		}
		matched, _ := path.Match(p.name, name) // add has checked the pattern
		if matched {
			return true
		}
	}
	return false
}
