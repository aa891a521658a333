package workspace

import (
	"bytes"
	"io"
	"os"
	"path"
	"strings"

	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/workspace/gitignore"
)

const (
	ignoreFileName = ".gitignore"

	// maxIgnoreBytes is how much of .gitignore files one scan reads. Any more ignore nothing.
	maxIgnoreBytes = 1 << 20

	// maxIgnoreLines is for one file, together with the patterns above it. Each takes some
	// kilobytes once compiled, and is tried on every new name. A file past it ignores nothing.
	maxIgnoreLines = 10_000
)

// buildOutput is what tools leave behind in projects that have no .gitignore. Nobody writes
// source under these names, as they may under build or dist.
var buildOutput = patterns([]string{
	"node_modules/", "__pycache__/", ".venv/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".tox/", "*.egg-info/",
})

func patterns(lines []string) *gitignore.List {
	var none *gitignore.List
	return none.With(".", strings.Join(lines, "\n"))
}

// withIgnoreFile adds the patterns of a directory's .gitignore. That is the agent's own, which is
// safe because all that it ignores is named.
func (s *scanner) withIgnoreFile(outer *gitignore.List, directory *os.Root, name string) *gitignore.List {
	file, info, err := fsroot.OpenRegular(directory, ignoreFileName)
	if err != nil {
		return outer
	}
	defer file.Close()
	if s.ignoreBytes.take(info.Size()) != nil {
		return outer
	}
	text, err := io.ReadAll(io.LimitReader(file, info.Size()))
	if err != nil || outer.Len()+bytes.Count(text, []byte("\n")) > maxIgnoreLines {
		return outer
	}
	return outer.With(name, string(text))
}

// ignoredAs returns the omission under which a change is left out as ignored, if it is.
//
// A new name is ignored as git would. One that the original has is ignored only as part of an
// ignored directory, and then not if git tracks it.
func (s *scanner) ignoredAs(at place, isDir bool) (Omission, bool) {
	outermost := at.ignore.Outermost(at.name, isDir)
	isDirectoryIgnored := isDir || outermost != at.name
	switch {
	case outermost == "", s.isKept(at.name, isDir):
		return Omission{}, false
	case at.base != nil && (!isDirectoryIgnored || s.tracked()[at.name]):
		return Omission{}, false
	}
	return omission(outermost, isDirectoryIgnored, reasonIgnored), true
}

// isKept reports whether the application wants a name back, or something below it.
func (w *Workspace) isKept(name string, isDir bool) bool {
	for _, pattern := range w.settings.Kept {
		if isDir && strings.HasPrefix(strings.TrimPrefix(pattern, "/"), name+"/") {
			return true
		}
	}
	return w.kept.Outermost(name, isDir) != ""
}

// withParents adds the directories that lead to a set of names.
func withParents(names map[string]bool) map[string]bool {
	for name := range names {
		for parent := path.Dir(name); parent != "." && !names[parent]; parent = path.Dir(parent) {
			names[parent] = true
		}
	}
	return names
}
