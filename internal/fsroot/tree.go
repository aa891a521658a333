package fsroot

import (
	"io/fs"
	"os"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot/atomicfs"
	"github.com/sinksafe/sinksafe/internal/fsroot/wellknown"
)

// This file serves package workspace, which walks whole trees by open directories, and judges
// names that are not on the disk: those of a change to come, and those of a repository's history.

// Globs returns the application's rules, as they were written.
func (r *Root) Globs() Globs { return r.rules.globs }

// Judge holds a resolved name to the rules, as [Root.Check] would if no part of it were a symlink
// or a hard link. It does not touch the disk, so the Path is only for asking whether it is writable.
func (r *Root) Judge(name string, isDir bool) (Path, error) {
	return r.judge(name, isDir, fromFirstPart)
}

// JudgeLastPart is a quicker [Root.Judge], for a name whose parent was accepted.
func (r *Root) JudgeLastPart(name string, isDir bool) (Path, error) {
	return r.judge(name, isDir, len(Split(name))-1)
}

func (r *Root) judge(name string, isDir bool, first int) (Path, error) {
	err := checkSyntax("./" + name) // the prefix keeps a directory called ~ from reading as the home
	if err != nil {
		return Path{}, err
	}
	parts := Split(name)
	at := resolver{root: r, name: name, position: parts, kind: kindFile}
	if isDir {
		at.kind = kindDirectory
	}
	if len(r.rules.exempt) > 0 { // the parent may have passed by an exemption that this name lacks
		first = fromFirstPart
	}
	switch {
	case IsAbs(name), slices.Contains(parts, ".."):
		return Path{}, at.outside()
	case len(parts) > maxDepth:
		return Path{}, at.refuse(sinksafe.CodeTooDeep, "is over the limit of 64 levels")
	case r.rules.denies(parts, fold(parts), first):
		return Path{}, at.denied()
	}
	return at.finish(parts, false)
}

// Denies reports whether a deny glob or a default rule refuses a file's name. A name that merely
// fails to match an allow glob is not denied in this sense.
func (r *Root) Denies(name string) bool { return r.rules.deniesFile(Split(name)) }

// DeniesBelow reports whether a rule could deny a name for being in a directory of this
// name, as with .docker/config.json or a deny glob of docs/private.
func (r *Root) DeniesBelow(directory string) bool {
	folded := fold(Split(directory))
	if r.rules.anyPart(wellknown.LeadsToCredentials, folded, len(folded)-1) {
		return true
	}
	return slices.ContainsFunc(r.rules.deny, func(g glob) bool { return g.spellsOut(folded) })
}

// spellsOut reports whether g has a segment, other than ** and its last, for a directory's last part.
func (g glob) spellsOut(directory []string) bool {
	last := len(g) - len(glob{"name", anyDepth})
	for i := range max(last, 0) {
		if g[i] != anyDepth && g[:i+1].matches(directory) {
			return true
		}
	}
	return false
}

// Fold gives one spelling to the names that some file system takes as the same.
func Fold(name string) string { return join(fold(Split(name))) }

// CheckReplaceable refuses what [Path.WriteFile] would, of new content for the open file old.
func (p Path) CheckReplaceable(old *os.File, info fs.FileInfo, content []byte) error {
	err := p.checkContent(old, info, content, info.Size())
	if err != nil {
		return err
	}
	return p.ExplainNotReplaced(atomicfs.CheckUnprivileged(old))
}

// CutRoot returns what follows the root in an absolute name.
func (r *Root) CutRoot(name string) (rest []string, isInside bool) {
	return cutRoot(Split(name), r.spellings)
}

// OpenDirectory opens the directory with a resolved name, and follows no symlink. It applies no rule.
func (r *Root) OpenDirectory(name string) (*os.Root, error) {
	return r.openDirectory(name, openSubdirectory)
}

// OpenSubdirectory opens a directory in its parent, and refuses a symlink to one.
func OpenSubdirectory(parent *os.Root, part string) (*os.Root, error) {
	return openSubdirectory(parent, part)
}

// OpenRegular opens the regular file that has a name in a directory, and refuses anything else.
func OpenRegular(parent *os.Root, part string) (*os.File, fs.FileInfo, error) {
	return location{parent: parent, name: part}.openFile(Path{name: part})
}

// ListAll returns all the entries of an open directory, in no order. It calls count as [Lister.Count].
func ListAll(directory *os.Root, count func(entries int) error) ([]fs.DirEntry, error) {
	file, err := directory.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Lister{Count: count}.readEntries(file, readWithInfo)
}

// HasHardLinks reports whether a regular file has more than one name.
func HasHardLinks(info fs.FileInfo) bool { return hasHardLinks(info) }

// ClimbsAtMost reports whether a symlink's target is relative, goes up by at most so many levels,
// and does all its climbing first.
func ClimbsAtMost(target string, levels int) bool { return climbsAtMost(target, levels) }
