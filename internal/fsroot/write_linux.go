package fsroot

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
	fd, err := unix.Openat(int(directory.Fd()), ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, uint32(w.Mode))
	if err != nil {
		return errNoUnnamedFiles
	}
	file := os.NewFile(uintptr(fd), temporary)
	defer file.Close() // fill has synced it
	err = w.fill(ctx, file)
	if err != nil {
		return err
	}
	link := func(name string) error {
		return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(fd), int(directory.Fd()), name, unix.AT_SYMLINK_FOLLOW)
	}
	if w.Old == nil {
		err = link(w.Name)
		if err == nil {
			return nil
		}
	}
	err = link(temporary) // a link cannot replace a name, and a rename can
	if err != nil {
		return errNoUnnamedFiles
	}
	return w.Directory.Rename(temporary, w.Name)
}

func hasCapabilities(file *os.File) bool {
	_, err := unix.Fgetxattr(int(file.Fd()), "security.capability", nil)
	return err == nil
}
