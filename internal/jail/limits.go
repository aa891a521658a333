//go:build linux && (amd64 || arm64)

package jail

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxOpenFiles      = 256
	maxBuildOpenFiles = 16384
	maxStackBytes     = 8 << 20
	graceSeconds      = 1    // of processor time, between SIGXCPU and SIGKILL
	spareThreads      = 4096 // for the rest of a user's programs to grow by
)

// limits returns the resource limits of each jailed process. None is above this process's own
// hard limit, since raising one takes CAP_SYS_RESOURCE.
//
//nolint:gosec // every limit is positive
func (c *Cell) limits(spec Spec) map[uintptr]unix.Rlimit {
	cpuSeconds := uint64((spec.CPU-1)/time.Second) + 1 // rounded up
	wanted := map[int]uint64{
		unix.RLIMIT_CPU:    cpuSeconds + graceSeconds,
		unix.RLIMIT_DATA:   uint64(spec.Memory),
		unix.RLIMIT_FSIZE:  uint64(spec.Scratch) + 1, // so that the watch finds a full file over the limit
		unix.RLIMIT_NPROC:  c.threadLimit(uint64(spec.Processes)),
		unix.RLIMIT_NOFILE: maxOpenFiles,
		unix.RLIMIT_STACK:  maxStackBytes,
		unix.RLIMIT_CORE:   0,
		unix.RLIMIT_NICE:   0, // a program can only lower its priority
	}
	if c.room != nil {
		c.widenForBuilds(wanted, spec)
	}
	limits := make(map[uintptr]unix.Rlimit, len(wanted))
	for resource, value := range wanted {
		limit := withinOwnLimit(resource, value)
		limits[uintptr(resource)] = unix.Rlimit{Cur: limit, Max: limit}
	}

	// The soft limit sends SIGXCPU, which tells the cause. The hard one sends SIGKILL.
	cpu := limits[unix.RLIMIT_CPU]
	cpu.Cur = max(cpu.Max, 1+graceSeconds) - graceSeconds
	limits[unix.RLIMIT_CPU] = cpu
	return limits
}

// widenForBuilds changes the limits for a workspace. It leaves memory to the watch, since
// sanitizers and virtual machines reserve far more than they use.
func (c *Cell) widenForBuilds(wanted map[int]uint64, spec Spec) {
	delete(wanted, unix.RLIMIT_DATA)
	delete(wanted, unix.RLIMIT_STACK)
	wanted[unix.RLIMIT_NOFILE] = maxBuildOpenFiles
	if c.diskAtStart > spec.Scratch {
		wanted[unix.RLIMIT_FSIZE] = cleanUpBytes
	}
}

// threadLimit returns RLIMIT_NPROC, against which the kernel counts all the threads of a user.
// If the user runs other programs too, it only stops a fork bomb, and the watch enforces wanted.
func (c *Cell) threadLimit(wanted uint64) uint64 {
	if c.ownUser() {
		return wanted
	}
	var system unix.Sysinfo_t
	_ = unix.Sysinfo(&system)
	return wanted + uint64(system.Procs) + spareThreads
}

func withinOwnLimit(resource int, wanted uint64) uint64 {
	var own unix.Rlimit
	if err := unix.Getrlimit(resource, &own); err != nil {
		return wanted
	}
	return min(wanted, own.Max)
}
