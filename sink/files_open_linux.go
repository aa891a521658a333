package sink

import (
	"os"

	"golang.org/x/sys/unix"
)

// openWithoutLinks has the kernel refuse any link on the way, all in one call. It returns
// nil if that fails for any reason, such as a kernel before 5.6.
func openWithoutLinks(name string) *os.File {
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{Flags: uint64(openFlags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), name)
}
