package command

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// The options of ls that its plan takes into account.
var (
	lsAll       = []string{"-a", "-A", "--all", "--almost-all"}
	lsRecursive = []string{"-R", "--recursive"}
	lsReverse   = []string{"-r", "--reverse"}
	lsNoContent = []string{"-d", "--directory"}

	// With one of these, an operand that is a symlink to a directory is listed as the symlink.
	lsNoFollow = []string{"-l", "-g", "-n", "-o", "-F", "--classify", "--full-time"}
)

// lsLongNames are for the short options that take a value in GNU's ls and none in that of the
// BSDs, where the value would be an operand that no rule has checked.
var lsLongNames = map[string]string{"-I": "--ignore=", "-w": "--width="}

// An lsDirectory is one that ls may list.
type lsDirectory struct {
	name           string // as ls prints it
	hidden         []string
	shown          []string
	subdirectories []*lsDirectory // with -R
	asSymlink      bool           // ls should list only the symlink that leads here
}

// planLs tells ls to ignore the hidden names. It would ignore them in every directory, so if
// one is denied here and allowed there, the directories are listed in separate runs.
func planLs(disk *scanner, in invocation) ([][]string, error) {
	in.options = withLongNames(in.options)
	if in.has(lsNoContent...) {
		return planOrdinary(disk, in)
	}

	var files []operand
	var directories []*lsDirectory
	for _, top := range in.startingPoints() {
		if !top.path.IsDir() || !top.path.Exists() {
			files = append(files, top)
			continue
		}
		directory, err := readForLs(disk, in, top)
		if err != nil {
			return nil, err
		}
		directories = append(directories, directory)
	}

	hidden, alsoShown := hiddenIn(directories...)
	if alsoShown {
		return planSeparateLs(in, files, directories), nil
	}
	return planOrdinary(disk, in, lsIgnoring(hidden)...)
}

func withLongNames(options []option) []option {
	options = slices.Clone(options)
	for i, o := range options {
		longName, isShort := lsLongNames[o.name]
		if isShort {
			options[i].args = []string{longName + o.value}
		}
	}
	return options
}

// lsIgnoring returns the options that have ls leave names out of every directory.
func lsIgnoring(names []string) []string { return patternOptions("--ignore=", names) }

// readForLs reads the directories that ls would under one operand.
func readForLs(disk *scanner, in invocation, top operand) (*lsDirectory, error) {
	showsDotNames := in.has(lsAll...)
	isRecursive := in.has(lsRecursive...)
	ignores := lsOwnIgnores(in)
	namesSymlink := top.path.IsSymlink() && !fsroot.HasDirectorySuffix(top.text)

	recursesInto := func(entry checkedEntry) bool { return isRecursive && entry.IsDir() }
	way := route{
		passesOver: func(entry fsroot.Entry) bool { return isDotName(entry.Name()) && !showsDotNames },
		enters: func(entry checkedEntry, _ *walkedDirectory) bool {
			return recursesInto(entry) && !ignores.match(entry.Name())
		},
	}

	topDirectory := &lsDirectory{name: top.text, asSymlink: namesSymlink && in.has(lsNoFollow...)}
	ancestors := []*lsDirectory{topDirectory}
	err := disk.walk(top, way, func(entry checkedEntry) {
		name := entry.Name()
		parent := ancestors[entry.Depth-1]
		switch {
		case entry.isHidden():
			parent.hidden = append(parent.hidden, name)
			return
		case ignores.match(name):
			if recursesInto(entry) { // it is not read here, so ls must skip it even if it reads the pattern otherwise
				parent.hidden = append(parent.hidden, name)
			}
			return
		}
		parent.shown = append(parent.shown, name)
		if recursesInto(entry) {
			subdirectory := &lsDirectory{name: entry.FullName()}
			parent.subdirectories = append(parent.subdirectories, subdirectory)
			ancestors = append(ancestors[:entry.Depth], subdirectory)
		}
	})
	return topDirectory, err
}

// lsIgnores are the patterns for the names that the model's own options leave out.
type lsIgnores struct {
	backups  bool // -B
	patterns []lsPattern
}

type lsPattern struct {
	matches         func(name string) bool
	matchesDotNames bool
}

func lsOwnIgnores(in invocation) lsIgnores {
	ignores := lsIgnores{backups: in.has("-B")}
	hideApplies := !in.has(lsAll...)
	for _, o := range in.options {
		hides := o.is("--hide") && hideApplies
		if hides || o.is("-I", "--ignore") {
			pattern := lsPattern{matches: matcher(o.value), matchesDotNames: isDotName(o.value)}
			ignores.patterns = append(ignores.patterns, pattern)
		}
	}
	return ignores
}

func (ignores lsIgnores) match(name string) bool {
	if ignores.backups && strings.HasSuffix(name, "~") {
		return true
	}
	for _, pattern := range ignores.patterns {
		applies := pattern.matchesDotNames || !isDotName(name)
		if applies && pattern.matches(name) {
			return true
		}
	}
	return false
}

// hiddenIn returns the names to ignore in and below the directories, and reports whether one of
// those names must also be shown somewhere among them.
func hiddenIn(tops ...*lsDirectory) (hidden []string, alsoShown bool) {
	directories := slices.Clone(tops)
	for i := 0; i < len(directories); i++ { // the list grows as it is read
		hidden = append(hidden, directories[i].hidden...)
		directories = append(directories, directories[i].subdirectories...)
	}
	slices.Sort(hidden)
	hidden = slices.Compact(hidden)

	for _, directory := range directories {
		for _, name := range directory.shown {
			_, isHidden := slices.BinarySearch(hidden, name)
			if isHidden {
				return hidden, true
			}
		}
	}
	return hidden, false
}

// A separateLs prints in several runs what one ls would: the files, and then each directory
// under a heading, with a blank line in between.
type separateLs struct {
	asGiven      []string // ls and its options
	nonRecursive []string // the same without -R
	reverse      bool

	runs      [][]string
	hasOutput bool // the runs so far print something
}

func planSeparateLs(in invocation, files []operand, directories []*lsDirectory) [][]string {
	ls := separateLs{
		asGiven:      in.headAndOptions(),
		nonRecursive: in.headAndOptions(lsRecursive...),
		reverse:      in.has(lsReverse...),
	}

	var names []string
	for _, file := range files {
		names = append(names, file.text)
		if in.dir.root.Has(file.path.Target()) {
			ls.hasOutput = true
		}
	}
	var hidden []string
	var listed []*lsDirectory
	for _, directory := range directories {
		if !directory.asSymlink {
			listed = append(listed, directory)
			continue
		}
		names = append(names, directory.name)
		hidden = append(hidden, directory.hidden...) // in case this ls follows it after all
		ls.hasOutput = true
	}

	if len(names) > 0 {
		ls.addRun(ls.nonRecursive, hidden, names...)
	}
	ls.addDirectories(listed)
	return ls.runs
}

func (ls *separateLs) addRun(command, hidden []string, operands ...string) {
	run := slices.Concat(command, lsIgnoring(hidden), []string{endOfOptions}, operands)
	ls.runs = append(ls.runs, run)
}

func (ls *separateLs) addDirectories(directories []*lsDirectory) {
	slices.SortFunc(directories, compareDirectories)
	if ls.reverse {
		slices.Reverse(directories)
	}
	for _, directory := range directories {
		if ls.hasOutput {
			ls.runs = append(ls.runs, []string{"echo"})
		}
		ls.hasOutput = true

		hidden, alsoShown := hiddenIn(directory)
		if len(directory.subdirectories) > 0 && !alsoShown {
			ls.addRun(ls.asGiven, hidden, directory.name) // with -R, ls prints the headings itself
			continue
		}
		ls.runs = append(ls.runs, []string{"echo", directory.name + ":"})
		ls.addRun(ls.nonRecursive, directory.hidden, directory.name)
		ls.addDirectories(directory.subdirectories)
	}
}

func compareDirectories(a, b *lsDirectory) int { return strings.Compare(a.name, b.name) }
