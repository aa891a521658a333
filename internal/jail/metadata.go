//go:build linux && (amd64 || arm64)

package jail

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A change is a program's request to set a file's mode or times. Landlock does not judge
// those, and seccomp cannot see a path, so the supervisor makes them: in the scratch directory only.
type change struct {
	caller string // its directory in /proc

	// The file is path, from the descriptor. With no path it is the descriptor's own.
	descriptor int32
	path       string
	noFollow   bool

	setsMode bool
	mode     uint32
	times    []unix.Timespec // nil for the present
}

// readChange copies the arguments of one of chmodCalls or of utimensat.
//
//nolint:gosec // the kernel reads these arguments as 32 bits too
func readChange(call notification) (c change, err error) {
	c.caller = "/proc/" + strconv.Itoa(int(call.thread))
	c.descriptor = int32(call.args[0])
	c.setsMode = call.number != unix.SYS_UTIMENSAT
	switch call.number {
	case unix.SYS_FCHMOD:
		c.mode = uint32(call.args[1])
	case unix.SYS_FCHMODAT:
		c.mode = uint32(call.args[2])
		c.path, err = readPath(c.caller, call.args[1])
	case unix.SYS_UTIMENSAT:
		err = c.readUtimensat(call.args[1], call.args[2], uint32(call.args[3]))
	default: // chmod, which arm64 lacks
		c.descriptor = unix.AT_FDCWD
		c.mode = uint32(call.args[1])
		c.path, err = readPath(c.caller, call.args[0])
	}
	return c, err
}

func (c *change) readUtimensat(path, times uint64, flags uint32) (err error) {
	if flags&^unix.AT_SYMLINK_NOFOLLOW != 0 {
		return unix.EINVAL
	}
	c.noFollow = flags != 0
	if path != 0 {
		c.path, err = readPath(c.caller, path)
	}
	if err != nil || times == 0 {
		return err
	}
	c.times = make([]unix.Timespec, 2)
	data, err := readMemory(c.caller, times, binary.Size(c.times))
	if err != nil {
		return err
	}
	_, err = binary.Decode(data, binary.NativeEndian, c.times)
	return err
}

func readPath(caller string, address uint64) (string, error) {
	data, err := readMemory(caller, address, unix.PathMax)
	if err != nil {
		return "", err
	}
	path, _, ended := bytes.Cut(data, []byte{0})
	switch {
	case !ended:
		return "", unix.ENAMETOOLONG
	case len(path) == 0:
		return "", unix.ENOENT
	}
	return string(path), nil
}

// readMemory returns fewer bytes where the mapping ends.
func readMemory(caller string, address uint64, size int) ([]byte, error) {
	memory, err := os.Open(caller + "/mem") //nolint:gosec // in /proc
	if err != nil {
		return nil, unix.EPERM
	}
	defer memory.Close()
	data, _ := io.ReadAll(io.NewSectionReader(memory, int64(address), int64(size))) //nolint:gosec // a negative one reads nothing
	if len(data) == 0 {
		return nil, unix.EFAULT
	}
	return data, nil
}

// applyWithin opens the file once, and both judges and changes what it has opened.
// Landlock lets no file be linked or moved into the scratch directory, or out of it.
func (c change) applyWithin(scratch string) error {
	file, err := c.open()
	if err != nil {
		return err
	}
	defer unix.Close(file)
	opened := "/proc/self/fd/" + strconv.Itoa(file)
	location, err := os.Readlink(opened)
	if err != nil {
		return err
	}
	scratch, err = filepath.EvalSymlinks(scratch)
	if err != nil {
		return err
	}
	switch {
	case !covered([]string{scratch}, location):
		return c.refusal()
	case !c.setsMode:
		return unix.UtimesNanoAt(file, "", c.times, unix.AT_EMPTY_PATH)
	case location == scratch:
		return nil // it stays private, though tar would give it the mode of the archive's top
	default:
		return unix.Chmod(opened, c.mode&^(unix.S_ISUID|unix.S_ISGID))
	}
}

// refusal lets touch succeed, and do nothing, on a file that it has opened, such as /dev/null.
func (c change) refusal() error {
	if !c.setsMode && c.path == "" && c.times == nil {
		return nil
	}
	return unix.EPERM
}

// open returns an O_PATH descriptor for the file that the caller means.
func (c change) open() (int, error) {
	const flags = unix.O_PATH | unix.O_CLOEXEC
	// C libraries spell a descriptor this way, to change a file without following a symlink.
	number, spelled := strings.CutPrefix(c.path, "/proc/self/fd/")
	if spelled && !strings.Contains(number, "/") {
		return unix.Open(c.caller+"/fd/"+number, flags, 0)
	}

	start := c.caller + "/fd/" + strconv.Itoa(int(c.descriptor))
	if c.descriptor == unix.AT_FDCWD || filepath.IsAbs(c.path) {
		start = c.caller + "/cwd"
	}
	from, err := unix.Open(start, flags, 0)
	if err != nil {
		return 0, unix.EBADF
	}
	if c.path == "" {
		return from, nil
	}
	defer unix.Close(from)
	// The links in /proc would lead to this process's files.
	how := &unix.OpenHow{Flags: flags, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if c.noFollow {
		how.Flags |= unix.O_NOFOLLOW
	}
	return unix.Openat2(from, c.path, how)
}
