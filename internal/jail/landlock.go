//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe/internal/jail/bubblewrap"
	"github.com/sinksafe/sinksafe/internal/jail/view"
)

// The first versions of Landlock that can stop a file from being truncated, a signal from leaving,
// and a connection to a socket that has a path.
const (
	abiTruncate = 3 // Linux 6.2
	abiSignals  = 6 // Linux 6.12
	abiSockets  = 9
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
	"/etc/ld.so.cache", "/etc/ld-musl-*.path", "/etc/localtime", "/etc/mime.types", "/etc/fonts",
	"/etc/matplotlibrc", "/etc/ssl/openssl.cnf", "/etc/python3*", "/etc/perl", "/etc/R",
}

// systemPaths returns what every jailed program may read, with symlinks resolved.
var systemPaths = sync.OnceValue(func() []string {
	var paths []string
	for _, path := range resolveAll(expand(systemGlobs)) {
		if !isWithinAny(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
})

// expand returns the paths that match the lists of globs.
func expand(lists ...[]string) []string {
	var paths []string
	for _, glob := range slices.Concat(lists...) {
		matches, _ := filepath.Glob(glob)
		paths = append(paths, matches...)
	}
	return paths
}

// resolveAll returns the paths that exist, with symlinks resolved.
func resolveAll(paths []string) []string {
	var resolved []string
	for _, path := range paths {
		if found, err := filepath.EvalSymlinks(path); err == nil {
			resolved = append(resolved, found)
		}
	}
	return resolved
}

func isWithinAny(dirs []string, path string) bool {
	for _, dir := range dirs {
		if view.IsWithin(dir, path) {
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

// A pathRule gives rights to some paths, and to all that is below them.
type pathRule struct {
	rights uint64
	paths  []string
}

// newJailRuleset returns rules that let a program change only scratch, and read only that,
// readable and the system's paths. The network is for seccomp to stop.
func newJailRuleset(scratch string, readable []string) (int, error) {
	return newSharedRuleset([]string{scratch}, slices.Concat(systemPaths(), readable))
}

// newSharedRuleset returns the rules for a program that shares the host's file system.
func newSharedRuleset(writable, readable []string) (int, error) {
	return newRuleset(allRights,
		pathRule{useScratch, writable},
		pathRule{useNull, []string{os.DevNull}},
		pathRule{readFile, []string{"/dev/zero", "/dev/random", "/dev/urandom"}},
		pathRule{readDirectory, readable},
	)
}

// newIsolatedRuleset returns the rules for a program in namespaces. They hold it to the new file
// system a second time, and keep it from a socket of the host's that lies in a toolchain.
func newIsolatedRuleset(n *bubblewrap.Namespaces, layout bubblewrap.Layout) (int, error) {
	var connecting uint64
	if abi, _ := landlockABI(); abi >= abiSockets {
		connecting = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	return newRuleset(allRights|connecting,
		pathRule{useScratch | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | connecting, slices.Collect(maps.Values(layout.Writable))},
		pathRule{useNull, []string{n.HostPath("/dev")}},
		pathRule{readDirectory, []string{n.HostPath("/")}},
	)
}

// newRuleset returns the descriptor of rules that deny each handled right wherever no rule gives it.
func newRuleset(handled uint64, rules ...pathRule) (int, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: handled}
	if abi, _ := landlockABI(); abi >= abiSignals {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0) //nolint:gosec // the kernel's interface
	if errno != 0 {
		return 0, errno
	}
	for _, rule := range rules {
		for _, path := range rule.paths {
			if err := allowPath(ruleset, path, rule.rights); err != nil {
				_ = unix.Close(int(ruleset))
				return 0, err
			}
		}
	}
	return int(ruleset), nil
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
