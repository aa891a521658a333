package proc

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// A lock is a flock(2) on a directory. The kernel releases it when its holder dies, and
// unlike a pid it means the same in every container that shares the directory.
type lock struct{ directory *os.File }

func openLock(path string) (lock, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return lock{}, err
	}
	return lock{os.NewFile(uintptr(fd), path)}, nil //nolint:gosec // a descriptor
}

// lockForUse returns errReplaced if a sweep has taken the new directory.
func lockForUse(path string) (lock, error) {
	l, err := openLock(path)
	if errors.Is(err, unix.ENOENT) {
		return lock{}, errReplaced
	}
	if err != nil {
		return lock{}, err
	}
	// Any other failure means a file system without locks, where no sweep gets one either.
	err = l.take(unix.LOCK_SH)
	if errors.Is(err, unix.EWOULDBLOCK) || isGone(path) {
		l.release()
		return lock{}, errReplaced
	}
	return l, nil
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func lockIfAbandoned(path string) (l lock, abandoned bool) {
	l, err := openLock(path)
	if err != nil {
		return lock{}, false
	}
	err = l.take(unix.LOCK_EX)
	if err != nil {
		l.release()
		return lock{}, false
	}
	return l, true
}

func (l lock) take(how int) error {
	return unix.Flock(int(l.directory.Fd()), how|unix.LOCK_NB) //nolint:gosec // a descriptor
}

func (l lock) isOn(directory fs.FileInfo) bool {
	locked, err := l.directory.Stat()
	return err == nil && os.SameFile(locked, directory)
}

func (l lock) release() { _ = l.directory.Close() }
