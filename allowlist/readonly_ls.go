package allowlist

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/command"
	"github.com/sinksafe/sinksafe/internal/shline"
)

const (
	lsAll       = "-a -A --all --almost-all"
	lsRecursive = "-R --recursive"
	lsReverse   = "-r --reverse"
	lsNoContent = "-d --directory"
	// With one of these, an operand that is a symlink to a folder is listed as the symlink.
	lsNoFollow = "-l -g -n -o -F --classify --full-time"
)

// lsLongNames are for the short options that take a value in GNU's ls and none in that of the
// BSDs, where the value would be an operand that no rule has checked.
var lsLongNames = map[string]string{"-I": "--ignore=", "-w": "--width="}

// An lsFolder is one that ls may list.
type lsFolder struct {
	name          string // as ls prints it
	hidden, shown []string
	below         []*lsFolder // with -R
	asSymlink     bool        // ls should list only the symlink that leads here
}

// planLs tells ls to ignore the hidden names. It would ignore them in every folder, so if
// one is denied here and allowed there, the folders are listed in separate runs.
func planLs(in *invocation, l *lister) ([][]string, error) {
	for i, o := range in.options {
		long, ok := lsLongNames[o.name]
		if ok {
			in.options[i].args = []string{long + o.value}
		}
	}
	if in.has(lsNoContent) {
		return planTrees(in, l)
	}

	var files []operand
	var folders []*lsFolder
	for _, top := range in.tops() {
		if !top.path.folder || !in.dir.exists(top.path.target) {
			files = append(files, top)
			continue
		}
		folder, err := in.readForLs(l, top)
		if err != nil {
			return nil, err
		}
		folders = append(folders, folder)
	}
	hidden, clash := hiddenIn(folders...)
	if clash {
		return in.listSeparately(files, folders), nil
	}
	in.options = append(in.options, option{args: command.LsWithout(hidden)})
	return planTrees(in, l)
}

// readForLs reads the folders that ls would under one operand.
func (in *invocation) readForLs(l *lister, top operand) (*lsFolder, error) {
	all := in.has(lsAll)
	recursive := in.has(lsRecursive)
	ignored := in.lsIgnored()
	isSymlink := top.path.entry != top.path.target && !strings.HasSuffix(top.text, "/") && !strings.HasSuffix(top.text, "/.")
	above := []*lsFolder{{name: top.text, asSymlink: isSymlink && in.has(lsNoFollow)}}
	err := l.descend(top.path, top.text, 1, func(name string, e entry, depth int) bool {
		parent := above[depth-1]
		enters := recursive && e.IsDir()
		switch {
		case !all && e.Name()[0] == '.':
			return false
		case e.hidden():
			parent.hidden = append(parent.hidden, e.Name())
			return false
		case ignored(e.Name()):
			if enters { // it is not read here, so ls must skip it even if it reads the pattern otherwise
				parent.hidden = append(parent.hidden, e.Name())
			}
			return false
		}
		parent.shown = append(parent.shown, e.Name())
		if enters {
			folder := &lsFolder{name: name}
			parent.below = append(parent.below, folder)
			above = append(above[:depth], folder)
		}
		return enters
	})
	return above[0], err
}

// lsIgnored returns the test for the names that the model's own options leave out.
func (in *invocation) lsIgnored() func(name string) bool {
	hideApplies := !in.has(lsAll)
	var tests []func(string) bool
	for _, o := range in.options {
		switch {
		case o.is("-B"):
			tests = append(tests, func(name string) bool { return strings.HasSuffix(name, "~") })
		case o.is("-I --ignore"), o.is("--hide") && hideApplies:
			match := shline.Matcher(o.value)
			mayMatchDot := strings.HasPrefix(o.value, ".")
			tests = append(tests, func(name string) bool { return (mayMatchDot || name[0] != '.') && match(name) })
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(tests, func(test func(string) bool) bool { return test(name) })
	}
}

// hiddenIn returns the names to ignore in and below the folders, and whether one of
// them must also be shown.
func hiddenIn(tops ...*lsFolder) (hidden []string, clash bool) {
	folders := slices.Clone(tops)
	for i := 0; i < len(folders); i++ {
		hidden = append(hidden, folders[i].hidden...)
		folders = append(folders, folders[i].below...)
	}
	slices.Sort(hidden)
	hidden = slices.Compact(hidden)
	isHidden := func(name string) bool {
		_, found := slices.BinarySearch(hidden, name)
		return found
	}
	clash = slices.ContainsFunc(folders, func(f *lsFolder) bool { return slices.ContainsFunc(f.shown, isHidden) })
	return hidden, clash
}

// An lsRuns prints in several runs what one ls would: the files, and then each folder under
// a heading, with a blank line in between.
type lsRuns struct {
	recursive, flat []string // ls and its options, as given and without -R
	reverse         bool
	runs            [][]string
	printed         bool
}

func (in *invocation) listSeparately(files []operand, folders []*lsFolder) [][]string {
	r := lsRuns{recursive: in.start(), reverse: in.has(lsReverse)}
	in.options = slices.DeleteFunc(in.options, func(o option) bool { return o.is(lsRecursive) })
	r.flat = in.start()

	var names, hidden []string
	for _, file := range files {
		names = append(names, file.text)
		r.printed = r.printed || in.dir.exists(file.path.target)
	}
	var listed []*lsFolder
	for _, folder := range folders {
		if !folder.asSymlink {
			listed = append(listed, folder)
			continue
		}
		names = append(names, folder.name)
		hidden = append(hidden, folder.hidden...) // in case this ls follows it after all
		r.printed = true
	}
	if len(names) > 0 {
		r.add(r.flat, hidden, names...)
	}
	r.addFolders(listed)
	return r.runs
}

func (r *lsRuns) add(ls, hidden []string, operands ...string) {
	r.runs = append(r.runs, slices.Concat(ls, command.LsWithout(hidden), []string{"--"}, operands))
}

func (r *lsRuns) addFolders(folders []*lsFolder) {
	slices.SortFunc(folders, func(a, b *lsFolder) int { return strings.Compare(a.name, b.name) })
	if r.reverse {
		slices.Reverse(folders)
	}
	for _, folder := range folders {
		if r.printed {
			r.runs = append(r.runs, []string{"echo"})
		}
		r.printed = true
		hidden, clash := hiddenIn(folder)
		if len(folder.below) > 0 && !clash {
			r.add(r.recursive, hidden, folder.name) // with -R, ls prints the headings itself
			continue
		}
		r.runs = append(r.runs, []string{"echo", folder.name + ":"})
		r.add(r.flat, folder.hidden, folder.name)
		r.addFolders(folder.below)
	}
}
