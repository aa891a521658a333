package fsroot

import (
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// openat2 opens an absolute path for reading, and has the kernel refuse any symlink on the way.
func openat2(hostPath string, flags uint64) (fd int, err error) {
	how := unix.OpenHow{
		Flags:   flags | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_NO_SYMLINKS,
	}
	return unix.Openat2(unix.AT_FDCWD, hostPath, &how)
}

// openWithoutSymlinks returns nil if openat2 fails for any reason, such as a kernel before 5.6.
func openWithoutSymlinks(hostPath string) *os.File { return fileFromOpenat2(hostPath, readFlags) }

// openDirectoryWithoutSymlinks is like openWithoutSymlinks, and also returns nil for anything but
// a directory. Opening one never blocks, and without O_NONBLOCK package os does not try to poll it.
func openDirectoryWithoutSymlinks(hostPath string) *os.File {
	return fileFromOpenat2(hostPath, unix.O_RDONLY|unix.O_DIRECTORY)
}

func fileFromOpenat2(hostPath string, flags uint64) *os.File {
	fd, err := openat2(hostPath, flags)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), hostPath)
}

// openRegularWithoutSymlinks is like openWithoutSymlinks, and also returns nil for anything but a
// regular file.
func openRegularWithoutSymlinks(hostPath string) (file readableFile, size int64) {
	fd, err := openat2(hostPath, readFlags)
	if err != nil {
		return nil, 0
	}
	var stat unix.Stat_t
	err = unix.Fstat(fd, &stat)
	if err != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		_ = unix.Close(fd)
		return nil, 0
	}
	return &descriptor{fd: fd}, stat.Size
}

// A descriptor is an open file without an [os.File], which would take two more system calls to
// learn that it cannot be polled. Nothing closes it but Close.
type descriptor struct {
	inUse    sync.RWMutex // so that no read reaches another file that has been given the number
	fd       int
	isClosed bool
}

func (d *descriptor) ReadAt(buffer []byte, offset int64) (int, error) {
	d.inUse.RLock()
	defer d.inUse.RUnlock()
	if d.isClosed {
		return 0, os.ErrClosed
	}
	total := 0
	for total < len(buffer) {
		n, err := unix.Pread(d.fd, buffer[total:], offset+int64(total))
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return total, err
		case n == 0:
			return total, io.EOF
		}
		total += n
	}
	return total, nil
}

func (d *descriptor) Close() error {
	d.inUse.Lock()
	defer d.inUse.Unlock()
	if d.isClosed {
		return os.ErrClosed
	}
	d.isClosed = true
	return unix.Close(d.fd)
}
