package fsroot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot/atomicfs"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The methods that change a Path leave it to their caller to ask [Path.Writable] first.

// Permission bits.
const (
	ownerMayWrite = 0o200
	ownerMayAll   = 0o700
	groupMayRead  = 0o040
	groupMayEnter = 0o010
	otherMayRead  = 0o004
	otherMayEnter = 0o001
)

// WriteLimits are a sink's limits on one write.
type WriteLimits struct {
	MaxBytes int64
	MaxWait  time.Duration // for other writes in the same directory
}

// WriteFile makes or replaces the file at p's target, whole or not at all. A new file gets
// the mode, and a replaced one keeps its own.
func (p Path) WriteFile(ctx context.Context, content []byte, mode fs.FileMode, limits WriteLimits) error {
	if int64(len(content)) > limits.MaxBytes {
		return fileTooLarge(limits.MaxBytes)
	}
	at, unlock, err := p.openToWrite(ctx, limits)
	if err != nil {
		return err
	}
	defer at.close()
	defer unlock()
	return at.write(ctx, p, content, mode, limits.MaxBytes, nil)
}

// WriteFileAll is like [Path.WriteFile], but makes the directories that lead to the file. If it
// fails, it removes them again.
func (p Path) WriteFileAll(ctx context.Context, content []byte, mode fs.FileMode, limits WriteLimits) error {
	if p.isDir {
		return p.wrongType("is a folder's name")
	}
	err := p.WriteFile(ctx, content, mode, limits)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	made, err := p.root.makeDirectories(path.Dir(p.target), mode)
	if err == nil {
		err = p.WriteFile(ctx, content, mode, limits)
	}
	if err != nil {
		p.root.removeEmptyDirectories(made)
	}
	return err
}

// openToWrite opens and locks the directory that holds p's target.
func (p Path) openToWrite(ctx context.Context, limits WriteLimits) (at location, unlock func(), err error) {
	at, err = p.root.openParent(p.target)
	if err != nil {
		return location{}, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, limits.MaxWait)
	defer cancel()
	unlock, err = at.lock(ctx, p)
	if err != nil {
		at.close()
		return location{}, nil, err
	}
	return at, unlock, nil
}

// write puts content under the location's name. lastCheck, if it is not nil, can still stop it
// when all is ready.
func (at location) write(ctx context.Context, p Path, content []byte, mode fs.FileMode, maxBytes int64, lastCheck func() error) error {
	existing, err := at.fileToReplace(p)
	if err != nil {
		return err
	}
	if p.isDir {
		return p.wrongType("is a folder's name")
	}
	err = p.checkNotHead(content)
	if err != nil {
		return err
	}

	write := atomicfs.Write{Directory: at.parent, Name: at.name, Content: content, Mode: mode, LastCheck: lastCheck}
	if existing == nil {
		return write.Do(ctx)
	}
	old, info, err := at.openFile(p)
	if err != nil {
		return err
	}
	defer old.Close()
	err = p.checkContent(old, info, content, maxBytes)
	if err != nil {
		return err
	}
	write.Old = old
	err = write.Do(ctx)
	return p.ExplainNotReplaced(err)
}

// checkContent refuses new content for the file old, if something would be lost by it.
func (p Path) checkContent(old *os.File, info fs.FileInfo, content []byte, maxBytes int64) error {
	err := p.checkStandIns(old, content, maxBytes)
	if err != nil {
		return err
	}
	if hasHardLinks(info) {
		return p.wrongType("has hard links, which would keep the old content; write a new file instead")
	}
	return nil
}

// ExplainNotReplaced turns the reasons why a file cannot be replaced into refusals.
func (p Path) ExplainNotReplaced(err error) error {
	switch {
	case errors.Is(err, atomicfs.ErrPrivileged):
		return p.wrongType("is a program that runs with privileges, and cannot be replaced; write a new file instead")
	case errors.Is(err, atomicfs.ErrAccessNotKept):
		rejection := p.refuse(sinksafe.CodePathDenied, "cannot be replaced without changing its owner or who may use it; write a new file instead")
		rejection.Detail = err.Error()
		return rejection
	}
	return err
}

// fileToReplace describes the file at p's target, or returns nil if there is none. The system
// would let a read-only file be replaced by a rename, so that is refused here.
func (at location) fileToReplace(p Path) (fs.FileInfo, error) {
	info, err := at.lstat(p)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, p.wrongType("is a folder")
	case info.Mode()&ownerMayWrite == 0:
		return nil, fs.ErrPermission
	}
	return info, nil
}

// MkdirAll makes the directory at p's target and any that lead to it, unless it exists.
// Whoever may read a file with fileMode may enter them.
func (p Path) MkdirAll(fileMode fs.FileMode) error {
	info, err := p.Stat()
	if err == nil && !info.IsDir() {
		return p.wrongType("is a file")
	}
	_, err = p.root.makeDirectories(p.target, fileMode)
	return err
}

// makeDirectories makes what is missing of a resolved name. It returns the names of those that it
// has made, from the top down, even if it fails.
func (r *Root) makeDirectories(name string, fileMode fs.FileMode) (made []string, err error) {
	reached := "."
	openOrMake := func(parent *os.Root, part string) (*os.Root, error) {
		reached = path.Join(reached, part)
		directory, err := openSubdirectory(parent, part)
		if !errors.Is(err, fs.ErrNotExist) {
			return directory, err
		}
		err = parent.Mkdir(part, directoryMode(fileMode))
		if err == nil {
			made = append(made, reached)
		} else if !errors.Is(err, fs.ErrExist) { // another call may have made it first
			return nil, err
		}
		return openSubdirectory(parent, part)
	}
	directory, err := r.openDirectory(name, openOrMake)
	if err != nil {
		return made, err
	}
	return made, directory.Close()
}

// removeEmptyDirectories undoes makeDirectories, but for those that another call has put something in.
func (r *Root) removeEmptyDirectories(made []string) {
	for _, name := range slices.Backward(made) {
		at, err := r.openParent(name)
		if err != nil {
			return
		}
		_ = at.parent.Remove(at.name + "/") // the suffix keeps it from removing a file
		at.close()
	}
}

func directoryMode(fileMode fs.FileMode) fs.FileMode {
	mode := fileMode | ownerMayAll
	if fileMode&groupMayRead != 0 {
		mode |= groupMayEnter
	}
	if fileMode&otherMayRead != 0 {
		mode |= otherMayEnter
	}
	return mode
}

// Remove deletes p's entry: a file, an empty directory, or a symlink and not its target.
func (p Path) Remove() error {
	if p.entry == "." {
		return rootCannotChange()
	}
	at, err := p.root.openParent(p.entry)
	if err != nil {
		return err
	}
	defer at.close()
	err = at.checkUnchanged(p)
	if err != nil {
		return err
	}
	return atomicfs.Remove(at.parent, at.name)
}

// checkUnchanged returns an error unless p's entry is still something that p covers.
func (at location) checkUnchanged(p Path) error {
	if !p.isDangling {
		_, err := p.Stat()
		return err
	}
	info, err := at.parent.Lstat(at.name)
	if err != nil {
		return err
	}
	if info.Mode().Type() != fs.ModeSymlink {
		return refuse.Changed()
	}
	return nil
}

func rootCannotChange() error {
	return refuse.New(sinksafe.CodePathDenied, "the top folder cannot be removed or renamed")
}
