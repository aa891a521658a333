//go:build linux && (amd64 || arm64)

package jail

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// A change is a program's request to set a file's mode, owner or times. Landlock does not judge
// those, and seccomp cannot see a path, so the supervisor makes them: in the scratch directory only.
type change struct {
	caller string // its directory in /proc

	// The file is path, from the descriptor. With no path it is the descriptor's own.
	descriptor int32
	path       string
	noFollow   bool

	sets     attribute
	mode     uint32
	uid, gid uint32
	times    []unix.Timespec // nil for the present

	// byRoot is set if the caller sees itself as root, and so expects any chown to succeed.
	byRoot bool
}

type attribute int

const (
	fileMode attribute = iota
	fileOwner
	fileTimes
)

// readChange copies the arguments of a call that the filter has referred to the supervisor.
//
//nolint:gosec // the kernel reads these arguments as 32 bits too
func readChange(call notification) (change, error) {
	number, args := asNewerCall(call.number, call.args)
	c := change{caller: "/proc/" + strconv.Itoa(int(call.thread)), descriptor: int32(args[0])}
	var err error
	switch number {
	case unix.SYS_FCHMOD:
		c.sets = fileMode
		c.mode = uint32(args[1])
	case unix.SYS_FCHMODAT:
		c.sets = fileMode
		c.mode = uint32(args[2])
		err = c.readName(args[1], 0)
	case unix.SYS_FCHOWN:
		c.sets = fileOwner
		c.uid = uint32(args[1])
		c.gid = uint32(args[2])
	case unix.SYS_FCHOWNAT:
		c.sets = fileOwner
		c.uid = uint32(args[2])
		c.gid = uint32(args[3])
		err = c.readName(args[1], uint32(args[4]))
	case unix.SYS_UTIMENSAT:
		c.sets = fileTimes
		c.times, err = readTimes(c.caller, args[2])
		if err == nil && args[1] != nullPointer {
			err = c.readName(args[1], uint32(args[3]))
		}
	default:
		err = unix.ENOSYS
	}
	return c, err
}

// readName sets the path from the caller's memory, and checks the flags as the kernel would.
func (c *change) readName(address uint64, flags uint32) error {
	const knownFlags = unix.AT_SYMLINK_NOFOLLOW | unix.AT_EMPTY_PATH
	if flags&^knownFlags != 0 {
		return unix.EINVAL
	}
	path, err := readPath(c.caller, address)
	if err != nil {
		return err
	}
	if path == "" && flags&unix.AT_EMPTY_PATH == 0 {
		return unix.ENOENT
	}
	c.path = path
	c.noFollow = flags&unix.AT_SYMLINK_NOFOLLOW != 0
	return nil
}

func readTimes(caller string, address uint64) ([]unix.Timespec, error) {
	if address == nullPointer {
		return nil, nil
	}
	times := make([]unix.Timespec, 2)
	data, err := readMemory(caller, address, binary.Size(times))
	if err != nil {
		return nil, err
	}
	_, err = binary.Decode(data, binary.NativeEndian, times)
	return times, err
}

func readPath(caller string, address uint64) (string, error) {
	data, err := readMemory(caller, address, unix.PathMax)
	if err != nil {
		return "", err
	}
	path, _, ended := bytes.Cut(data, []byte{0})
	if !ended {
		return "", unix.ENAMETOOLONG
	}
	return string(path), nil
}

// readMemory reads the caller's memory. It returns fewer than size bytes where the mapping ends.
func readMemory(caller string, address uint64, size int) ([]byte, error) {
	memory, err := os.Open(caller + "/mem") //nolint:gosec // in /proc
	if err != nil {
		return nil, unix.EPERM
	}
	defer memory.Close()
	section := io.NewSectionReader(memory, int64(address), int64(size)) //nolint:gosec // a negative offset reads nothing
	data, _ := io.ReadAll(section)
	if len(data) == 0 {
		return nil, unix.EFAULT
	}
	return data, nil
}
