//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that first could stop these.
const (
	abiTruncate = 3 // Linux 6.2
	abiSignals  = 6 // Linux 6.12
)

var landlockABI = sync.OnceValues(func() (int, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return int(abi), errorOf(errno)
})

var supported = sync.OnceValue(func() error {
	switch abi, err := landlockABI(); {
	case err != nil:
		return fmt.Errorf("the kernel has Landlock switched off, or a container blocks it: %w", err)
	case abi < abiTruncate:
		return fmt.Errorf("the kernel's Landlock is version %d, which cannot stop a file from being truncated; Linux 6.2 can", abi)
	}
	return checkProc()
})

func errorOf(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

// systemPaths hold programs, libraries and the settings that runtimes fail without.
// /usr/src and /usr/local/etc are left out, since applications keep secrets there.
var systemPaths = sync.OnceValue(func() (paths []string) {
	const patterns = `/bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/include
		/usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/share /dev/zero /dev/random /dev/urandom
		/etc/ld.so.cache /etc/ld-musl-*.path /etc/localtime /etc/mime.types /etc/fonts /etc/matplotlibrc /etc/ssl/openssl.cnf
		/etc/python3* /etc/perl /etc/R`
	for pattern := range strings.FieldsSeq(patterns) {
		matches, _ := filepath.Glob(pattern)
		for _, match := range matches {
			if path, err := filepath.EvalSymlinks(match); err == nil && !covered(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
})

func covered(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

const (
	everything = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	readFile   = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE
	readFolder = readFile | unix.LANDLOCK_ACCESS_FS_READ_DIR
	useNull    = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	useScratch = everything &^ (unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK)
)

// newRuleset returns a descriptor. The network is for seccomp to stop.
func newRuleset(abi int, scratch string, readable []string) (int, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: everything}
	if abi >= abiSignals {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0) //nolint:gosec // the kernel's interface
	if errno != 0 {
		return 0, errno
	}
	err := errors.Join(allow(fd, scratch, useScratch), allow(fd, os.DevNull, useNull))
	for _, path := range slices.Concat(systemPaths(), readable) {
		err = errors.Join(err, allow(fd, path, readFolder))
	}
	if err != nil {
		_ = unix.Close(int(fd))
		return 0, err
	}
	return int(fd), nil
}

// allow skips a path that this process cannot reach either.
func allow(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) || errors.Is(err, unix.ENOTDIR) {
		return nil
	} else if err != nil {
		return err
	}
	defer unix.Close(fd)
	add := func(access uint64) unix.Errno {
		rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}                                                          //nolint:gosec // a descriptor
		_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0) //nolint:gosec // the kernel's interface
		return errno
	}
	errno := add(access)
	if errno == unix.EINVAL { // it is no folder
		errno = add(access & readFile)
	}
	return errorOf(errno)
}
