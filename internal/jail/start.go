//go:build linux && (amd64 || arm64)

package jail

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Start starts a confined process, in a process group of its own. The caller must
// Wait for it.
//
// A thread confines itself, starts the child, and ends. Until it has ended, the child
// shares its Landlock domain and could reach this process through it, so the child
// stays stopped at its first instruction until then.
func (c *Cell) Start(spec Spec, cmd Command) (*Process, error) {
	thread := c.first.Swap(nil)
	if thread == nil {
		thread = newStarter(c)
	}
	// This takes about as long as the kernel takes to compile the thread's filter.
	abi, _ := landlockABI()
	attr, limits := c.attributes(cmd), c.limits(spec)
	ruleset, err := newRuleset(abi, c.Scratch, spec.Readable)
	var pid int
	thread.finish(func(filterErr error) {
		if err = cmp.Or(err, filterErr); err == nil {
			pid, err = startStopped(ruleset, cmd, attr, limits)
		}
	})
	if runtime.KeepAlive(cmd.Stdio); ruleset != 0 {
		_ = unix.Close(ruleset)
	}

	p := &Process{pid: pid, spec: spec, cell: c}
	if err == nil {
		err = unix.Kill(pid, unix.SIGCONT)
	}
	if err != nil && pid != 0 {
		p.Kill()
		_, _ = p.Wait()
	}
	return p, err
}

func (c *Cell) attributes(cmd Command) *syscall.ProcAttr {
	attr := &syscall.ProcAttr{
		Dir: cmd.Dir,
		Env: slices.Concat(cmd.Env, []string{"HOME=" + c.Scratch, "TMPDIR=" + c.Scratch}),
		Sys: &syscall.SysProcAttr{Ptrace: true, Setpgid: true, Pgid: withKey(0)},
	}
	for _, file := range cmd.Stdio {
		attr.Files = append(attr.Files, file.Fd())
		// A pipe must be the user's own for /dev/stdout to open.
		if info, err := file.Stat(); c.uid != 0 && err == nil && info.Mode().Type() == fs.ModeNamedPipe {
			_ = file.Chown(c.uid, c.uid)
		}
	}
	return attr
}

// startStopped sets the limits while the child is traced and has run nothing.
func startStopped(ruleset int, cmd Command, attr *syscall.ProcAttr, limits map[int]unix.Rlimit) (pid int, err error) {
	if err := raw(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); err != nil {
		return 0, fmt.Errorf("landlock: %w", err)
	}
	// Descriptors that others left open across exec stay out of the jail.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_UNSHARE|unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return 0, fmt.Errorf("close_range: %w", err)
	}
	if pid, err = syscall.ForkExec(cmd.Path, cmd.Args, attr); err != nil { //nolint:gosec // this is the jail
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
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_DETACH, uintptr(pid), 0, uintptr(unix.SIGSTOP), 0, 0)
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
