//go:build linux && (amd64 || arm64)

package jail

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// noListener is what seccomp returns for a filter that has none.
const noListener = 0

// A supervisor makes the calls that a filter refers to it, on the program's behalf.
// It never lets the kernel go on with one, since the program could by then have changed
// the arguments; see seccomp_unotify(2).
type supervisor struct {
	cell     *Cell
	listener int
	stopping int // an eventfd
	serving  sync.WaitGroup
}

// A notification is the kernel's seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32 // flags
	number uint32
	_      uint32 // architecture, which the filter has checked
	_      uint64 // instruction pointer
	args   [6]uint64
}

// A response is the kernel's seccomp_notif_resp.
type response struct {
	id            uint64
	_             int64 // the result, if there is no error
	negativeErrno int32
	_             uint32 // flags
}

// newSupervisor returns one that has nothing to listen to yet. The caller stops it.
func newSupervisor(c *Cell) (*supervisor, error) {
	stopping, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("eventfd: %w", err)
	}
	return &supervisor{cell: c, stopping: stopping}, nil
}

// listen starts to answer the calls that arrive at listener, and closes it in the end.
func (s *supervisor) listen(listener int) {
	if listener == noListener {
		return
	}
	s.listener = listener
	s.serving.Go(s.serve)
}

// stop returns once nothing more will be changed.
func (s *supervisor) stop() {
	_, _ = unix.Write(s.stopping, binary.NativeEndian.AppendUint64(nil, 1))
	s.serving.Wait()
	_ = unix.Close(s.stopping)
}

// serve answers calls until the program ends or stop is called. It does not use the runtime's
// poller, which gives up on a descriptor that reports an error. A listener reports one whenever
// a signal interrupts the kernel while it polls the listener.
func (s *supervisor) serve() {
	defer unix.Close(s.listener) // calls then fail, and do not wait for ever
	for {
		polled := []unix.PollFd{awaitInput(s.listener), awaitInput(s.stopping)}
		_, err := unix.Poll(polled, noTimeout)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		listenerEvents := polled[0].Revents
		programEnded := listenerEvents&unix.POLLHUP != 0
		toldToStop := polled[1].Revents != 0
		if err != nil || programEnded || toldToStop {
			return
		}
		if listenerEvents&unix.POLLIN != 0 {
			s.answer()
		}
	}
}

const noTimeout = -1

func awaitInput(fd int) unix.PollFd {
	return unix.PollFd{Fd: int32(fd), Events: unix.POLLIN} //nolint:gosec // a descriptor
}

// answer receives one call, makes it as the cell's user, and sends back the result.
func (s *supervisor) answer() {
	var call notification
	err := ioctl(s.listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &call)
	if err != nil {
		return // the caller was interrupted
	}
	errno := unix.EPERM // stands if the thread cannot become the user
	s.cell.asUser(func() {
		errno = asErrno(s.perform(call))
	})
	reply := response{id: call.id, negativeErrno: -int32(errno)}
	_ = ioctl(s.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &reply)
}

func (s *supervisor) perform(call notification) error {
	change, err := readChange(call)
	if err != nil {
		return err
	}
	// A thread's id can be reused. If the caller still waits, the memory that was read is its own.
	err = ioctl(s.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &call.id)
	if err != nil {
		return err
	}
	change.byRoot = s.cell.uid == sameUser && os.Geteuid() == 0
	return change.applyWithin(s.cell.writable())
}

func asErrno(err error) unix.Errno {
	if err == nil {
		return 0
	}
	errno, ok := errors.AsType[unix.Errno](err)
	if !ok {
		return unix.EPERM
	}
	return errno
}

func ioctl[T any](fd int, request uintptr, arg *T) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(arg))) //nolint:gosec // the kernel's interface
		if errno != unix.EINTR {
			return errorOf(errno)
		}
	}
}
