package gitrepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/workspace/gitignore"
)

// A source is the repository that the original is in.
type source struct {
	git
	top         string // of its working tree
	prefix      string // the way from there to the original, with a final slash; or ""
	objects     string
	excludeFile string
	format      string // of its ids
	maxCommits  int

	branch  string // the full name of the current one, or "" if HEAD is detached
	head    string // "" before the first commit
	refs    []ref
	commits [][]string // each id and then its parents', parents first
	index   []indexEntry
	config  map[string]string
}

// A ref is a local branch, or a tag of a commit.
type ref struct {
	name   string
	commit string
	tag    string // the id of an annotated tag
}

type indexEntry struct {
	flag                  string // as git ls-files -v shows it
	mode, id, stage, name string
}

func openSource(ctx context.Context, directory string, maxCommits int) (*source, error) {
	s := &source{git: git{directory: directory}, maxCommits: maxCommits}
	for _, step := range []func(context.Context) error{s.locate, s.readRefs, s.readCommits, s.readIndex, s.readConfig} {
		err := step(ctx)
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *source) locate(ctx context.Context) error {
	output, err := s.run(ctx, "", "rev-parse", "--path-format=absolute", "--show-toplevel", "--show-prefix",
		"--git-path", "objects", "--git-path", "info/exclude", "--show-object-format", "--git-dir")
	if err != nil {
		return err
	}
	var gitDir string
	answers := []*string{&s.top, &s.prefix, &s.objects, &s.excludeFile, &s.format, &gitDir}
	lines := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	if len(lines) != len(answers) {
		return errors.New("it takes git 2.31 or later, and a path without a newline")
	}
	for i, answer := range answers {
		*answer = lines[i]
	}
	// Git before 2.38 ignores safe.bareRepository.
	if strings.HasPrefix(filepath.ToSlash(s.directory)+"/", gitDir+"/") {
		return errors.New("it is within a bare repository")
	}
	return nil
}

func (s *source) readRefs(ctx context.Context) error {
	branch, _ := s.run(ctx, "", "symbolic-ref", "--quiet", "HEAD") // it fails if HEAD is detached
	s.branch = strings.TrimSuffix(branch, "\n")
	head, _ := s.run(ctx, "", "rev-parse", "--quiet", "--verify", "HEAD") // it fails before the first commit
	s.head = strings.TrimSpace(head)

	output, err := s.run(ctx, "", "for-each-ref", "--format=%(refname) %(objecttype) %(objectname) %(type) %(object)", "refs/heads", "refs/tags")
	for line := range strings.Lines(output) {
		name, rest, _ := strings.Cut(line, " ") // it may have any space but ASCII's
		var kind, id, taggedKind, tagged string
		_, _ = fmt.Sscan(rest, &kind, &id, &taggedKind, &tagged) // only a tag has the last two
		switch {
		case kind == "commit":
			s.refs = append(s.refs, ref{name: name, commit: id})
		case taggedKind == "commit":
			s.refs = append(s.refs, ref{name: name, commit: tagged, tag: id})
		}
	}
	return err
}

func (s *source) readCommits(ctx context.Context) error {
	var tips []string
	for _, r := range s.refs {
		tips = append(tips, r.commit)
	}
	if s.head != "" {
		tips = append(tips, s.head)
	}
	if len(tips) == 0 {
		return nil
	}
	output, err := s.run(ctx, asLines(tips), "rev-list", "--topo-order", "--reverse", "--parents", "--max-count="+strconv.Itoa(s.maxCommits+1), "--stdin")
	for line := range strings.Lines(output) {
		s.commits = append(s.commits, strings.Fields(line))
	}
	if len(s.commits) > s.maxCommits {
		return refuse.New(sinksafe.CodeTooLarge, "the history is over the limit of %d commits; use a shallow clone", s.maxCommits)
	}
	return err
}

func asLines(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}

// readIndex gets the entries below the original, with names relative to it.
func (s *source) readIndex(ctx context.Context) error {
	output, err := s.run(ctx, "", "ls-files", "--stage", "-v", "-z")
	for _, line := range records(output) {
		head, name, _ := strings.Cut(line, "\t")
		entry := indexEntry{name: name}
		_, err := fmt.Sscan(head, &entry.flag, &entry.mode, &entry.id, &entry.stage)
		if err != nil {
			return errMalformed
		}
		s.index = append(s.index, entry)
	}
	return err
}

func (s *source) readConfig(ctx context.Context) error {
	output, err := s.run(ctx, "", "config", "--list", "-z")
	s.config = map[string]string{}
	for _, setting := range records(output) {
		key, value, hasValue := strings.Cut(setting, "\n")
		if !hasValue {
			value = "true"
		}
		s.config[key] = value
	}
	return err
}

// excludes returns the patterns that hold in the original but are in no .gitignore of the copy.
// The last ones win.
func (s *source) excludes() string {
	home := os.Getenv("HOME")
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	personal := cmp.Or(s.config["core.excludesfile"], filepath.Join(configHome, "git", "ignore"))
	if rest, isInHome := strings.CutPrefix(personal, "~/"); isInHome {
		personal = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(personal) {
		personal = filepath.Join(s.top, personal)
	}
	text := readPatterns(personal) + readPatterns(s.excludeFile)
	above := s.top
	for part := range strings.FieldsFuncSeq(s.prefix, func(r rune) bool { return r == '/' }) {
		text = gitignore.Rebase(text+readPatterns(path.Join(above, ".gitignore")), part)
		above = path.Join(above, part)
	}
	return text
}

// readPatterns returns nothing for a file that is missing, or that is a symlink to who knows what.
func readPatterns(hostPath string) string {
	info, err := os.Lstat(hostPath) //nolint:gosec // the user's own config names it
	isInATree := filepath.Base(hostPath) == ".gitignore" && filepath.Dir(hostPath) != os.Getenv("HOME")
	if err != nil || (isInATree && !info.Mode().IsRegular()) {
		return ""
	}
	text, _ := os.ReadFile(hostPath) //nolint:gosec // as above
	const byteOrderMark = "\uFEFF"
	return strings.TrimPrefix(string(text), byteOrderMark) + "\n"
}
