package atomicfs

import (
	"context"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// byUnnamedFile makes the file with O_TMPFILE, which not every file system has, and names
// it through /proc, which not every container has.
func (w Write) byUnnamedFile(ctx context.Context, temporary string) error {
	directory, err := w.Directory.Open(".")
	if err != nil {
		return err
	}
	defer directory.Close()
	const flags = unix.O_TMPFILE | unix.O_WRONLY | unix.O_CLOEXEC
	directoryFD := int(directory.Fd())
	fd, err := unix.Openat(directoryFD, ".", flags, uint32(w.Mode))
	if err != nil {
		return errNoUnnamedFiles
	}
	file := os.NewFile(uintptr(fd), temporary)
	defer file.Close() // fill has synced it
	err = w.fill(ctx, file)
	if err != nil {
		return err
	}
	if w.Old == nil {
		err = nameFile(fd, directoryFD, w.Name)
		if err == nil {
			return nil
		}
	}
	err = nameFile(fd, directoryFD, temporary) // linkat cannot replace a name, and a rename can
	if err != nil {
		return errNoUnnamedFiles
	}
	return w.Directory.Rename(temporary, w.Name)
}

// nameFile gives an open file a name in a directory, unless that name is taken.
func nameFile(fd, directoryFD int, name string) error {
	unnamed := "/proc/self/fd/" + strconv.Itoa(fd)
	return unix.Linkat(unix.AT_FDCWD, unnamed, directoryFD, name, unix.AT_SYMLINK_FOLLOW)
}

// hasCapabilities reports whether a file gives Linux capabilities to whoever runs it.
func hasCapabilities(file *os.File) bool {
	_, err := unix.Fgetxattr(int(file.Fd()), "security.capability", nil)
	return err == nil
}
