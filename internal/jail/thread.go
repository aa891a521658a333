//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A starter is a thread that takes on a cell's user and filter, does one job, and ends.
type starter struct {
	job  chan<- func(filterErr error)
	gone func()
}

func newStarter(c *Cell) *starter {
	abi, _ := landlockABI()
	job := make(chan func(error), 1)
	return &starter{job, onDoomedThread(func() {
		err := filterThread(c.uid, filterKind{abi >= abiSignals, c.ownUser()}.filter())
		(<-job)(err)
	})}
}

// finish returns once the thread is gone.
func (s *starter) finish(job func(filterErr error)) {
	s.job <- job
	s.gone()
}

// onDoomedThread starts f on a thread of its own. What it returns waits until that
// thread is gone.
func onDoomedThread(f func()) (gone func()) {
	done := make(chan int, 1)
	go func() {
		runtime.LockOSThread() // a goroutine that ends locked takes its thread with it
		tid := unix.Gettid()
		if tid == unix.Getpid() { // except the main one, so keep that busy instead
			onDoomedThread(f)()
			runtime.UnlockOSThread()
			tid = 0
		} else {
			f()
		}
		done <- tid
	}()
	return func() {
		tid := <-done
		for tries := 0; tid != 0 && !errors.Is(unix.Tgkill(unix.Getpid(), tid, 0), unix.ESRCH); tries++ {
			if _ = raw(unix.SYS_SCHED_YIELD, 0, 0, 0); tries > 200 {
				time.Sleep(time.Millisecond)
			}
		}
	}
}

// filterThread makes only raw calls, since package syscall applies some to every thread.
func filterThread(uid int, filter verdict) error {
	if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), dropPrivileges(uid)); err != nil {
		return fmt.Errorf("cannot give up privileges: %w", err)
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}                                                            //nolint:gosec // a few hundred
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 { //nolint:gosec // the kernel's interface
		return fmt.Errorf("seccomp: %w", errno)
	}
	return nil
}

func raw(call uintptr, a, b, c int) error {
	_, _, errno := unix.RawSyscall(call, uintptr(a), uintptr(b), uintptr(c))
	return errorOf(errno)
}

// noSetuidFixup keeps capabilities across a change of user, and within access(2).
const noSetuidFixup = 1 << 2

// dropPrivileges leaves an ordinary user no capability. Root becomes uid, and keeps
// just the right to read its own files, so that Landlock alone says which.
func dropPrivileges(uid int) error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, kept [2]unix.CapUserData
	if uid == 0 {
		return unix.Capset(&header, &kept[0])
	}
	err := unix.Capget(&header, &held[0])
	reading := uintptr(unix.CAP_DAC_READ_SEARCH)
	if held[0].Permitted&(1<<reading) == 0 { // as in Docker
		reading = unix.CAP_DAC_OVERRIDE
	}
	kept[0] = unix.CapUserData{Effective: 1 << reading, Permitted: 1 << reading, Inheritable: 1 << reading}
	return errors.Join(err,
		unix.Prctl(unix.PR_SET_SECUREBITS, noSetuidFixup, 0, 0, 0),
		raw(unix.SYS_SETGROUPS, 0, 0, 0), raw(unix.SYS_SETRESGID, uid, uid, uid), raw(unix.SYS_SETRESUID, uid, uid, uid),
		unix.Capset(&header, &kept[0]), unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_RAISE, reading, 0, 0))
}
