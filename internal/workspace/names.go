package workspace

import (
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/fsroot/atomicfs"
)

// Names are relative to the root, with forward slashes and no symlink on the way.

// joinName joins a part to a name.
func joinName(directory, part string) string {
	if directory == "." {
		return part
	}
	return directory + "/" + part
}

// parentsOf yields the directories between a name and the root, from the inside out.
func parentsOf(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
			if !yield(parent) {
				return
			}
		}
	}
}

// compareNames sorts a directory directly before all that is in it.
func compareNames(a, b string) int {
	const lowest = "\x00"
	return strings.Compare(strings.ReplaceAll(a, "/", lowest), strings.ReplaceAll(b, "/", lowest))
}

// isReserved reports whether some file system takes a part for .git, or for one of the names that
// Apply keeps its work under. No exemption lets those into the copy or out of it.
func isReserved(part string) bool {
	const shortGit = "git~1" // on FAT and NTFS
	folded := fsroot.Fold(part)
	beforeStream, _, _ := strings.Cut(folded, ":") // NTFS reads .git::$INDEX_ALLOCATION as .git
	return beforeStream == ".git" || beforeStream == shortGit || atomicfs.IsTemporary(folded)
}

// whyNotWritable returns the reason why a name may not be made, changed or removed, or "".
func whyNotWritable(root *fsroot.Root, name string, isDir bool) string {
	if slices.ContainsFunc(fsroot.Split(name), isReserved) {
		return reasonReserved
	}
	judged, err := root.Judge(name, isDir)
	switch {
	case sinksafe.Code(err) == sinksafe.CodePathDenied:
		return reasonDenied
	case err != nil:
		return reasonBadName
	case judged.Writable() != nil:
		return reasonProtected
	}
	return ""
}

// reasonOf words an error for an [Omission].
func reasonOf(err error) string {
	rejection, isRejection := errors.AsType[*sinksafe.Rejection](err)
	if isRejection {
		return rejection.Reason
	}
	return reasonUnreadable
}
