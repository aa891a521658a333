//go:build linux && (amd64 || arm64)

package jail

import (
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A plan is a list of system calls for a new process to make, of which the last is execve.
//
// It lets the process confine itself, which os/exec has no way to ask for. Confining a thread
// of this process and starting the program from there would confine the Go runtime too: it
// signals its threads from any thread, and crashes if one of them cannot change its ids.
type plan struct {
	steps  []step
	pinner runtime.Pinner // holds what the steps point to

	// The new process shares this memory until it runs the program, and reports through it.
	next     int           // the step to make
	failed   int           // the step that ended the process, if errno is set
	errno    syscall.Errno // of that step
	childPID *int32        // the kernel stores the pid here before the process runs
	sharing  int32         // the kernel clears this when the process has run the program, or ended

	// These are for a plan that hands over to a second process.
	secondPID *int32
	waiting   int32 // the kernel clears this when the second process has run the program, or ended
}

// A step is one system call.
type step struct {
	what   string // names it in an error
	number uintptr
	args   [6]uintptr
	result uintptr
}

const vforkFlags = unix.CLONE_VM | unix.CLONE_VFORK | unix.CLONE_FILES | unix.CLONE_PARENT_SETTID | unix.CLONE_CHILD_CLEARTID

// newPlan starts a plan. The new process shares this one's descriptors until a step unshares them.
func newPlan(childPID *int32) *plan {
	const usualSteps = 96
	p := &plan{steps: make([]step, 0, usualSteps), childPID: childPID, sharing: 1, waiting: 1}
	// The address to clear is the fourth argument on amd64 and the fifth on arm64. The other is unused.
	sharing := pin(p, &p.sharing)
	p.add("clone", unix.SYS_CLONE, vforkFlags|uintptr(unix.SIGCHLD), 0, pin(p, childPID), sharing, sharing)
	return p
}

// handOver has a second process, which is also a child of this one, make the remaining steps in
// new namespaces. The first waits, and then exits. The kernel stores the second's pid in pid.
func (p *plan) handOver(namespaces uintptr, pid *int32) {
	p.secondPID = pid
	waiting := pin(p, &p.waiting)
	p.add("clone", unix.SYS_CLONE, vforkFlags|unix.CLONE_PARENT|namespaces, 0, pin(p, pid), waiting, waiting)
}

// add appends a system call to the plan, and returns its index.
func (p *plan) add(what string, number uintptr, args ...uintptr) int {
	s := step{what: what, number: number}
	copy(s.args[:], args)
	p.steps = append(p.steps, s)
	return len(p.steps) - 1
}

// pin returns an address that stays valid until the plan has run.
func pin[T any](p *plan, value *T) uintptr {
	p.pinner.Pin(value)
	return uintptr(unsafe.Pointer(value)) //nolint:gosec // the kernel's interface
}

// A stepError tells which step failed. The process has then ended without running the program.
type stepError struct {
	what  string
	errno syscall.Errno
}

func (e *stepError) Error() string { return e.what + ": " + e.errno.Error() }
func (e *stepError) Unwrap() error { return e.errno }

// run starts the process, and returns its pid once it has made every step.
func (p *plan) run() (pid int, err error) {
	defer p.pinner.Unpin()
	p.add("exit", unix.SYS_EXIT_GROUP, 1)
	every := new(signalMask)
	before := new(signalMask)
	*every = ^signalMask(0)
	errno := p.makeStepsMasked(pin(p, every), pin(p, before))
	if errno != 0 {
		return 0, &stepError{"sigprocmask", errno}
	}

	pid = int(*p.childPID)
	if p.secondPID != nil && *p.secondPID != 0 {
		_, _, _ = wait(pid)
		pid = int(*p.secondPID)
	}
	if p.errno == 0 {
		return pid, nil
	}
	if pid != 0 {
		_, _, _ = wait(pid)
	}
	return 0, &stepError{p.steps[p.failed].what, p.errno}
}

// A signalMask is the kernel's sigset_t.
type signalMask uint64

const maskBytes = unsafe.Sizeof(signalMask(0))

// makeStepsMasked blocks signals, so that no handler of this process runs in the new one.
// It has no stack check, at which the runtime could park the thread with its signals
// blocked; setuid(3) on another thread would then wait for it for ever.
//
//go:nosplit
//go:norace
func (p *plan) makeStepsMasked(every, before uintptr) syscall.Errno {
	_, _, errno := syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, every, before, maskBytes, 0, 0)
	if errno != 0 {
		return errno
	}
	p.makeSteps()
	_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, before, 0, maskBytes, 0, 0)
	return 0
}

// makeSteps makes the system calls of the plan. This process enters it, and the first step,
// a vfork, suspends the thread. The new process goes on with the loop, on the same stack.
// The thread resumes once the new process has run the program or ended.
//
// Three rules make that safe:
//   - There is one call in the function. So the new process writes only the return addresses
//     that were there already, wherever it is stopped.
//   - All that changes from step to step is in p. This process reads no local when it resumes.
//   - Nothing enters the runtime: no allocation, no stack check and no write of a pointer.
//
//go:nosplit
//go:norace
//go:nocheckptr
//go:noinline
func (p *plan) makeSteps() {
	for {
		s := &p.steps[p.next]
		result, _, errno := syscall.RawSyscall6(s.number, s.args[0], s.args[1], s.args[2], s.args[3], s.args[4], s.args[5])
		switch {
		case p.sharing == 0: // this process has resumed
			return
		case p.waiting == 0: // the first of two new processes has resumed
			p.next = len(p.steps) - 1 // exit
		case errno == 0:
			s.result = result
			p.next++
		case p.next == 0: // there is no new process
			p.errno = errno
			return
		default:
			p.errno = errno
			p.failed = p.next
			p.next = len(p.steps) - 1 // exit
		}
	}
}
