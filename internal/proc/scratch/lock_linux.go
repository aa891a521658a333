package scratch

import (
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A lock marks a directory as in use. The kernel releases it when its holder dies, and
// unlike a pid it means the same in every container that shares the directory.
//
// It is a read lock of fcntl(2), which gets in no program's way: a write lock takes a
// descriptor that is open for writing, and a directory has none.
type lock struct{ directory *os.File }

func openLock(path string) (lock, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return lock{}, err
	}
	return lock{os.NewFile(uintptr(fd), path)}, nil
}

// take takes the lock, and reports whether it could.
func (l lock) take() bool {
	err := unix.FcntlFlock(l.directory.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_RDLCK})
	return err == nil
}

// isFree reports whether it is certain that no one has taken the lock.
func (l lock) isFree() bool {
	conflict := unix.Flock_t{Type: unix.F_WRLCK}
	err := unix.FcntlFlock(l.directory.Fd(), unix.F_OFD_GETLK, &conflict)
	return err == nil && conflict.Type == unix.F_UNLCK && l.isLocal()
}

const zfsMagic = 0x2fc12fc1

var localFileSystems = []uint32{
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, zfsMagic,
	unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC,
}

// isLocal reports whether the directory is on a local file system. A network file system does
// not show another machine's lock on a directory.
func (l lock) isLocal() bool {
	var system unix.Statfs_t
	err := unix.Fstatfs(int(l.directory.Fd()), &system)
	return err == nil && slices.Contains(localFileSystems, uint32(system.Type)) //nolint:gosec // the numbers have 32 bits
}

// isOn reports whether directory is the one that was locked.
func (l lock) isOn(directory fs.FileInfo) bool {
	locked, err := l.directory.Stat()
	return err == nil && os.SameFile(locked, directory)
}

func (l lock) release() { _ = l.directory.Close() }
