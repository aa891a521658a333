package allowlist

import (
	"math"
	"path"
	"slices"
	"strings"
)

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// hiddenNames returns a pattern for each name that a listing of the operands must
// leave out, down to a depth.
func (in *invocation) hiddenNames(l *lister, maxDepth int) (patterns []string, err error) {
	tops := in.operands
	if len(tops) == 0 {
		tops = []operand{{text: ".", path: in.dir.top()}}
	}
	for i := 0; i < len(tops) && err == nil && maxDepth > 0; i++ {
		if tops[i].path.folder {
			err = l.descend(tops[i].path, tops[i].text, 1, func(name string, e entry, depth int) bool {
				if e.hidden() {
					patterns = append(patterns, globEscaper.Replace(name))
				}
				return e.IsDir() && depth < maxDepth
			})
		}
	}
	return patterns, err
}

func (d Dir) top() Path { return Path{by: d.r, name: ".", entry: ".", target: ".", folder: true} }

// planLs can tell ls only of names, not of paths. A name that is hidden in one of
// the folders that it lists is left out of them all.
func planLs(in *invocation, l *lister) ([][]string, error) {
	depth := 1
	if in.has("-R --recursive") {
		depth = math.MaxInt
	}
	hidden, err := in.hiddenNames(l, depth)
	if err != nil {
		return nil, err
	}
	for i, name := range hidden {
		hidden[i] = path.Base(name)
	}
	if !in.has("-a -A --all --almost-all") {
		hidden = slices.DeleteFunc(hidden, func(name string) bool { return name[0] == '.' })
	}
	slices.Sort(hidden)
	return planWithout(in, l, "--ignore=", slices.Compact(hidden))
}

func planDu(in *invocation, l *lister) ([][]string, error) {
	hidden, err := in.hiddenNames(l, math.MaxInt)
	if err != nil {
		return nil, err
	}
	return planWithout(in, l, "--exclude=", hidden)
}

func planWithout(in *invocation, l *lister, flag string, patterns []string) ([][]string, error) {
	for _, pattern := range patterns {
		in.options = append(in.options, option{args: []string{flag + pattern}})
	}
	return planTrees(in, l)
}
