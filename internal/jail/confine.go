//go:build linux && (amd64 || arm64)

package jail

import (
	"math"
	"syscall"

	"golang.org/x/sys/unix"
)

// These are the steps by which a new process confines itself. See [launch.spawn] for their order.

// A signalOwner is the kernel's f_owner_ex.
type signalOwner struct{ kind, id int32 }

const ownerIsGroup = 2 // F_OWNER_PGRP

// tieGroup makes a process group and ties it to the lifeline. It comes after the change of
// user, since in a user namespace a signal that root has set up reaches no other user.
func (p *plan) tieGroup(lifeline [2]int, group *signalOwner) {
	p.add("setsid", unix.SYS_SETSID)
	for _, end := range lifeline {
		p.add("fcntl(F_SETOWN_EX)", unix.SYS_FCNTL, uintptr(end), unix.F_SETOWN_EX, pin(p, group))
	}
}

// noSetuidFixup is SECBIT_NO_SETUID_FIXUP. It keeps capabilities across a change of user, and within access(2).
const noSetuidFixup = 1 << 2

// dropPrivileges leaves an ordinary user no capability. Root becomes uid, and keeps
// just the right to read its own files, so that Landlock alone says which.
func (p *plan) dropPrivileges(uid int, held capabilities) {
	header := pin(p, capabilityHeader())
	p.add("prctl(PR_SET_NO_NEW_PRIVS)", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
	if uid == sameUser {
		p.add("capset", unix.SYS_CAPSET, header, pin(p, &capabilities{}))
		return
	}
	var reading uintptr = unix.CAP_DAC_READ_SEARCH
	if !held.has(unix.CAP_DAC_READ_SEARCH) { // as in Docker
		reading = unix.CAP_DAC_OVERRIDE
	}
	onlyReading := uint32(1) << reading
	kept := &capabilities{{Effective: onlyReading, Permitted: onlyReading, Inheritable: onlyReading}}
	id := uintptr(uid)
	p.add("prctl(PR_SET_SECUREBITS)", unix.SYS_PRCTL, unix.PR_SET_SECUREBITS, noSetuidFixup)
	p.add("setgroups", unix.SYS_SETGROUPS)
	p.add("setresgid", unix.SYS_SETRESGID, id, id, id)
	p.add("setresuid", unix.SYS_SETRESUID, id, id, id)
	p.add("capset", unix.SYS_CAPSET, header, pin(p, kept))
	p.add("prctl(PR_CAP_AMBIENT_RAISE)", unix.SYS_PRCTL, unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_RAISE, reading)
}

// restrictPaths puts the process under the Landlock rules.
func (p *plan) restrictPaths(ruleset int) {
	p.add("Landlock", unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset))
}

// restrictCalls installs the seccomp filter, and returns the index of that step. For a
// supervised filter, the step's result is the listener.
func (p *plan) restrictCalls(kind filterKind) int {
	filter := kind.filter()
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]} //nolint:gosec // a few hundred
	var flags uintptr
	if kind.supervised {
		flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	return p.add("seccomp", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, pin(p, program))
}

const firstOtherDescriptor = 3

// keepOnly gives the program these descriptors, as 0, 1 and so on, and no other, not even one that
// lacks FD_CLOEXEC. Each is at least len(descriptors), so that none overwrites another.
func (p *plan) keepOnly(descriptors []uintptr) {
	const flags = unix.CLOSE_RANGE_UNSHARE | unix.CLOSE_RANGE_CLOEXEC
	p.add("close_range", unix.SYS_CLOSE_RANGE, firstOtherDescriptor, math.MaxUint32, flags)
	for target, fd := range descriptors {
		p.add("dup3", unix.SYS_DUP3, fd, uintptr(target))
	}
}

func (p *plan) setLimits(limits map[uintptr]unix.Rlimit) {
	for resource, limit := range limits {
		p.add("prlimit", unix.SYS_PRLIMIT64, callerPID, resource, pin(p, &limit))
	}
}

// resetSignals drops this process's handlers, and only then lets signals through.
func (p *plan) resetSignals() {
	const lastSignal = 64
	zeros := pin(p, new([4]uint64)) // the default action, and also the empty mask
	for signal := unix.Signal(1); signal <= lastSignal; signal++ {
		if signal != unix.SIGKILL && signal != unix.SIGSTOP {
			p.add("sigaction", unix.SYS_RT_SIGACTION, uintptr(signal), zeros, 0, maskBytes)
		}
	}
	p.add("sigprocmask", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, zeros, 0, maskBytes)
}

// A program is a Command in the kernel's form.
type program struct {
	path, dir *byte
	args, env []*byte
}

// newProgram fails if a string holds a NUL.
func newProgram(cmd Command) (program, error) {
	paths, err := syscall.SlicePtrFromStrings([]string{cmd.Path, cmd.Dir})
	if err != nil {
		return program{}, err
	}
	args, err := syscall.SlicePtrFromStrings(cmd.Args)
	if err != nil {
		return program{}, err
	}
	env, err := syscall.SlicePtrFromStrings(cmd.Env)
	if err != nil {
		return program{}, err
	}
	return program{path: paths[0], dir: paths[1], args: args, env: env}, nil
}

func (p *plan) execute(prog program) {
	p.add("chdir", unix.SYS_CHDIR, pin(p, prog.dir))
	p.add("exec", unix.SYS_EXECVE, pin(p, prog.path), pin(p, &prog.args[0]), pin(p, &prog.env[0]))
}
