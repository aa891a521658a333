//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Start starts a confined process, in a process group of its own. The caller must
// Wait for it.
//
// A thread confines itself, starts the child, and ends. Until it has ended, the child
// shares its Landlock domain and could reach this process through it, so the child
// stays stopped at its first instruction until then.
func (c *Cell) Start(spec Spec, cmd Command) (*Process, error) {
	abi, _ := landlockABI()
	ruleset, err := newRuleset(abi, c.Scratch, spec.Readable)
	if ruleset != 0 {
		defer unix.Close(ruleset) //nolint:errcheck // nothing was written
	}
	if err != nil {
		return nil, fmt.Errorf("landlock: %w", err)
	}
	attr := &syscall.ProcAttr{
		Dir: cmd.Dir,
		Env: slices.Concat(cmd.Env, []string{"HOME=" + c.Scratch, "TMPDIR=" + c.Scratch}),
		Sys: &syscall.SysProcAttr{Ptrace: true, Setpgid: true, Pgid: withKey(0)},
	}
	for _, file := range cmd.Stdio {
		attr.Files = append(attr.Files, file.Fd())
		var st unix.Stat_t                                                                                         // a pipe must be its own for /dev/stdout to open
		if fd := int(file.Fd()); c.uid != 0 && unix.Fstat(fd, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFIFO { //nolint:gosec // a descriptor
			_ = unix.Fchown(fd, c.uid, c.uid)
		}
	}
	filter, limits := filterKind{abi >= abiSignals, c.ownUser()}.filter(), c.limits(spec)

	var pid int
	onDoomedThread(func() {
		if err = confineThread(c.uid, ruleset, filter); err == nil {
			pid, err = startStopped(cmd, attr, limits)
		}
	})
	runtime.KeepAlive(cmd.Stdio)
	p := &Process{pid: pid, spec: spec, scratch: c.Scratch}
	if err == nil {
		err = unix.Kill(pid, unix.SIGCONT)
	}
	if err != nil && pid != 0 {
		p.Kill()
		_, _ = p.Wait()
	}
	return p, err
}

// onDoomedThread runs f on a thread of its own, and returns once that is gone.
func onDoomedThread(f func()) {
	done := make(chan int)
	go func() {
		runtime.LockOSThread() // a goroutine that ends locked takes its thread with it
		tid := unix.Gettid()
		if tid == unix.Getpid() { // except the main one, so keep that busy instead
			onDoomedThread(f)
			runtime.UnlockOSThread()
			tid = 0
		} else {
			f()
		}
		done <- tid
	}()
	tid := <-done
	for pause := time.Duration(0); tid != 0 && !errors.Is(unix.Tgkill(unix.Getpid(), tid, 0), unix.ESRCH); pause += time.Microsecond {
		runtime.Gosched()
		if pause > 50*time.Microsecond {
			time.Sleep(pause)
		}
	}
}

// confineThread makes only raw calls, since package syscall applies some to every thread.
func confineThread(uid, ruleset int, filter verdict) error {
	// Descriptors that others left open across exec stay out of the jail.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_UNSHARE|unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("close_range: %w", err)
	}
	if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), dropPrivileges(uid)); err != nil {
		return fmt.Errorf("cannot give up privileges: %w", err)
	}
	if err := raw(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); err != nil {
		return fmt.Errorf("landlock: %w", err)
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}                                                            //nolint:gosec // a few hundred
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 { //nolint:gosec // the kernel's interface
		return fmt.Errorf("seccomp: %w", errno)
	}
	return nil
}

func raw(call uintptr, a, b, c int) error {
	_, _, errno := unix.RawSyscall(call, uintptr(a), uintptr(b), uintptr(c)) //nolint:gosec // none is negative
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

// startStopped sets the limits while the child is traced and has run nothing.
func startStopped(cmd Command, attr *syscall.ProcAttr, limits map[int]unix.Rlimit) (pid int, err error) {
	if pid, err = syscall.ForkExec(cmd.Path, cmd.Args, attr); err != nil {
		return 0, err
	}
	if _, status, err := wait(pid); err != nil || !status.Stopped() {
		return 0, errors.Join(errors.New("the process ended as it began"), err)
	}
	for resource, limit := range limits {
		if err := unix.Prlimit(withKey(pid), resource, &limit, nil); err != nil {
			return pid, fmt.Errorf("prlimit: %w", err)
		}
	}
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_DETACH, uintptr(pid), 0, uintptr(unix.SIGSTOP), 0, 0) //nolint:gosec // it is positive
	return pid, errorOf(errno)
}

//nolint:gosec // every limit is positive
func (c *Cell) limits(spec Spec) map[int]unix.Rlimit {
	processes := uint64(spec.Processes)
	if !c.ownUser() {
		// The kernel counts all of the user's threads, so here this only stops a
		// fork bomb, and the watch enforces the limit.
		var info unix.Sysinfo_t
		_ = unix.Sysinfo(&info)
		processes += uint64(info.Procs) + 4096
	}
	limits := map[int]unix.Rlimit{}
	for resource, n := range map[int]uint64{
		unix.RLIMIT_CPU: uint64((spec.CPU-1)/time.Second) + 2, unix.RLIMIT_DATA: uint64(spec.Memory), unix.RLIMIT_FSIZE: uint64(spec.Scratch) + 1,
		unix.RLIMIT_NPROC: processes, unix.RLIMIT_NOFILE: 256, unix.RLIMIT_STACK: 8 << 20, unix.RLIMIT_CORE: 0,
	} {
		var own unix.Rlimit
		if unix.Getrlimit(resource, &own) == nil {
			n = min(n, own.Max)
		}
		limits[resource] = unix.Rlimit{Cur: n, Max: n}
	}
	cpu := limits[unix.RLIMIT_CPU] // SIGXCPU tells the cause, and SIGKILL follows a second later
	limits[unix.RLIMIT_CPU] = unix.Rlimit{Cur: max(cpu.Max, 2) - 1, Max: cpu.Max}
	return limits
}
