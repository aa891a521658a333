package command

import (
	"math"
	"strings"
)

// find, du and ls read directories themselves. Their plans read the same directories first,
// and tell the program which names to leave out.

const unlimitedDepth = math.MaxInt

// A listing holds the paths below a command's operands, as the program would print them.
type listing struct {
	hidden []string // which it must leave out
	shown  []string // which it must not
}

// listBelow reads the directories below the starting points, down to a depth.
func listBelow(disk *scanner, startingPoints []operand, maxDepth int, passesOver entryFilter) (listing, error) {
	way := route{
		passesOver: passesOver,
		enters:     func(entry checkedEntry, _ *walkedDirectory) bool { return entry.IsDir() && entry.Depth < maxDepth },
	}
	var paths listing
	visit := func(entry checkedEntry) {
		if entry.isHidden() {
			paths.hidden = append(paths.hidden, entry.FullName())
		} else {
			paths.shown = append(paths.shown, entry.FullName())
		}
	}
	for _, top := range startingPoints {
		paths.shown = append(paths.shown, top.text)
		if !top.path.IsDir() || maxDepth == 0 {
			continue
		}
		err := disk.walk(top, way, visit)
		if err != nil {
			return listing{}, err
		}
	}
	return paths, nil
}

// patternQuoter turns a name into a pattern that matches only that name. A backslash quotes in
// fnmatch(3) but not in the globs of uutils, and a class of one character means the same in both.
var patternQuoter = strings.NewReplacer(`\`, `[\\]`, "*", "[*]", "?", "[?]", "[", "[[]")

// patternOptions returns an option for each name: the prefix, and a pattern for that name.
func patternOptions(prefix string, names []string) []string {
	options := make([]string, len(names))
	for i, name := range names {
		options[i] = prefix + patternQuoter.Replace(name)
	}
	return options
}
