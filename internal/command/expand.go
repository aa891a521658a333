package command

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// Matching takes up to the pattern's length times the name's. This much is one more unit of work.
const comparisonsPerUnit = 512

// expand returns the arguments that some words stand for, and the Paths that its globs have found.
func expand(disk *scanner, dir workDir, words []word) ([]string, map[string]fsroot.Path, error) {
	x := expansion{disk: disk, dir: dir, matched: map[string]fsroot.Path{}}
	for _, word := range words {
		err := x.addWord(word)
		if err != nil {
			return nil, nil, err
		}
	}
	return x.args, x.matched, nil
}

// An expansion gathers the arguments of one command.
type expansion struct {
	disk *scanner
	dir  workDir
	args []string
	size int // of args, in bytes

	matched map[string]fsroot.Path // see the field of invocation
}

// addWord adds a glob's matches in order. As in bash, a glob with none stays as it is written.
func (x *expansion) addWord(w word) error {
	if w.glob == nil {
		return x.add(w.text)
	}
	before := len(x.args)
	err := x.addGlob(w.glob)
	if err != nil {
		return err
	}
	matches := x.args[before:]
	if len(matches) == 0 {
		return x.add(w.text)
	}
	slices.Sort(matches)
	return nil
}

func (x *expansion) add(arg string) error {
	x.size += sizeOfArg(arg)
	if x.size > maxArgsBytes {
		return tooManyNames()
	}
	x.args = append(x.args, arg)
	return nil
}

// addGlob adds the names that match. The directory before the first wildcard is the model's
// own choice, so it is refused as a name would be. What a wildcard finds is only left out.
func (x *expansion) addGlob(parts []globPart) error {
	var prefix []byte
	for len(parts) > 1 && parts[0].matches == nil {
		prefix = append(prefix, parts[0].text...)
		prefix = append(prefix, '/')
		parts = parts[1:]
	}
	directory, err := x.dir.check(string(prefix) + ".")
	code := sinksafe.Code(err)
	if code == sinksafe.CodeOutsideRoot || code == sinksafe.CodePathDenied {
		return err
	}
	if err != nil {
		return nil //nolint:nilerr // it matches nothing
	}
	if searchError(hostName(x.dir, string(prefix))) != nil { // the root accepts missing/.., which leads nowhere
		return nil //nolint:nilerr // nor does this
	}
	lookups := len(fsroot.Split(x.dir.fromRoot(string(prefix) + ".")))
	return x.addMatches(directory, parts, prefix, lookups)
}

// addMatches adds what the remaining parts match in a directory. The glob has come there by a
// prefix that is empty or ends in a slash, and whose check takes so many lookups.
func (x *expansion) addMatches(directory fsroot.Path, parts []globPart, prefix []byte, lookups int) error {
	matches, err := x.disk.matchPart(directory, parts[0])
	if err != nil {
		return err
	}
	isLastPart := len(parts) == 1
	name := prefix // the matches take turns in this one buffer
	for _, match := range matches {
		name = append(name[:len(prefix)], match.name...)
		if len(name) > fsroot.MaxNameBytes {
			continue
		}
		switch {
		case isLastPart:
			x.keepPath(parts[0], match.path)
			err = x.addMatch(string(name), lookups+match.lookups)
		case match.path.IsDir():
			name = append(name, '/')
			err = x.addMatches(match.path, parts[1:], name, lookups+match.lookups)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepPath keeps the Path of a match if a check of its name would give the same. That holds for
// what a wildcard has found, whose name is its way from the root, unless it is a symlink, which
// counts toward the limits of the whole name, or starts with ~, which a check refuses.
func (x *expansion) keepPath(part globPart, path fsroot.Path) {
	isFromWildcard := part.matches != nil
	if isFromWildcard && !path.IsSymlink() && !strings.HasPrefix(path.Name(), "~") {
		x.matched[path.Name()] = path
	}
}

// addMatch pays ahead for the check that the name may get as an argument.
func (x *expansion) addMatch(name string, lookups int) error {
	err := x.disk.spend(lookups)
	if err != nil {
		return err
	}
	return x.add(name)
}

// A globMatch is an accepted name in a directory, which one part of a glob matches.
type globMatch struct {
	name    string
	path    fsroot.Path
	lookups int
}

// A globKey is a directory's target, and the source of the part to match in it.
type globKey struct{ directory, part string }

type cachedMatches struct {
	matches []globMatch
	cost    int // in units of work
}

// matchPart returns what one part of a glob matches in a directory.
//
// A glob can reach one directory in very many ways, by .. or by symlinks. The disk is read for
// the first, and the others only count as work, so that a refusal comes quickly.
func (s *scanner) matchPart(directory fsroot.Path, part globPart) ([]globMatch, error) {
	key := globKey{directory: directory.Target(), part: part.source}
	cached, isCached := s.globs[key]
	if isCached {
		err := s.spend(cached.cost)
		return cached.matches, err
	}

	match := s.matchWildcard
	if part.matches == nil {
		match = s.matchLiteral
	}
	spentBefore := s.spent.Load()
	matches, err := match(directory.Canonical(), part) // what is cached must not depend on the way here
	if err != nil {
		return nil, err
	}
	cost := max(int(s.spent.Load()-spentBefore), 1)
	s.globs[key] = cachedMatches{matches: matches, cost: cost}
	return matches, nil
}

func (s *scanner) matchLiteral(directory fsroot.Path, part globPart) ([]globMatch, error) {
	if part.text == "" || part.text == "." {
		return []globMatch{{name: part.text, path: directory}}, nil
	}
	path, lookups, refusal := directory.Child(part.text)
	err := s.spend(lookups)
	if err != nil {
		return nil, err
	}
	isMatch := refusal == nil && path.Exists()
	if !isMatch {
		return nil, nil
	}
	return []globMatch{{name: part.text, path: path, lookups: lookups}}, nil
}

func (s *scanner) matchWildcard(directory fsroot.Path, part globPart) ([]globMatch, error) {
	entries, err := s.lister().Entries(directory, "", 1)
	if err != nil {
		return nil, err
	}
	var candidates []fsroot.Entry
	for _, entry := range entries {
		isMatch, err := s.matchName(part, entry.Name())
		if err != nil {
			return nil, err
		}
		if isMatch {
			candidates = append(candidates, entry)
		}
	}
	checked, err := s.checkAll(candidates)
	if err != nil {
		return nil, err
	}
	matches := make([]globMatch, 0, len(checked))
	for _, entry := range checked {
		if entry.refusal == nil {
			matches = append(matches, globMatch{name: entry.Name(), path: entry.path, lookups: entry.lookups})
		}
	}
	return matches, nil
}

func (s *scanner) matchName(part globPart, name string) (bool, error) {
	if isDotName(name) && !isDotName(part.text) { // a wildcard does not match a leading dot
		return false, nil
	}
	err := s.spend(len(part.text) * len(name) / comparisonsPerUnit)
	if err != nil {
		return false, err
	}
	return part.matches(name), nil
}

func isDotName(name string) bool { return strings.HasPrefix(name, ".") }
