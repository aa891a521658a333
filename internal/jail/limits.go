//go:build linux && (amd64 || arm64)

package jail

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxOpenFiles  = 256
	maxStackBytes = 8 << 20
	spareThreads  = 4096 // for the rest of a user's programs to grow by
)

// limits returns none above this process's hard limits, which would take CAP_SYS_RESOURCE.
//
//nolint:gosec // every limit is positive
func (c *Cell) limits(spec Spec) map[uintptr]unix.Rlimit {
	processes := uint64(spec.Processes)
	if !c.ownUser() {
		// The kernel counts all of the user's threads, so here this only stops a
		// fork bomb, and the watch enforces the limit.
		var info unix.Sysinfo_t
		_ = unix.Sysinfo(&info)
		processes += uint64(info.Procs) + spareThreads
	}
	seconds := uint64((spec.CPU-1)/time.Second) + 1
	wanted := map[int]uint64{
		unix.RLIMIT_CPU:    seconds + 1,
		unix.RLIMIT_DATA:   uint64(spec.Memory),
		unix.RLIMIT_FSIZE:  uint64(spec.Scratch) + 1,
		unix.RLIMIT_NPROC:  processes,
		unix.RLIMIT_NOFILE: maxOpenFiles,
		unix.RLIMIT_STACK:  maxStackBytes,
		unix.RLIMIT_CORE:   0,
		unix.RLIMIT_NICE:   0, // a program can only lower its priority
	}
	limits := make(map[uintptr]unix.Rlimit, len(wanted))
	for resource, n := range wanted {
		var own unix.Rlimit
		err := unix.Getrlimit(resource, &own)
		if err == nil {
			n = min(n, own.Max)
		}
		limits[uintptr(resource)] = unix.Rlimit{Cur: n, Max: n}
	}
	cpu := limits[unix.RLIMIT_CPU] // SIGXCPU tells the cause, and SIGKILL follows a second later
	limits[unix.RLIMIT_CPU] = unix.Rlimit{Cur: max(cpu.Max, 2) - 1, Max: cpu.Max}
	return limits
}
