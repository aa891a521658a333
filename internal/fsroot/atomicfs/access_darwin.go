package atomicfs

import (
	"bytes"
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxACLBytes holds the 128 entries of 24 bytes that an ACL can have, and its headers.
const maxACLBytes = 4096

// compareACLs fails unless the new file has inherited the ACL that the old one has, or
// neither has one. An ACL is no extended attribute on macOS.
func compareACLs(to, from *os.File) error {
	present, err := readACL(to)
	if err != nil {
		return err
	}
	wanted, err := readACL(from)
	if err != nil {
		return err
	}
	if !bytes.Equal(present, wanted) {
		return errors.New("the file has an ACL of its own")
	}
	return nil
}

// readACL returns what fgetattrlist(2) does, or nothing on a file system without ACLs.
func readACL(file *os.File) ([]byte, error) {
	request := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_EXTENDED_SECURITY}
	buffer := make([]byte, maxACLBytes)
	//nolint:staticcheck,gosec // x/sys has no wrapper for this call
	_, _, errno := unix.Syscall6(unix.SYS_FGETATTRLIST, file.Fd(), uintptr(unsafe.Pointer(&request)), uintptr(unsafe.Pointer(&buffer[0])), maxACLBytes, 0, 0)
	switch errno {
	case 0:
		return buffer, nil
	case unix.EINVAL, unix.ENOTSUP:
		return nil, nil
	default:
		return nil, errno
	}
}
