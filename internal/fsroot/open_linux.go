package fsroot

import (
	"os"

	"golang.org/x/sys/unix"
)

// openWithoutSymlinks opens an absolute path for reading, and has the kernel refuse any symlink
// on the way. It returns nil if that fails for any reason, such as a kernel before 5.6.
func openWithoutSymlinks(hostPath string) *os.File {
	how := unix.OpenHow{
		Flags:   uint64(readFlags | unix.O_CLOEXEC),
		Resolve: unix.RESOLVE_NO_SYMLINKS,
	}
	fd, err := unix.Openat2(unix.AT_FDCWD, hostPath, &how)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), hostPath)
}
