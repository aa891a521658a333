package fsroot

import (
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
)

// Git takes a directory of any name for a bare repository if it has a HEAD, and objects and refs of
// its own or by a commondir file. Run in or below that, it starts the programs that the config there
// names, and the hooks. So no change may make a HEAD, or touch the settings beside one.

// maxHeadBytes is how much of a HEAD git reads to recognise it.
const maxHeadBytes = 255

var (
	// headContent matches what git accepts in a HEAD: the name of a ref, or the id of a commit.
	headContent = regexp.MustCompile(`^(ref:\s*refs/|[[:xdigit:]]{40})`)

	// repositorySettings are the entries of a repository that tell git what to run, or where to look for that.
	repositorySettings = []string{"config", "config.worktree", "commondir", "hooks"}
)

// IsGitHead reports whether git would take an entry for a HEAD. A file has content, and a symlink a target.
func IsGitHead(name string, content []byte, target string) bool {
	return isNamedHead(name) && (headContent.Match(content) || strings.HasPrefix(target, "refs/"))
}

func isNamedHead(name string) bool { return foldPart(path.Base(name)) == "head" }

// isRepository reports whether a directory has a HEAD now, or a file of that name that cannot be read.
func (r *Root) isRepository(directory string) bool {
	head := Path{root: r, target: path.Join(directory, "HEAD")}
	info, err := os.Lstat(head.HostPath())
	if err != nil {
		return false
	}

	switch {
	case info.Mode().IsRegular():
		content, err := head.readHead()
		return err != nil || IsGitHead(head.target, content, "")
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(head.HostPath())
		return err != nil || IsGitHead(head.target, nil, target)
	}
	return false
}

func (p Path) readHead() ([]byte, error) {
	file, _, err := p.openBriefly()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, maxHeadBytes))
}

// isRepositorySetting reports whether a name is, or is below, one of the settings of a repository in the root.
func (r *Root) isRepositorySetting(parts []string) bool {
	for i, part := range parts {
		if slices.Contains(repositorySettings, foldPart(part)) && r.isRepository(join(parts[:i])) {
			return !r.rules.isExempt(parts)
		}
	}
	return false
}

// leadsToRepositorySettings reports whether p is a repository, and its settings are not exempt.
func (p Path) leadsToRepositorySettings() bool {
	return p.isDir && p.root.isRepository(p.target) && !p.root.rules.exemptsAllIn(Split(p.target))
}

// checkNotHead refuses content that would make p's directory a repository.
func (p Path) checkNotHead(content []byte) error {
	if !IsGitHead(p.target, content, "") || p.root.rules.isExempt(Split(p.target)) {
		return nil
	}
	return p.refuse(sinksafe.CodePathDenied, "would make git take its folder for a repository, and obey the config there; use another name")
}

// checkNotNamedHead is [Path.checkNotHead] for a change whose content is not known.
func (p Path) checkNotNamedHead() error {
	if p.isDir || !isNamedHead(p.target) || p.root.rules.isExempt(Split(p.target)) {
		return nil
	}
	return p.refuse(sinksafe.CodePathDenied,
		"could make git take its folder for a repository; write the file's content instead, or end a folder's name in a slash")
}
