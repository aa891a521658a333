package allowlist

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/shline"
)

const (
	grepFollows = "-R --dereference-recursive"
	grepRecurse = "-r --recursive " + grepFollows
	grepFilters = "--include --exclude --exclude-dir"
)

func grepProgram() Program {
	return Program{
		Name: "grep", Rest: PathArg(), read: readGrep, plan: planGrep,
		Flags: grepRecurse + ` -NUM -a -b -c -E -F -G -h -H -i -I -l -L -n -o -P -q -s -T -v -w -x -z -Z --basic-regexp --byte-offset --color --colour
			--count --extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case --invert-match --line-buffered
			--line-number --line-regexp --no-filename --no-group-separator --no-messages --null --null-data --only-matching --perl-regexp
			--quiet --silent --text --with-filename --word-regexp`,
		Options: map[string]Arg{
			"-A -B -C -m --after-context --before-context --context --max-count": NumberArg(),
			"-e --regexp --binary-files --color --colour " + grepFilters:         TextArg(),
			"-f --file": FileArg(),
		},
	}
}

// readGrep takes the first operand as the pattern, unless an option gives one.
func readGrep(in *invocation, args []string) error {
	operands, err := in.readOptions(args)
	if err != nil {
		return err
	}
	// The search may take several runs, of which only the first would get the input.
	if in.has(grepRecurse) && slices.ContainsFunc(in.options, func(o option) bool { return o.is("-f --file") && o.value == "-" }) {
		return refuse.New(sinksafe.CodeInvalidValue, "grep -r cannot take its patterns from its input; give each with -e")
	}
	if in.has("-e --regexp -f --file") {
		return in.readOperands(operands, nil)
	}
	return in.readOperands(operands, []Arg{TextArg()})
}

// planGrep does the recursion, so that grep gets only files and never -r.
func planGrep(in *invocation, l *lister) (runs [][]string, err error) {
	if !in.has(grepRecurse) {
		return planTrees(in, l)
	}
	search := newSearch(in)
	in.options = slices.DeleteFunc(in.options, func(o option) bool { return o.is(grepRecurse + " " + grepFilters) })
	start, tops := append(in.start(), "--"), in.operands
	if len(tops) > 0 && tops[0].kind == textArg {
		start, tops = append(start, tops[0].text), tops[1:]
	}
	if len(tops) == 0 {
		tops = []operand{{path: in.dir.top()}}
	}
	if len(tops) > 1 || tops[0].path.folder { // first, so that -h overrides it
		start = slices.Insert(start, len(in.head), "-H")
	}
	for _, top := range tops {
		if err := search.add(l, top); err != nil {
			return nil, err
		}
	}

	size := maxArgsBytes
	for _, name := range search.files {
		if size += sizeOf([]string{name}); size > maxArgsBytes/2 {
			runs, size = append(runs, slices.Clone(start)), 0
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], name)
	}
	return runs, nil
}

// A search gathers the files that grep would, less those that the Dir refuses.
type search struct {
	follow  bool
	filters []filter
	files   []string
}

type filter struct {
	option string
	match  func(string) bool
}

func newSearch(in *invocation) *search {
	s := &search{follow: in.has(grepFollows)}
	for _, o := range in.options {
		if o.is(grepFilters) {
			s.filters = append(s.filters, filter{o.name, shline.Matcher(strings.TrimRight(o.value, "/"))})
		}
	}
	return s
}

func (s *search) add(l *lister, top operand) error {
	switch {
	case top.text != "" && !s.wants(path.Base(top.text), top.path.folder):
		return nil
	case !top.path.folder, !top.path.opens(): // grep will say what is wrong
		s.files = append(s.files, top.text)
		return nil
	}
	above := []string{top.path.target}
	return l.descend(top.path, top.text, 1, func(name string, e entry, depth int) bool {
		if e.refusal != nil || e.Type() == fs.ModeSymlink && !s.follow || !s.wants(e.Name(), e.path.folder) {
			return false
		}
		if name == "-" {
			name = "./-"
		}
		if !e.path.folder || !e.path.opens() {
			s.files = append(s.files, name)
		}
		above = append(above[:depth], e.path.target)
		return !slices.Contains(above[:depth], e.path.target) // a link can lead back up
	})
}

// wants has grep's rule: the last filter that matches decides, and if none does,
// the file is read unless the first is --include.
func (s *search) wants(base string, folder bool) bool {
	wanted, first := true, true
	for _, f := range s.filters {
		if folder != (f.option == "--exclude-dir") {
			continue
		}
		if include := f.option == "--include"; f.match(base) {
			wanted = include
		} else if first {
			wanted = !include
		}
		first = false
	}
	return wanted
}
