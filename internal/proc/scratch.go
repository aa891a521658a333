package proc

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const (
	scratchPrefix = "sinksafe-scratch-"
	private       = 0o700
)

var errReplaced = errors.New("the scratch directory was replaced")

// A Scratch is a private directory for one call. It is locked while it is in use, so
// that [Sweep] can tell it from one whose host has died.
type Scratch struct {
	Path string // absolute
	lock lock
}

// NewScratch makes a directory in [os.TempDir]. The caller removes it.
func NewScratch() (*Scratch, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	sweepIfDue(temp)
	path, err := os.MkdirTemp(temp, "sinksafe-")
	if err != nil {
		return nil, err
	}
	held, err := openLock(path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	s := &Scratch{path, held}
	if !held.take() {
		return s, nil
	}
	// Only once it is locked may it have a name that a sweep looks at.
	named := filepath.Join(temp, scratchPrefix+rand.Text())
	err = syscall.Rename(path, named)
	if err != nil {
		return nil, errors.Join(err, s.Remove())
	}
	s.Path = named
	return s, nil
}

// Remove removes the directory, whatever was done to it.
func (s *Scratch) Remove() error {
	defer s.lock.release()
	err := syscall.Rmdir(s.Path) // it is often empty
	if err == nil {
		return nil
	}
	err = os.RemoveAll(s.Path)
	if err == nil {
		return nil
	}
	err = s.flatten()
	if err != nil {
		return err
	}
	return os.RemoveAll(s.Path)
}

// flatten moves every directory to the top and opens its mode, since os.RemoveAll
// fails on one that is unreadable, or deeper than there are descriptors.
func (s *Scratch) flatten() error {
	root, err := os.OpenRoot(s.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	opened, err := root.Stat(".")
	if err != nil {
		return err
	}
	if !s.lock.isOn(opened) { // what a sweep finds may be another user's, who can swap it for a symlink
		return errReplaced
	}
	err = root.Chmod(".", private)
	if err != nil {
		return err
	}
	for pending := []string{"."}; len(pending) > 0; pending = pending[1:] {
		moved, err := moveSubdirectoriesUp(root, pending[0])
		if err != nil {
			return err
		}
		pending = append(pending, moved...)
	}
	return nil
}

// moveSubdirectoriesUp returns their new names in root.
func moveSubdirectoriesUp(root *os.Root, directory string) (moved []string, err error) {
	entries, err := fs.ReadDir(root.FS(), directory)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		from := filepath.Join(directory, entry.Name())
		err = root.Chmod(from, private)
		if err != nil {
			return nil, err
		}
		to := rand.Text()
		err = root.Rename(from, to)
		if err != nil {
			return nil, err
		}
		moved = append(moved, to)
	}
	return moved, nil
}
