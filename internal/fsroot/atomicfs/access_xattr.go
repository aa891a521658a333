//go:build linux || darwin

package atomicfs

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// managedAttributes are the system's own, and describe one file's content or history.
var managedAttributes = []string{"security.ima", "security.evm", "com.apple.decmpfs", "com.apple.provenance", "com.apple.macl"}

// copyAccess gives a private file the owner, attributes, ACL and mode of another. In that
// order it is at no time open to someone who could not open the other.
func copyAccess(to, from *os.File) error {
	err := copyOwner(to, from)
	if err != nil {
		return err
	}
	err = copyAttributes(int(to.Fd()), int(from.Fd()))
	if err != nil {
		return err
	}
	err = compareACLs(to, from)
	if err != nil {
		return err
	}
	return copyMode(to, from)
}

// copyAttributes makes the extended attributes equal. On Linux the ACL is one of them, so
// this also takes away an ACL that the file has inherited from its directory.
func copyAttributes(to, from int) error {
	wanted, err := attributes(from)
	if err != nil {
		return err
	}
	present, err := attributes(to)
	if err != nil {
		return err
	}
	for name := range present {
		_, keep := wanted[name]
		if keep {
			continue
		}
		err = unix.Fremovexattr(to, name)
		if err != nil {
			return err
		}
	}
	for name, value := range wanted {
		current, exists := present[name]
		if exists && bytes.Equal(current, value) { // even to set the same SELinux label needs a permission
			continue
		}
		err = unix.Fsetxattr(to, name, value, 0)
		if err != nil {
			return err
		}
	}
	return nil
}

// attributes returns the extended attributes of a file, but for those that the system manages.
func attributes(fd int) (map[string][]byte, error) {
	list, err := readSized(func(buffer []byte) (int, error) { return unix.Flistxattr(fd, buffer) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	values := map[string][]byte{}
	for name := range strings.SplitSeq(string(list), "\x00") {
		if name == "" || slices.Contains(managedAttributes, name) {
			continue
		}
		values[name], err = readSized(func(buffer []byte) (int, error) { return unix.Fgetxattr(fd, name, buffer) })
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// readSized calls a function that, given no buffer, returns the size that it needs.
func readSized(read func([]byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	size, err = read(buffer)
	if err != nil {
		return nil, err
	}
	return buffer[:size], nil
}
