//go:build unix && !aix

package fsroot

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// tryLockDirectory reports false if another holds the lock. Where the file system has no such
// locks, there is nobody to wait for.
func tryLockDirectory(directory *os.File) bool {
	err := unix.Flock(int(directory.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	return !errors.Is(err, unix.EWOULDBLOCK) && !errors.Is(err, unix.EINTR)
}

// unlockDirectory does not leave it to Close, since a child that is being started shares the descriptor.
func unlockDirectory(directory *os.File) { _ = unix.Flock(int(directory.Fd()), unix.LOCK_UN) }
