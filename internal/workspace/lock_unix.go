//go:build unix && !aix

package workspace

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func tryLock(directory *os.File, isExclusive bool) (isHeld bool, err error) {
	how := unix.LOCK_SH
	if isExclusive {
		how = unix.LOCK_EX
	}
	err = unix.Flock(int(directory.Fd()), how|unix.LOCK_NB)
	switch {
	case err == nil:
		return true, nil
	case errors.Is(err, unix.EWOULDBLOCK), errors.Is(err, unix.EINTR):
		return false, nil
	}
	return false, fmt.Errorf("the file system cannot lock a directory: %w", err)
}

// unlock does not leave it to Close, since a child that has just been forked shares the lock.
func unlock(directory *os.File) {
	_ = unix.Flock(int(directory.Fd()), unix.LOCK_UN)
	_ = directory.Close()
}
