//go:build linux && (amd64 || arm64)

package jail

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	nobody   = 65534
	firstUID = 0x70000000 // no distribution assigns from here to lastUID
	lastUID  = 0x7ff00000
)

// A Cell is the scratch folder and the user of one call.
type Cell struct {
	Scratch string
	uid     int                     // to change to, or 0
	first   atomic.Pointer[starter] // gets ready while the folder and the pipes are made
}

// ownUser reports whether nothing else runs as, or belongs to, the cell's user.
func (c *Cell) ownUser() bool { return c.uid >= firstUID }

// hasEveryUID is false in a container that maps only some.
var hasEveryUID = sync.OnceValue(func() bool {
	ranges, err := os.ReadFile("/proc/self/uid_map")
	return errors.Is(err, fs.ErrNotExist) || strings.Join(strings.Fields(string(ranges)), " ") == "0 0 4294967295"
})

// Open makes a cell. The caller closes it once its processes have ended.
func Open() (*Cell, error) {
	if err := supported(); err != nil {
		return nil, err
	}
	c := new(Cell)
	if os.Getuid() == 0 || os.Geteuid() == 0 { // the limit on processes does not bind root
		if c.uid = nobody; hasEveryUID() {
			c.uid = firstUID + mathrand.IntN(lastUID-firstUID) //nolint:gosec // it must only differ from other calls'
		}
	}
	c.first.Store(newStarter(c))
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		c.Scratch, err = os.MkdirTemp(temp, "sinksafe-")
	}
	if err == nil && c.uid != 0 {
		err = os.Chown(c.Scratch, c.uid, c.uid)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Put writes a new file in the scratch folder, with the folders that lead to it.
func (c *Cell) Put(name string, data []byte) error {
	root, err := os.OpenRoot(c.Scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	if err = root.MkdirAll(path.Dir(name), 0o700); err == nil {
		err = root.WriteFile(name, data, 0o600)
	}
	for ; c.uid != 0 && name != "." && err == nil; name = path.Dir(name) {
		err = root.Lchown(name, c.uid, c.uid)
	}
	return err
}

// Close removes the scratch folder, whatever was done to it.
func (c *Cell) Close() error {
	if unused := c.first.Swap(nil); unused != nil {
		unused.finish(func(error) {})
	}
	if unix.Rmdir(c.Scratch) == nil || os.RemoveAll(c.Scratch) == nil {
		return nil
	}
	if err := flatten(c.Scratch); err != nil {
		return fmt.Errorf("cannot remove the scratch folder: %w", err)
	}
	return os.RemoveAll(c.Scratch)
}

// flatten moves every folder to the top and opens its mode, since os.RemoveAll
// fails on one that is unreadable, or deeper than there are descriptors.
func flatten(top string) error {
	for pending := []string{top}; len(pending) > 0; pending = pending[1:] {
		entries, err := os.ReadDir(pending[0])
		if err != nil {
			return err
		}
		for _, e := range entries {
			if from, to := filepath.Join(pending[0], e.Name()), filepath.Join(top, rand.Text()); e.IsDir() {
				if err := errors.Join(unix.Chmod(from, 0o700), os.Rename(from, to)); err != nil {
					return err
				}
				pending = append(pending, to)
			}
		}
	}
	return nil
}
