//go:build linux && (amd64 || arm64)

package jail

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// applyWithin makes the change if the file is in one of dirs. It opens the file once, and both judges
// and changes what it has opened, so a symlink that is swapped meanwhile cannot mislead it.
// Landlock lets no file be hard-linked or moved into them, or out of them.
func (c change) applyWithin(dirs []string) error {
	file, err := c.open()
	if err != nil {
		return err
	}
	defer unix.Close(file)
	opened := "/proc/self/fd/" + strconv.Itoa(file)
	location, err := os.Readlink(opened)
	if err != nil {
		return err
	}
	dirs = resolveAll(dirs)
	switch {
	case !isWithinAny(dirs, location):
		return c.answerOutside()
	case c.sets == fileOwner && c.byRoot:
		return nil // the file stays root's, and tar -x goes on
	case c.sets == fileOwner:
		return c.keepOwner(file)
	case c.sets == fileTimes:
		return unix.UtimesNanoAt(file, "", c.times, unix.AT_EMPTY_PATH)
	case slices.Contains(dirs, location):
		return nil // it stays private, though tar would give it the mode of the archive's top
	default:
		return unix.Chmod(opened, c.mode&^(unix.S_ISUID|unix.S_ISGID))
	}
}

// keepOwner accepts only a chown that changes nothing, such as that of cp -a.
func (c change) keepOwner(file int) error {
	const unchanged = math.MaxUint32
	var status unix.Stat_t
	err := unix.Fstat(file, &status)
	if err != nil {
		return err
	}
	keepsUser := c.uid == unchanged || c.uid == status.Uid
	keepsGroup := c.gid == unchanged || c.gid == status.Gid
	if !keepsUser || !keepsGroup {
		return unix.EPERM
	}
	return nil
}

// answerOutside refuses a change outside the scratch directory. It lets touch(1) succeed, and do
// nothing, on a file that it has opened, such as /dev/null.
func (c change) answerOutside() error {
	isTouch := c.sets == fileTimes && c.path == "" && c.times == nil
	if isTouch {
		return nil
	}
	return unix.EPERM
}

// open returns an O_PATH descriptor for the file that the caller means.
func (c change) open() (int, error) {
	const flags = unix.O_PATH | unix.O_CLOEXEC
	// C libraries spell a descriptor this way, to change a file without following a symlink.
	number, namesDescriptor := strings.CutPrefix(c.path, "/proc/self/fd/")
	if namesDescriptor && !strings.Contains(number, "/") {
		return unix.Open(c.caller+"/fd/"+number, flags, 0)
	}

	start := c.caller + "/fd/" + strconv.Itoa(int(c.descriptor))
	if c.descriptor == unix.AT_FDCWD || filepath.IsAbs(c.path) {
		start = c.caller + "/cwd"
	}
	from, err := unix.Open(start, flags, 0)
	if err != nil {
		return 0, unix.EBADF
	}
	if c.path == "" {
		return from, nil
	}
	defer unix.Close(from)
	// The magic symlinks in /proc would lead to this process's files.
	how := &unix.OpenHow{Flags: flags, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if c.noFollow {
		how.Flags |= unix.O_NOFOLLOW
	}
	return unix.Openat2(from, c.path, how)
}
