package fsroot

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot/atomicfs"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Rename moves a file or a directory within one root.
type Rename struct {
	From     Path
	To       Path
	Replace  bool   // a file at To may be replaced
	MaxBytes int64  // how much of each file to compare when one replaces another
	Lister   Lister // for what a directory holds
}

// Do returns an error that matches [fs.ErrExist] if To is taken and may not be replaced.
// The caller keeps other calls from adding to a directory while it moves.
func (r Rename) Do() error {
	switch {
	case r.From.root != r.To.root:
		return refuse.New(sinksafe.CodeOutsideRoot, "both names must be in the same top folder")
	case r.From.target == ".", r.To.target == ".":
		return rootCannotChange()
	case r.From.IsSymlink(), r.To.IsSymlink():
		return refuse.New(sinksafe.CodeFileType, "a link cannot be renamed or replaced")
	}
	root := r.From.root

	source, err := root.openParent(r.From.target)
	if err != nil {
		return err
	}
	defer source.close()
	moving, err := source.lstat(r.From)
	if err != nil {
		return err
	}

	destination, err := root.openParent(r.To.target)
	if err != nil {
		return err
	}
	defer destination.close()
	existing, err := destination.fileToReplace(r.To)
	if err != nil {
		return err
	}

	// On a file system that ignores letter case, the new name can be the file's own.
	changesOnlyCase := existing != nil && os.SameFile(moving, existing) && strings.EqualFold(r.From.target, r.To.target)
	switch {
	case moving.IsDir() && existing != nil:
		err = r.To.wrongType("is a file")
	case moving.IsDir():
		err = r.checkContents()
	case r.To.isDir:
		err = r.To.wrongType("is a folder's name; give the file's whole new name")
	case existing != nil && r.Replace && !changesOnlyCase:
		err = r.checkReplacement()
	}
	if err == nil && !moving.IsDir() {
		err = r.To.checkNotNamedHead() // the content could change before the move
	}
	if err != nil {
		return err
	}

	rename := atomicfs.Rename{
		Root:          root.path,
		From:          r.From.target,
		FromDirectory: source.parent,
		To:            r.To.target,
		ToDirectory:   destination.parent,
		Replace:       r.Replace || changesOnlyCase,
	}
	err = rename.Do()
	if errors.Is(err, fs.ErrExist) {
		return existsError{r.explainTaken()}
	}
	return err
}

// An existsError is a refusal that also matches [fs.ErrExist].
type existsError struct{ error }

func (e existsError) Unwrap() []error { return []error{e.error, fs.ErrExist} }

// explainTaken advises removing the file at To only if From could replace it without a loss.
func (r Rename) explainTaken() error {
	err := r.checkReplacement()
	switch sinksafe.Code(err) {
	case sinksafe.CodeSensitive, sinksafe.CodeInvalidValue:
		return err
	}
	return r.To.wrongType("exists already; choose another name, or remove it first")
}

// checkReplacement keeps a draft with stand-ins from being moved over what they stand for.
func (r Rename) checkReplacement() error {
	draft, _, err := r.From.openFile()
	if err != nil {
		return err
	}
	defer draft.Close()
	content, err := readStart(draft, r.MaxBytes)
	if err != nil {
		return err
	}
	old, _, err := r.To.openFile()
	if err != nil {
		return err
	}
	defer old.Close()
	return r.To.checkStandIns(old, content, r.MaxBytes)
}

// checkContents refuses to move a directory unless all that is in it may be changed under both
// its names. The refusal names only the directory, since what stops it may be denied.
func (r Rename) checkContents() error {
	refusal := r.From.refuse(sinksafe.CodePathDenied, "holds something that cannot be moved there; move its files one by one")
	lister := r.Lister
	lister.errUnreadable = refusal

	return lister.Walk(r.From, "", func(entry Entry) (Path, error) {
		if entry.Type().IsRegular() && atomicfs.IsTemporary(entry.Name()) {
			return Path{}, nil // a killed write left it
		}
		current, err := entry.Parent.descendant(entry.Name())
		if err != nil || !r.mayMove(entry, current) {
			return Path{}, refusal
		}
		if !entry.IsDir() {
			return Path{}, nil
		}
		return current, nil
	})
}

// mayMove reports whether an entry below From, whose Path is current, may be below To instead.
func (r Rename) mayMove(entry Entry, current Path) bool {
	if current.Writable() != nil {
		return false
	}
	if entry.Type() == fs.ModeSymlink && !symlinkStaysWithin(current, entry.Depth-1) {
		return false
	}
	name := entry.FullName()
	if current.isDir {
		name += "/"
	}
	moved, err := r.To.descendant(name)
	if err != nil {
		return false
	}
	return moved.Writable() == nil
}

// symlinkStaysWithin reports whether a symlink's target stays inside the directory that is so
// many levels above its own. Any other would lead elsewhere once that directory has moved. Each
// symlink on the target's way is inside too, and is judged in its turn.
func symlinkStaysWithin(symlink Path, levels int) bool {
	at, err := symlink.root.openParent(symlink.entry)
	if err != nil {
		return false
	}
	defer at.close()
	target, err := at.parent.Readlink(at.name)
	if err != nil {
		return false
	}
	return climbsAtMost(target, levels)
}

// climbsAtMost reports whether a name is relative and goes up by at most so many levels. It
// must do all its climbing first: after a part that may be a symlink, .. could lead anywhere.
func climbsAtMost(name string, levels int) bool {
	if IsAbs(name) {
		return false
	}
	for _, part := range Split(name) {
		switch {
		case part != "..":
			levels = 0
		case levels == 0:
			return false
		default:
			levels--
		}
	}
	return true
}
