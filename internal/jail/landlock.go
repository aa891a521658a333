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

// The first versions of Landlock that can stop a file from being truncated, and a signal from leaving.
const (
	abiTruncate = 3 // Linux 6.2
	abiSignals  = 6 // Linux 6.12
)

var landlockABI = sync.OnceValues(func() (int, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return int(abi), errorOf(errno)
})

// supported returns an error that names what this system lacks for a jail.
var supported = sync.OnceValue(func() error {
	abi, err := landlockABI()
	if err != nil {
		return fmt.Errorf("the kernel has Landlock switched off, or a container blocks it: %w", err)
	}
	if abi < abiTruncate {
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

// systemGlobs name programs, libraries and the settings that runtimes fail without.
// /usr/src and /usr/local/etc are left out, since applications keep secrets there.
var systemGlobs = []string{
	"/bin", "/sbin", "/lib", "/lib64",
	"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/include",
	"/usr/local/bin", "/usr/local/lib", "/usr/local/lib64", "/usr/local/share",
	"/dev/zero", "/dev/random", "/dev/urandom",
	"/etc/ld.so.cache", "/etc/ld-musl-*.path", "/etc/localtime", "/etc/mime.types", "/etc/fonts",
	"/etc/matplotlibrc", "/etc/ssl/openssl.cnf", "/etc/python3*", "/etc/perl", "/etc/R",
}

// systemPaths returns what every jailed program may read, with symlinks resolved.
var systemPaths = sync.OnceValue(func() []string {
	var paths []string
	for _, glob := range systemGlobs {
		matches, _ := filepath.Glob(glob)
		for _, match := range matches {
			path, err := filepath.EvalSymlinks(match)
			if err == nil && !isWithinAny(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
})

// isWithin reports whether path is dir or is below it. Neither may hold a symlink or "..".
func isWithin(dir, path string) bool { return strings.HasPrefix(path+"/", dir+"/") }

func isWithinAny(dirs []string, path string) bool {
	for _, dir := range dirs {
		if isWithin(dir, path) {
			return true
		}
	}
	return false
}

// Sets of Landlock's access rights.
const (
	// allRights has every bit up to that for truncating, which is the highest of abiTruncate.
	allRights = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1

	readFile      = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE
	readDirectory = readFile | unix.LANDLOCK_ACCESS_FS_READ_DIR
	useNull       = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE

	makeDeviceOrSocket = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK
	useScratch         = allRights &^ makeDeviceOrSocket
)

// newRuleset returns the descriptor of rules that let a program change only scratch, and read
// only that, readable and the system's paths. The network is for seccomp to stop.
func newRuleset(abi int, scratch string, readable []string) (int, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: allRights}
	if abi >= abiSignals {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0) //nolint:gosec // the kernel's interface
	if errno != 0 {
		return 0, errno
	}
	if err := allowPaths(ruleset, scratch, readable); err != nil {
		_ = unix.Close(int(ruleset))
		return 0, err
	}
	return int(ruleset), nil
}

func allowPaths(ruleset uintptr, scratch string, readable []string) error {
	if err := allowPath(ruleset, scratch, useScratch); err != nil {
		return err
	}
	if err := allowPath(ruleset, os.DevNull, useNull); err != nil {
		return err
	}
	for _, path := range slices.Concat(systemPaths(), readable) {
		if err := allowPath(ruleset, path, readDirectory); err != nil {
			return err
		}
	}
	return nil
}

// allowPath grants rights to path and all below it. It skips a path that this process cannot
// reach either.
func allowPath(ruleset uintptr, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	unreachable := errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) || errors.Is(err, unix.ENOTDIR)
	if unreachable {
		return nil
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)

	errno := addRule(ruleset, fd, rights)
	if errno == unix.EINVAL { // it is not a directory, so it takes only a file's rights
		errno = addRule(ruleset, fd, rights&readFile)
	}
	return errorOf(errno)
}

//nolint:gosec // the kernel's interface
func addRule(ruleset uintptr, fd int, rights uint64) unix.Errno {
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	return errno
}
