package command

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/internal/command/ignore"
	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// Ignore files have many short rules, of which most fail at their first byte. So the same bound on
// their comparisons stands for far less time than it does in a glob of the shell.
const ruleComparisonsPerUnit = 32 * comparisonsPerUnit

// An rgSearch finds the files that rg would read, less those that the root refuses.
type rgSearch struct {
	disk        *scanner
	workDir     string // absolute, with a final slash
	globs       ignore.Rules
	types       []rgTypeFilter
	ignoreFiles ignoreReader
	maxDepth    int
	cost        int // of matching a name against the globs and the types

	needsGlob   bool // a file that no glob matches is skipped
	needsType   bool // and so is one of no listed type
	showsHidden bool
	skipsBinary bool
}

type rgTypeFilter struct {
	selects bool // otherwise it excludes
	globs   ignore.Rules
}

func newRgSearch(disk *scanner, in invocation) (rgSearch, error) {
	globs, err := rgGlobs(in)
	if err != nil {
		return rgSearch{}, err
	}
	// One -u lifts the ignore files, a second shows hidden files, and a third binary ones.
	unrestricted := in.count(rgUnrestricted...)
	search := rgSearch{
		disk:        disk,
		workDir:     strings.TrimSuffix(filepath.ToSlash(in.dir.physical.HostPath()), "/") + "/",
		globs:       globs,
		ignoreFiles: ignoreReader{disk: disk},
		maxDepth:    unlimitedDepth,
		cost:        globs.Cost(),
		needsGlob:   slices.ContainsFunc(globs, ignore.Rule.Selects),
		needsType:   in.has(rgType...),
		showsHidden: in.has(rgHidden...) || unrestricted >= 2,
		skipsBinary: !in.has(rgBinary...) && unrestricted < 3,
	}
	switch {
	case in.has("--no-ignore"), unrestricted >= 1:
	case in.has("--no-ignore-vcs"):
		search.ignoreFiles.files = dotIgnoreFiles
	default:
		search.ignoreFiles.files = slices.Concat(dotIgnoreFiles, gitIgnoreFiles)
	}
	for _, o := range in.options {
		switch {
		case o.is("--max-depth"):
			search.maxDepth, _ = strconv.Atoi(o.value) // its rule takes only digits
		case o.is(rgType...), o.is(rgTypeNot...):
			filter := rgTypeFilter{selects: o.is(rgType...), globs: in.program.installed.fileTypes[o.value]}
			search.types = append(search.types, filter)
			search.cost += filter.globs.Cost()
		}
	}
	return search, nil
}

// files returns the names to search for one operand, in order. No filter applies to the operand itself.
func (s rgSearch) files(top operand) ([]string, error) {
	if !top.path.IsDir() || !top.path.Exists() {
		return []string{top.text}, nil
	}
	if s.maxDepth == 0 {
		return nil, nil
	}
	scope, err := s.ignoreFiles.scopeOf(filepath.ToSlash(top.path.HostPath()))
	if err != nil {
		return nil, err
	}

	var candidates []fsroot.Entry
	scopes := []ignoreScope{scope} // of the directories on the way to an entry
	err = s.disk.lister().Walk(top.path, top.text, func(entry fsroot.Entry) (fsroot.Path, error) {
		scopes = scopes[:entry.Depth]
		scope := scopes[entry.Depth-1]
		err := s.disk.spend((s.cost + scope.cost) * len(entry.FullName()) / ruleComparisonsPerUnit)
		if err != nil || !s.wants(entry, scope) {
			return fsroot.Path{}, err
		}
		if !entry.IsDir() {
			candidates = append(candidates, entry)
			return fsroot.Path{}, nil
		}
		directory, err := s.disk.check(entry)
		if err != nil || directory.refusal != nil {
			return fsroot.Path{}, err
		}
		inner, err := s.ignoreFiles.enter(scope, path.Join(scope.directory, entry.Name()))
		scopes = append(scopes, inner)
		return directory.path, err
	})
	if err != nil {
		return nil, err
	}
	files, err := searchableFiles(s.disk.ctx, candidates, s.skipsBinary)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(files, compareByParts)
	return files, nil
}

// wants reports whether rg would read or enter an entry. It follows no symlink.
func (s rgSearch) wants(entry fsroot.Entry, scope ignoreScope) bool {
	mayEnter := entry.IsDir() && entry.Depth < s.maxDepth
	return (mayEnter || entry.Type().IsRegular()) && s.passesFilters(entry, scope)
}

// passesFilters has rg's order: globs decide alone, then ignore files and types may each skip a
// name, and a hidden one is skipped unless one of those has asked for it.
func (s rgSearch) passesFilters(entry fsroot.Entry, scope ignoreScope) bool {
	isDir := entry.IsDir()
	fromWorkDir := strings.TrimPrefix(strings.TrimPrefix(entry.FullName(), "./"), s.workDir)
	byGlobs := s.globs.Match(fromWorkDir, isDir)
	if byGlobs != ignore.Unmatched {
		return byGlobs == ignore.Matched
	}
	if s.needsGlob && !isDir {
		return false
	}

	byIgnoreFiles := scope.match(entry.Name(), isDir)
	if byIgnoreFiles == ignore.Matched {
		return false
	}
	if !isDir {
		for _, filter := range slices.Backward(s.types) {
			if filter.globs.Match(entry.Name(), isDir) == ignore.Matched {
				return filter.selects
			}
		}
		if s.needsType {
			return false
		}
	}
	return s.showsHidden || byIgnoreFiles == ignore.Negated || !isDotName(entry.Name())
}

// compareByParts has the order of rg --sort path, in which a/z comes before a.go.
func compareByParts(a, b string) int {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	restOfA, _, _ := strings.Cut(a[same:], "/")
	restOfB, _, _ := strings.Cut(b[same:], "/")
	return strings.Compare(restOfA, restOfB)
}
