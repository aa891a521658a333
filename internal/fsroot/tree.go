package fsroot

import (
	"io/fs"
	"os"
	"slices"

	"github.com/sinksafe/sinksafe"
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

// DeniesBelow reports whether a deny glob spells out a directory, on the way to what it denies.
func (r *Root) DeniesBelow(directory string) bool {
	folded := fold(Split(directory))
	return slices.ContainsFunc(r.rules.deny, func(g glob) bool {
		return g[0] != anyDepth && g.mayMatchBelow(folded)
	})
}

// SameName reports whether some file system takes two parts for the same name.
func SameName(a, b string) bool { return foldPart(a) == foldPart(b) }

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
