package gateway

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// isOpenForWriting asks for a read lease, which Linux refuses while any process may write the file.
// It reports false where there are no leases, as for another user's file.
func isOpenForWriting(path string) bool {
	file, err := os.Open(path) //nolint:gosec // the operator's own path
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil { // closing would not end it while a child that is being started has a copy
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	}
	var system unix.Statfs_t
	_ = unix.Fstatfs(int(file.Fd()), &system)
	isRemote := slices.Contains(remoteFileSystems, uint32(system.Type)) //nolint:gosec // a magic number of 32 bits
	return errors.Is(err, unix.EAGAIN) && !isRemote
}

// remoteFileSystems also refuse a lease whenever their server has not lent them the file.
var remoteFileSystems = []uint32{unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC}
