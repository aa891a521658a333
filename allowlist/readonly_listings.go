package allowlist

import (
	"math"
	"strings"

	"github.com/sinksafe/sinksafe/internal/command"
)

func (d Dir) top() Path { return Path{by: d.r, name: ".", entry: ".", target: ".", folder: true} }

// tops returns what a listing starts from.
func (in *invocation) tops() []operand {
	if len(in.operands) == 0 {
		return []operand{{text: ".", path: in.dir.top()}}
	}
	return in.operands
}

// namesBelow returns the paths that a listing must leave out and those that it must show,
// down to a depth, as the program would print them.
func (in *invocation) namesBelow(l *lister, maxDepth int) (hidden, shown []string, err error) {
	visit := func(name string, e entry, depth int) bool {
		if e.hidden() {
			hidden = append(hidden, name)
		} else {
			shown = append(shown, name)
		}
		return e.IsDir() && depth < maxDepth
	}
	for _, top := range in.tops() {
		shown = append(shown, top.text)
		if !top.path.folder || maxDepth == 0 {
			continue
		}
		err = l.descend(top.path, top.text, 1, visit)
		if err != nil {
			return nil, nil, err
		}
	}
	return hidden, shown, nil
}

// planDu excludes the hidden paths. du also excludes whatever ends in one, so where that
// would lose a file, the operands get a ./ in front, which only the start of a path has.
func planDu(in *invocation, l *lister) ([][]string, error) {
	hidden, shown, err := in.namesBelow(l, math.MaxInt)
	if err != nil {
		return nil, err
	}
	if anyEndsIn(shown, hidden) {
		for i, o := range in.operands {
			in.operands[i].text = anchored(o.text)
		}
		for i, name := range hidden {
			hidden[i] = anchored(name)
		}
	}
	in.options = append(in.options, option{args: command.DuWithout(hidden)})
	return planTrees(in, l)
}

func anchored(name string) string {
	if name == "." || strings.HasPrefix(name, "./") || isAbs(name) {
		return name
	}
	return "./" + name
}

// anyEndsIn reports whether one of the paths has one of the endings after a slash.
func anyEndsIn(paths, endings []string) bool {
	isEnding := make(map[string]bool, len(endings))
	for _, ending := range endings {
		isEnding[ending] = true
	}
	for _, path := range paths {
		for i := range len(path) {
			if path[i] == '/' && isEnding[path[i+1:]] {
				return true
			}
		}
	}
	return false
}
