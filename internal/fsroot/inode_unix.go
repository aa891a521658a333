//go:build unix

package fsroot

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// HasOtherNames reports whether a regular file has more than one hard link.
func HasOtherNames(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

func inodeOf(file string) (inode, error) {
	var stat unix.Stat_t
	err := unix.Lstat(file, &stat)
	if err != nil {
		return inode{}, &fs.PathError{Op: "lstat", Path: file, Err: err}
	}
	id := fileID{device: uint64(stat.Dev), number: stat.Ino} //nolint:unconvert // its type differs between systems
	return inode{id: id, changed: time.Unix(stat.Ctim.Unix())}, nil
}
