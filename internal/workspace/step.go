package workspace

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/fsroot/atomicfs"
)

// A step replaces what is under one name, with all that is below it. What is to come waits beside
// that name, and what has gone is kept there, so a step is done and undone by renames alone.
type step struct {
	changes []*Change // sorted, so the first is to the name itself
	staged  string    // the hidden part for what is to come
	retired string    // and for what has gone
}

func (s step) top() *Change { return s.changes[0] }

func (s step) backward() iter.Seq2[int, *Change] { return slices.Backward(s.changes) }

// stagedName returns where one of the step's changes waits.
func (s step) stagedName(change *Change) string {
	return joinName(path.Dir(s.top().Name), s.staged) + strings.TrimPrefix(change.Name, s.top().Name)
}

// isOneRename reports whether the system can replace the old by the new with no moment between.
func (s step) isOneRename() bool {
	canBeReplaced := func(kind Kind) bool { return kind == File || kind == Symlink }
	return canBeReplaced(s.top().Old.Kind) && canBeReplaced(s.top().New.Kind)
}

// swap does the step in its open parent directory.
func (s step) swap(root *fsroot.Root, parent *os.Root) error {
	part := path.Base(s.top().Name)
	if s.isOneRename() && parent.Link(part, s.retired) == nil { // not every file system has hard links
		return parent.Rename(s.staged, part)
	}
	if s.top().Old.Kind != Missing {
		err := s.move(root, parent, part, s.retired)
		if err != nil {
			return err
		}
	}
	if s.top().New.Kind == Missing {
		return nil
	}
	return s.move(root, parent, s.staged, part)
}

// withdraw takes what a step has put in place away again, if it has.
func (s step) withdraw(root *fsroot.Root, parent *os.Root) error {
	part := path.Base(s.top().Name)
	hasRetired := has(parent, s.retired)
	switch {
	case s.top().New.Kind == Missing, has(parent, s.staged):
		return nil
	case s.top().Old.Kind != Missing && !hasRetired:
		return nil
	case s.isOneRename():
		return parent.Rename(s.retired, part)
	}
	return s.move(root, parent, part, s.staged)
}

// restore puts back what a step has retired, unless the name is taken.
func (s step) restore(root *fsroot.Root, parent *os.Root) error {
	err := s.move(root, parent, s.retired, path.Base(s.top().Name))
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// clean removes both hidden names.
func (s step) clean(_ *fsroot.Root, parent *os.Root) error {
	return errors.Join(removeTree(parent, s.staged), removeTree(parent, s.retired))
}

// move renames within the step's directory, and replaces nothing.
func (s step) move(root *fsroot.Root, parent *os.Root, from, to string) error {
	directory := path.Dir(s.top().Name)
	rename := atomicfs.Rename{
		Root:          root.HostPath(),
		From:          joinName(directory, from),
		FromDirectory: parent,
		To:            joinName(directory, to),
		ToDirectory:   parent,
	}
	return rename.Do()
}

func has(parent *os.Root, part string) bool {
	_, err := parent.Lstat(part)
	return err == nil
}

// removeTree also removes read-only directories.
func removeTree(parent *os.Root, part string) error {
	err := parent.RemoveAll(part)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = fs.WalkDir(parent.FS(), part, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = parent.Chmod(name, privateMode) // if that fails, the last step says so
		}
		return nil
	})
	return parent.RemoveAll(part)
}
