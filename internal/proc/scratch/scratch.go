// Package scratch makes a private temporary directory for one call, and sees that it is removed:
// by the call itself, or by a later process if this one is killed. Start reading at [New].
package scratch

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

const (
	namePrefix  = "sinksafe-scratch-"
	privateMode = 0o700
)

var errReplaced = errors.New("the scratch directory was replaced")

// A Dir is a private directory for one call. It is locked while it is in use, so
// that [Sweep] can tell it from one whose host has died.
type Dir struct {
	Path string // absolute
	lock lock
}

// New makes a directory in [os.TempDir]. The caller removes it.
func New() (*Dir, error) { return newNamed(namePrefix) }

// NewHidden is like [New], but the name starts with a dot, so that rm -rf /tmp/* passes it over.
func NewHidden() (*Dir, error) { return newNamed("." + namePrefix) }

func newNamed(prefix string) (*Dir, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	if claimSweep(temp) {
		sweep(temp)
	}
	path, err := os.MkdirTemp(temp, "sinksafe-")
	if err != nil {
		return nil, err
	}
	held, err := openLock(path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	d := &Dir{Path: path, lock: held}
	if !held.take() { // no sweep could tell that it is in use, so it keeps a name that sweeps skip
		return d, nil
	}
	// Only once it is locked may it have a name that a sweep looks at.
	named := filepath.Join(temp, prefix+rand.Text())
	err = syscall.Rename(path, named)
	if err != nil {
		return nil, errors.Join(err, d.Remove())
	}
	d.Path = named
	return d, nil
}

// Remove removes the directory, whatever was done to it.
func (d *Dir) Remove() error {
	defer d.lock.release()
	err := syscall.Rmdir(d.Path) // it is often empty
	if err == nil {
		return nil
	}
	err = os.RemoveAll(d.Path)
	if err == nil {
		return nil
	}
	err = d.flatten()
	if err != nil {
		return err
	}
	return os.RemoveAll(d.Path)
}

// flatten moves every directory to the top and opens its mode, since os.RemoveAll
// fails on one that is unreadable, or deeper than there are descriptors.
func (d *Dir) flatten() error {
	root, err := os.OpenRoot(d.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	opened, err := root.Stat(".")
	if err != nil {
		return err
	}
	if !d.lock.isOn(opened) { // what a sweep finds may be another user's, who can swap it for a symlink
		return errReplaced
	}
	err = root.Chmod(".", privateMode)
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

// moveSubdirectoriesUp moves the subdirectories of directory to the top of root, and returns
// their new names.
func moveSubdirectoriesUp(root *os.Root, directory string) ([]string, error) {
	entries, err := fs.ReadDir(root.FS(), directory)
	if err != nil {
		return nil, err
	}
	var moved []string
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		from := filepath.Join(directory, entry.Name())
		err = root.Chmod(from, privateMode)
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

// Relative rewrites each path of a scratch directory in text, as in a traceback, to one from that
// directory.
func Relative(text string) string {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return text
	}
	parents := regexp.QuoteMeta(temp)
	resolved, err := filepath.EvalSymlinks(temp) // which is what a program learns from getcwd
	if err == nil {
		parents += "|" + regexp.QuoteMeta(resolved)
	}
	// These are the two names that New gives.
	directory, err := regexp.Compile(`(?:file://)?(?:` + parents + `)/(?:` + namePrefix + `[A-Z2-7]+|sinksafe-[0-9]+)/?`)
	if err != nil || !strings.Contains(text, "/sinksafe-") {
		return text
	}
	return directory.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasSuffix(found, "/") {
			return ""
		}
		return "."
	})
}
