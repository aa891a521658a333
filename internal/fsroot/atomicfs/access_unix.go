//go:build unix

package atomicfs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// statBoth describes a new file and the one that it replaces.
func statBoth(to, from *os.File) (present, wanted unix.Stat_t, err error) {
	presentErr := unix.Fstat(int(to.Fd()), &present)
	wantedErr := unix.Fstat(int(from.Fd()), &wanted)
	return present, wanted, errors.Join(presentErr, wantedErr)
}

// copyOwner, like copyMode, changes nothing that is right already, since some file systems
// refuse every change.
func copyOwner(to, from *os.File) error {
	present, wanted, err := statBoth(to, from)
	if err != nil {
		return err
	}
	if present.Uid == wanted.Uid && present.Gid == wanted.Gid {
		return nil
	}
	return to.Chown(int(wanted.Uid), int(wanted.Gid))
}

func copyMode(to, from *os.File) error {
	present, wanted, err := statBoth(to, from)
	if err != nil {
		return err
	}
	if present.Mode == wanted.Mode {
		return nil
	}
	withoutFileType := wanted.Mode &^ unix.S_IFMT
	return unix.Fchmod(int(to.Fd()), uint32(withoutFileType)) //nolint:unconvert // its type differs between systems
}
