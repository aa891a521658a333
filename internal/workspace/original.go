package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/fsroot/atomicfs"
)

// An original is the directory that was copied, as some changes find it. Its methods follow no symlink.
type original struct {
	*fsroot.Root
	removed map[string]string // from removedByFoldedName
}

func originalFor(root *fsroot.Root, changes []*Change) original {
	return original{Root: root, removed: removedByFoldedName(changes)}
}

// isAbsent reports whether an error says that a name, or a directory on its way, is not there.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || sinksafe.Code(err) == sinksafe.CodePathChanged
}

// look returns the State of the name that a change is to, and writes a file's content to a writer.
// It does not read a file whose size shows that it is in neither of the change's States.
func (o original) look(ctx context.Context, change *Change, content io.Writer) (State, error) {
	parent, err := o.OpenDirectory(path.Dir(change.Name))
	if isAbsent(err) {
		return State{}, nil
	}
	if err != nil {
		return State{}, err
	}
	defer parent.Close()
	part := path.Base(change.Name)
	info, err := parent.Lstat(part)
	if isAbsent(err) {
		return State{}, nil
	}
	if err != nil {
		return State{}, err
	}
	if o.isAnotherSpelling(change, info) {
		return State{}, nil
	}

	state := State{Kind: kindOf(info.Mode())}
	switch {
	case state.Kind == Directory:
		state.Perm = info.Mode().Perm()
	case state.Kind == Symlink:
		state.Target, err = parent.Readlink(part)
	case state.Kind == File && (info.Size() == change.Old.Size || info.Size() == change.New.Size):
		return readNamed(ctx, parent, part, content)
	}
	return state, err
}

func readNamed(ctx context.Context, parent *os.Root, part string, content io.Writer) (State, error) {
	file, info, err := fsroot.OpenRegular(parent, part)
	if err != nil {
		return State{}, err
	}
	defer file.Close()
	return readFile(ctx, file, info, content)
}

// isAnotherSpelling reports whether what was found under a new name is really under one that goes,
// as when README becomes Readme on a file system that ignores letter case.
func (o original) isAnotherSpelling(change *Change, found fs.FileInfo) bool {
	other, isRemoved := o.removed[fsroot.Fold(change.Name)]
	if change.Old.Kind != Missing || !isRemoved {
		return false
	}
	info, err := os.Lstat(filepath.Join(o.HostPath(), other))
	return err == nil && os.SameFile(info, found)
}

// holdsOnly reports whether each entry of a directory is listed, or was left by a killed write.
func (o original) holdsOnly(directory string, isListed func(name string) bool) (bool, error) {
	opened, err := o.OpenDirectory(directory)
	if err != nil {
		return false, err
	}
	defer opened.Close()
	entries, err := fsroot.ListAll(opened, func(int) error { return nil })
	for _, entry := range entries {
		isLeftover := entry.Type().IsRegular() && atomicfs.IsTemporary(entry.Name())
		if !isLeftover && !isListed(joinName(directory, entry.Name())) {
			return false, nil
		}
	}
	return true, err
}

// openFile opens a regular file.
func (o original) openFile(name string) (*os.File, fs.FileInfo, error) {
	parent, err := o.OpenDirectory(path.Dir(name))
	if err != nil {
		return nil, nil, err
	}
	defer parent.Close()
	return fsroot.OpenRegular(parent, path.Base(name))
}

// checkFile refuses to replace or remove a file, if Files.WriteFile or Files.Remove would.
func (o original) checkFile(change *Change) error {
	if change.Old.Kind != File {
		return nil
	}
	checked, err := o.Check("./" + change.Name) // which knows the file's other names
	if err != nil {
		return err
	}
	err = checked.Writable()
	if err != nil || change.New.Kind != File {
		return err
	}
	file, info, err := o.openFile(change.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	return checked.CheckReplaceable(file, info, change.newContent)
}
