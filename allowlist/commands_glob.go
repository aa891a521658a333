package allowlist

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/shline"
)

const (
	// maxArgsBytes is half of what Linux allows a program's arguments by default.
	maxArgsBytes = 1 << 20

	// Matching takes up to the pattern's length times the name's. This much is one more unit of work.
	comparisonsPerUnit = 512
)

func sizeOf(args []string) (size int) {
	for _, arg := range args {
		size += len(arg) + 9 // a NUL and a pointer
	}
	return size
}

func tooManyNames() error {
	return refuse.New(sinksafe.CodeTooLarge, "the command covers too many names; choose a smaller folder or a narrower glob")
}

// expand replaces each glob with its matches, or as in bash leaves it if it has none.
func (l *lister) expand(d Dir, words []shline.Word) ([]string, error) {
	x := expansion{lister: l, dir: d}
	for _, word := range words {
		first := len(x.args)
		if word.Glob != nil {
			err := x.glob(word.Glob)
			if err != nil {
				return nil, err
			}
			slices.Sort(x.args[first:])
		}
		if len(x.args) > first {
			continue
		}
		err := x.add(word.Text)
		if err != nil {
			return nil, err
		}
	}
	return x.args, nil
}

// An expansion gathers the arguments of one command.
type expansion struct {
	*lister
	dir  Dir
	args []string
	size int
}

// A globState is a folder, and the source of the part of a glob to match in it.
type globState struct{ folder, part string }

type globMatches struct {
	matches []globMatch
	cost    int // in units of work
}

type globMatch struct {
	name  string
	path  Path
	steps int
}

func (x *expansion) add(arg string) error {
	x.size += sizeOf([]string{arg})
	if x.size > maxArgsBytes {
		return tooManyNames()
	}
	x.args = append(x.args, arg)
	return nil
}

// glob adds the names that match. The folder before the first wildcard is the model's own
// choice, so it is refused as a name would be.
func (x *expansion) glob(parts []shline.Part) error {
	var start []byte
	for len(parts) > 1 && parts[0].Match == nil {
		start = append(start, parts[0].Text+"/"...)
		parts = parts[1:]
	}
	folder, err := x.dir.Check(string(start) + ".")
	code := sinksafe.Code(err)
	if code == sinksafe.CodeOutsideRoot || code == sinksafe.CodePathDenied {
		return err
	}
	if err != nil {
		return nil //nolint:nilerr // it matches nothing
	}
	return x.follow(folder, parts, start, len(split(string(start))))
}

// follow adds the matches of the remaining parts. The glob has come to the folder by
// a name that ends in a slash, and whose check takes so many steps.
func (x *expansion) follow(folder Path, parts []shline.Part, name []byte, steps int) error {
	matches, err := x.matchesIn(folder, parts[0])
	if err != nil {
		return err
	}
	for _, m := range matches {
		longer := append(name, m.name...) //nolint:gocritic // the matches take turns in one buffer
		switch {
		case len(longer) > maxNameBytes:
		case len(parts) == 1:
			err = x.addMatch(string(longer), steps+m.steps)
		case m.path.folder:
			longer = append(longer, '/')
			name = longer[:len(name)] // keeps the buffer, if it has grown
			err = x.follow(m.path, parts[1:], longer, steps+m.steps)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addMatch counts the steps of the check that the name will get as an argument.
func (x *expansion) addMatch(name string, steps int) error {
	err := x.spend(steps)
	if err != nil {
		return err
	}
	return x.add(name)
}

// matchesIn returns the accepted names in a folder that one part of the glob matches.
//
// A glob can reach one folder in very many ways, by .. or by symlinks. The disk is read for
// the first, and the others only count as work, so that a refusal comes quickly.
func (x *expansion) matchesIn(folder Path, part shline.Part) ([]globMatch, error) {
	state := globState{folder.target, part.Source}
	known, ok := x.known[state]
	if ok {
		return known.matches, x.spend(known.cost)
	}

	folder.name = folder.target // the matches must not depend on the way here
	before := x.spent
	match := x.matchWildcard
	if part.Match == nil {
		match = x.matchLiteral
	}
	matches, err := match(folder, part)
	x.known[state] = globMatches{matches: matches, cost: max(x.spent-before, 1)}
	return matches, err
}

func (x *expansion) matchLiteral(folder Path, part shline.Part) ([]globMatch, error) {
	if part.Text == "" || part.Text == "." {
		return []globMatch{{name: part.Text, path: folder}}, nil
	}
	path, steps, refusal := folder.child(part.Text)
	err := x.spend(steps)
	if refusal != nil || !x.dir.exists(path.target) {
		return nil, err
	}
	return []globMatch{{part.Text, path, steps}}, err
}

func (x *expansion) matchWildcard(folder Path, part shline.Part) ([]globMatch, error) {
	entries, err := x.list(folder)
	if err != nil {
		return nil, err
	}
	var matches []globMatch
	for _, found := range entries {
		name := found.Name()
		if name[0] == '.' && !strings.HasPrefix(part.Text, ".") {
			continue
		}
		err = x.spend(len(part.Text) * len(name) / comparisonsPerUnit)
		if err != nil {
			return nil, err
		}
		if !part.Match(name) {
			continue
		}
		e, err := x.judge(folder, found)
		if err != nil {
			return nil, err
		}
		if e.refusal == nil {
			matches = append(matches, globMatch{name, e.path, e.steps})
		}
	}
	return matches, nil
}
