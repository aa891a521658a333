//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe/internal/proc/scratch"
)

const (
	sameUser = 0 // in place of a uid: the program runs as this process's user
	nobody   = 65534
	firstUID = 0x70000000 // no distribution assigns from here to lastUID
	lastUID  = 0x7ff00000
)

// A Cell is the scratch directory and the user of one call.
type Cell struct {
	Scratch string
	scratch *scratch.Dir
	uid     int          // for its programs, or sameUser
	held    capabilities // by this process, if it changes to uid

	// In a workspace, a cell has these in place of a scratch directory.
	room        *Room
	diskAtStart int64
}

// isIsolated reports whether the cell's programs run in namespaces.
func (c *Cell) isIsolated() bool { return c.room != nil && c.room.namespaces != nil }

// writable returns the directories that the cell's programs can change.
func (c *Cell) writable() []string {
	if c.room != nil {
		return c.room.workspace.writable()
	}
	return []string{c.Scratch}
}

// ownUser reports whether nothing else runs as, or belongs to, the cell's user.
func (c *Cell) ownUser() bool { return c.uid >= firstUID }

// hasEveryUID reports whether every uid can be used. A container may map only some.
var hasEveryUID = sync.OnceValue(func() bool {
	ranges, err := os.ReadFile("/proc/self/uid_map")
	if errors.Is(err, fs.ErrNotExist) { // the kernel has no user namespaces
		return true
	}
	identityMap := []string{"0", "0", "4294967295"}
	return slices.Equal(strings.Fields(string(ranges)), identityMap)
})

// Open makes a cell, or names what the system lacks. The caller closes it once its
// processes have ended.
func Open() (*Cell, error) {
	err := supported()
	if err != nil {
		return nil, err
	}
	c := new(Cell)
	err = c.chooseUser()
	if err != nil {
		return nil, err
	}
	c.scratch, err = scratch.New()
	if err != nil {
		return nil, err
	}
	c.Scratch = c.scratch.Path
	err = c.giveScratch()
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// chooseUser finds another user for root's programs, since the limit on processes does not bind root.
func (c *Cell) chooseUser() error {
	if os.Getuid() != 0 && os.Geteuid() != 0 {
		return nil
	}
	c.uid = nobody
	if hasEveryUID() {
		c.uid = firstUID + rand.IntN(lastUID-firstUID) //nolint:gosec // it must only differ from other calls'
	}
	held, err := heldCapabilities()
	if err != nil {
		return err
	}
	c.held = held
	return checkRoot(held)
}

// giveScratch makes the cell's user the owner of the scratch directory.
func (c *Cell) giveScratch() error {
	if c.uid == sameUser {
		return nil
	}
	err := os.Chown(c.Scratch, c.uid, c.uid)
	if errors.Is(err, unix.EINVAL) {
		return fmt.Errorf("root runs a jailed program as user and group %d, which this user namespace does not map", c.uid)
	}
	return err
}

// WriteFile writes a new file in the scratch directory, with the directories that lead to it.
func (c *Cell) WriteFile(name string, data []byte) error {
	root, err := os.OpenRoot(c.Scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	err = root.MkdirAll(path.Dir(name), 0o700)
	if err != nil {
		return err
	}
	err = root.WriteFile(name, data, 0o600)
	if err != nil {
		return err
	}
	return c.givePath(root, name)
}

// givePath makes the cell's user the owner of a file, and of the directories that lead to it.
func (c *Cell) givePath(root *os.Root, name string) error {
	if c.uid == sameUser {
		return nil
	}
	for ; name != "."; name = path.Dir(name) {
		if err := root.Lchown(name, c.uid, c.uid); err != nil {
			return err
		}
	}
	return nil
}

// Close removes the scratch directory, whatever was done to it.
func (c *Cell) Close() error { return c.scratch.Remove() }
