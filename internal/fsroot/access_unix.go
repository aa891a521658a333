//go:build unix

package fsroot

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// statBoth describes a new file and the one that it replaces.
func statBoth(to, from *os.File) (present, wanted unix.Stat_t, err error) {
	err = errors.Join(unix.Fstat(int(to.Fd()), &present), unix.Fstat(int(from.Fd()), &wanted))
	return present, wanted, err
}

// copyOwner, like copyMode, changes nothing that is right already, since some file systems
// refuse every change.
func copyOwner(to, from *os.File) error {
	present, wanted, err := statBoth(to, from)
	if err != nil || present.Uid == wanted.Uid && present.Gid == wanted.Gid {
		return err
	}
	return to.Chown(int(wanted.Uid), int(wanted.Gid))
}

func copyMode(to, from *os.File) error {
	present, wanted, err := statBoth(to, from)
	if err != nil || present.Mode == wanted.Mode {
		return err
	}
	return unix.Fchmod(int(to.Fd()), uint32(wanted.Mode&^unix.S_IFMT)) //nolint:unconvert // its type differs between systems
}
