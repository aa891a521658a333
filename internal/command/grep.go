package command

import (
	"path"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The options of grep that its plan takes into account.
var (
	grepRecursive   = []string{"-r", "--recursive", "-R", "--dereference-recursive"}
	grepFollows     = []string{"-R", "--dereference-recursive"}
	grepFilters     = []string{"--include", "--exclude", "--exclude-dir"}
	grepPatternText = []string{"-e", "--regexp"}
	grepPatternFile = []string{"-f", "--file"}

	// The plan carries these out itself, so a recursive search does not pass them on.
	grepPlanned = slices.Concat(grepRecursive, grepFilters)
)

// readGrep takes the first operand as the pattern, unless an option gives one.
func (in *invocation) readGrep(args []string) error {
	operands, err := in.readOptions(args)
	if err != nil {
		return err
	}
	// The search may take several runs, of which only the first would get the input.
	if in.has(grepRecursive...) && slices.ContainsFunc(in.options, readsPatternsFromInput) {
		return refuse.New(sinksafe.CodeInvalidValue, "grep -r cannot take its patterns from its input; give each with -e")
	}
	if in.has(grepPatternText...) || in.has(grepPatternFile...) {
		return in.readOperands(operands, nil)
	}
	return in.readOperands(operands, []Arg{{Kind: Text}})
}

func readsPatternsFromInput(o option) bool {
	return o.is(grepPatternFile...) && o.value == standardInput
}

// planGrep does the recursion itself, so that grep gets only accepted files and never -r.
func planGrep(disk *scanner, in invocation) ([][]string, error) {
	if !in.has(grepRecursive...) {
		return planOrdinary(disk, in)
	}
	command, tops := searchCommand(in, grepPlanned)
	command, tops = withSearchDefaults(in, command, tops)

	search := newGrepSearch(in)
	var files []string
	for _, top := range tops {
		found, err := search.files(disk, top)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return inBatches(command, files), nil
}

// A grepSearch finds the files that grep -r would read, less those that the root refuses.
type grepSearch struct {
	followsSymlinks  bool
	fileFilters      []grepFilter
	directoryFilters []grepFilter
}

type grepFilter struct {
	includes bool // otherwise it excludes
	matches  func(name string) bool
}

func newGrepSearch(in invocation) grepSearch {
	search := grepSearch{followsSymlinks: in.has(grepFollows...)}
	for _, o := range in.options {
		if !o.is(grepFilters...) {
			continue
		}
		pattern := strings.TrimRight(o.value, "/")
		filter := grepFilter{includes: o.is("--include"), matches: matcher(pattern)}
		if o.is("--exclude-dir") {
			search.directoryFilters = append(search.directoryFilters, filter)
		} else {
			search.fileFilters = append(search.fileFilters, filter)
		}
	}
	return search
}

// files returns the names to search for one operand. They include any directory that cannot be
// read, so that grep says what is wrong with it.
func (s grepSearch) files(disk *scanner, top operand) ([]string, error) {
	if top.text != "" && !s.wants(path.Base(top.text), top.path.IsDir()) {
		return nil, nil
	}
	if !top.path.IsDir() || !top.path.IsListable() {
		return []string{top.text}, nil
	}

	var files []string
	err := disk.walk(top, route{passesOver: s.passesOver, enters: s.enters}, func(entry checkedEntry) {
		if s.visits(entry) && (!entry.path.IsDir() || isUnreadable(entry.entered)) {
			files = append(files, asFileName(entry.FullName()))
		}
	})
	return files, err
}

// isUnreadable reports whether the walk came to a directory that grep could not open.
func isUnreadable(d *walkedDirectory) bool {
	return d != nil && len(d.entries) == 0 && !d.path.IsListable()
}

// enters reports false for a symlink that leads back up.
func (s grepSearch) enters(entry checkedEntry, parent *walkedDirectory) bool {
	return s.visits(entry) && !parent.cameThrough(entry.path)
}

// passesOver is the search's [entryFilter]. Only its check tells which filters apply to a symlink.
func (s grepSearch) passesOver(entry fsroot.Entry) bool {
	if isSymlink(entry) {
		return !s.followsSymlinks
	}
	return !s.wants(entry.Name(), entry.IsDir())
}

// visits reports whether the search reads or enters an entry that it has not passed over.
func (s grepSearch) visits(entry checkedEntry) bool {
	if entry.refusal != nil {
		return false
	}
	return !isSymlink(entry.Entry) || s.wants(entry.Name(), entry.path.IsDir())
}

// wants has grep's rule: the last filter that matches decides, and if none does, the name is
// wanted unless the first filter is --include.
func (s grepSearch) wants(name string, isDir bool) bool {
	filters := s.fileFilters
	if isDir {
		filters = s.directoryFilters
	}
	for _, filter := range slices.Backward(filters) {
		if filter.matches(name) {
			return filter.includes
		}
	}
	return len(filters) == 0 || !filters[0].includes
}
