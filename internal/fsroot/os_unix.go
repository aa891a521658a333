//go:build unix

package fsroot

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// readFlags keep a FIFO or a terminal that has replaced a file from blocking the open, or from
// becoming this process's controlling terminal.
const readFlags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY

// hasHardLinks reports whether a regular file has more than one name.
func hasHardLinks(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

func inodeOf(hostPath string) (inode, error) {
	var stat unix.Stat_t
	err := unix.Lstat(hostPath, &stat)
	if err != nil {
		return inode{}, &fs.PathError{Op: "lstat", Path: hostPath, Err: err}
	}
	id := fileID{device: uint64(stat.Dev), number: stat.Ino} //nolint:unconvert // its type differs between systems
	return inode{id: id, changed: time.Unix(stat.Ctim.Unix())}, nil
}
