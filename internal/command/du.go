package command

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// planDu excludes the hidden paths. du also excludes whatever ends in one, so where that would
// lose a file, the paths get a ./ in front, which only the start of a path has.
func planDu(disk *scanner, in invocation) ([][]string, error) {
	paths, err := listBelow(disk, in.startingPoints(), unlimitedDepth, passOverNothing)
	if err != nil {
		return nil, err
	}
	if anyEndsIn(paths.shown, paths.hidden) {
		in.operands = slices.Clone(in.operands)
		for i, o := range in.operands {
			in.operands[i].text = anchored(o.text)
		}
		for i, path := range paths.hidden {
			paths.hidden[i] = anchored(path)
		}
	}
	excludes := patternOptions("--exclude=", paths.hidden)
	return planOrdinary(disk, in, excludes...)
}

// anchored returns a spelling of a path that cannot be the end of another.
func anchored(path string) string {
	if path == "." || strings.HasPrefix(path, "./") || fsroot.IsAbs(path) {
		return path
	}
	return "./" + path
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
