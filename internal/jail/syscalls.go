//go:build linux && (amd64 || arm64)

package jail

import (
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// plainCalls act on the caller, on its descriptors, or on paths that Landlock judges.
var plainCalls = []uint32{
	// Files.
	unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_PWRITE64,
	unix.SYS_PREADV, unix.SYS_PWRITEV, unix.SYS_PREADV2, unix.SYS_PWRITEV2, unix.SYS_LSEEK, unix.SYS_SENDFILE,
	unix.SYS_COPY_FILE_RANGE, unix.SYS_FADVISE64, unix.SYS_FSYNC, unix.SYS_FDATASYNC, unix.SYS_FLOCK,
	unix.SYS_OPENAT, unix.SYS_CLOSE, unix.SYS_CLOSE_RANGE, unix.SYS_DUP, unix.SYS_DUP3, unix.SYS_PIPE2,
	unix.SYS_GETDENTS64, unix.SYS_FSTAT, unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_STATFS, unix.SYS_FSTATFS,
	unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2, unix.SYS_READLINKAT, unix.SYS_GETCWD, unix.SYS_CHDIR, unix.SYS_FCHDIR,
	unix.SYS_UMASK, unix.SYS_MKDIRAT, unix.SYS_MKNODAT, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2,
	unix.SYS_LINKAT, unix.SYS_SYMLINKAT, unix.SYS_TRUNCATE, unix.SYS_FTRUNCATE,

	// Memory.
	unix.SYS_BRK, unix.SYS_MUNMAP, unix.SYS_MREMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE, unix.SYS_MSYNC,
	unix.SYS_MEMBARRIER,

	// Waiting, and time.
	unix.SYS_FUTEX, unix.SYS_PPOLL, unix.SYS_PSELECT6, unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL,
	unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2, unix.SYS_EVENTFD2, unix.SYS_SIGNALFD4, unix.SYS_NANOSLEEP,
	unix.SYS_CLOCK_NANOSLEEP, unix.SYS_SCHED_YIELD, unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_GETRES,
	unix.SYS_GETTIMEOFDAY, unix.SYS_TIMES, unix.SYS_GETITIMER, unix.SYS_SETITIMER, unix.SYS_TIMER_CREATE,
	unix.SYS_TIMER_SETTIME, unix.SYS_TIMER_GETTIME, unix.SYS_TIMER_GETOVERRUN, unix.SYS_TIMER_DELETE,
	unix.SYS_TIMERFD_CREATE, unix.SYS_TIMERFD_SETTIME, unix.SYS_TIMERFD_GETTIME,

	// The process itself.
	unix.SYS_EXECVE, unix.SYS_EXIT, unix.SYS_EXIT_GROUP, unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_SET_TID_ADDRESS,
	unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ, unix.SYS_RESTART_SYSCALL, unix.SYS_RT_SIGACTION,
	unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_RT_SIGSUSPEND, unix.SYS_RT_SIGPENDING,
	unix.SYS_RT_SIGTIMEDWAIT, unix.SYS_SIGALTSTACK, unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETTID,
	unix.SYS_GETPGID, unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID, unix.SYS_GETRESUID,
	unix.SYS_GETRESGID, unix.SYS_GETGROUPS, unix.SYS_GETRUSAGE, unix.SYS_GETRLIMIT, unix.SYS_SETRLIMIT,
	unix.SYS_GETPRIORITY, unix.SYS_SCHED_GETAFFINITY, unix.SYS_SCHED_GETPARAM, unix.SYS_SCHED_GETSCHEDULER,
	unix.SYS_GETCPU, unix.SYS_GETRANDOM, unix.SYS_UNAME, unix.SYS_SYSINFO, unix.SYS_EXECVEAT, unix.SYS_GETSID,
	unix.SYS_SCHED_GET_PRIORITY_MIN, unix.SYS_SCHED_GET_PRIORITY_MAX,

	// Ids, which posix_spawn resets. With no capability, a process can choose only those that it has.
	unix.SYS_SETUID, unix.SYS_SETGID, unix.SYS_SETREUID, unix.SYS_SETREGID, unix.SYS_SETRESUID, unix.SYS_SETRESGID,

	// Its own pairs of sockets, which are the only ones that it can make.
	unix.SYS_SENDTO, unix.SYS_RECVFROM, unix.SYS_SENDMSG, unix.SYS_RECVMSG, unix.SYS_SHUTDOWN,
	unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME, unix.SYS_GETSOCKOPT,
}

// harmlessPrctls read or set what concerns only the caller.
var harmlessPrctls = []uint32{
	unix.PR_SET_NAME, unix.PR_GET_NAME, unix.PR_GET_AUXV, unix.PR_SET_PDEATHSIG, unix.PR_GET_PDEATHSIG,
	unix.PR_GET_DUMPABLE, unix.PR_SET_NO_NEW_PRIVS, unix.PR_GET_NO_NEW_PRIVS, unix.PR_GET_SECCOMP,
	unix.PR_CAPBSET_READ, unix.PR_GET_KEEPCAPS, unix.PR_GET_SECUREBITS,
}

// Package unix lacks these requests of ioctl(2).
const (
	fionbio  = 0x5421
	fioasync = 0x5452
	fionclex = 0x5450
	fioclex  = 0x5451
)

// Other ioctls and fcntls would change a file's flags, or have the kernel signal a process.
var (
	harmlessIoctls = []uint32{unix.TIOCINQ, fionbio, fioclex, fionclex}
	harmlessFcntls = []uint32{
		unix.F_DUPFD, unix.F_DUPFD_CLOEXEC, unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_SETFL,
		unix.F_GETLK, unix.F_SETLK, unix.F_SETLKW, unix.F_OFD_GETLK, unix.F_OFD_SETLK, unix.F_OFD_SETLKW,
		unix.F_GETPIPE_SZ,
	}
)

// namespaces are the flags of clone(2) that make a new one.
const namespaces = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC |
	unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET

// A filterKind says which other defences are in place, and so what the filter can leave to them.
type filterKind struct {
	scopedSignals bool // Landlock keeps signals within the jail
	ownUser       bool // the user owns nothing outside the scratch directory, and runs nothing else
	supervised    bool // a supervisor changes modes and times
	isolated      bool // the program is in namespaces, which makes the others moot
}

var filters sync.Map // filterKind → verdict

// filter returns the whole seccomp program, which it compiles once for each kind.
func (k filterKind) filter() verdict {
	if cached, ok := filters.Load(k); ok {
		return cached.(verdict)
	}
	compiled := k.compile()
	filters.Store(k, compiled)
	return compiled
}

func (k filterKind) compile() verdict {
	if k.isolated {
		return isolatedFilter()
	}
	plain := slices.Concat(plainCalls, olderCalls)
	rules := slices.Concat(commonRules(), k.rules(), k.metadataRules())
	return compile(plain, rules)
}

// commonRules hold with namespaces and without.
func commonRules() []rule {
	return []rule{
		on(denied, unix.SYS_SETGROUPS, unix.SYS_PTRACE),
		on(arg(0).hasAny(namespaces, denied, allowed), unix.SYS_CLONE),
		on(fails(unix.ENOTSUP), unix.SYS_FALLOCATE, unix.SYS_GETXATTR, unix.SYS_LGETXATTR, unix.SYS_FGETXATTR,
			unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR,
			unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR),
		// Every file shows no extended attributes, so that cp -a has none to copy.
		on(ignored, unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR, unix.SYS_FLISTXATTR),
	}
}

// rules cover the calls that would reach the host, where there are no namespaces.
func (k filterKind) rules() []rule {
	return []rule{
		on(denied, unix.SYS_SOCKET),
		on(k.judgeKill(), unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL),

		// No process can leave the group that is killed at the end.
		on(denied, unix.SYS_SETSID),
		on(judgeSetpgid(), unix.SYS_SETPGID),

		on(arg(0).is(callerPID, allowed, denied), unix.SYS_PRLIMIT64),
		on(judgeSetpriority(), unix.SYS_SETPRIORITY),
		on(arg(0).oneOf(harmlessPrctls, allowed, fails(unix.EINVAL)), unix.SYS_PRCTL),

		on(judgeSocketpair(), unix.SYS_SOCKETPAIR),
		on(arg(2).oneOf([]uint32{unix.SO_SNDBUF, unix.SO_RCVBUF}, ignored, denied), unix.SYS_SETSOCKOPT),

		on(arg(1).oneOf(harmlessIoctls, allowed, fails(unix.ENOTTY)), unix.SYS_IOCTL),
		on(arg(1).oneOf(harmlessFcntls, allowed, fails(unix.EINVAL)), unix.SYS_FCNTL),
		on(judgeMmap(), unix.SYS_MMAP),
	}
}

// metadataRules cover modes, owners and times, which Landlock does not.
func (k filterKind) metadataRules() []rule {
	if k.supervised {
		calls := slices.Concat(chmodCalls, chownCalls, []uint32{unix.SYS_UTIMENSAT})
		return []rule{on(referred, calls...)}
	}
	return []rule{
		on(allowedIf(k.ownUser), chmodCalls...),
		on(denied, chownCalls...),
		on(judgeUtimensat(), unix.SYS_UTIMENSAT),
	}
}

func allowedIf(safe bool) verdict {
	if safe {
		return allowed
	}
	return denied
}

// What zero means as an argument.
const (
	callerPID   = 0
	callerGroup = 0
	nullPointer = 0
)

// judgeKill allows signals if another defence keeps them within the jail. It denies those to the
// caller's group, since timeout(1) sends one there in the belief that it has made a new group.
func (k filterKind) judgeKill() verdict {
	pid := arg(0)
	return pid.is(callerGroup, denied, allowedIf(k.scopedSignals || k.ownUser))
}

// judgeSetpgid pretends that setpgid(0, 0) made a new group, since ninja wants one for each job.
func judgeSetpgid() verdict {
	pid := arg(0)
	group := arg(1)
	forCaller := group.is(callerPID, ignored, denied)
	return pid.is(callerPID, forCaller, denied)
}

// judgeSetpriority lets a process change its own priority, and no other's.
func judgeSetpriority() verdict {
	which := arg(0)
	who := arg(1)
	forProcess := who.is(callerPID, allowed, denied)
	return which.is(unix.PRIO_PROCESS, forProcess, denied)
}

// judgeSocketpair allows only Unix sockets that stay connected: streams, and the sequenced packets
// with which Rust starts a program. A datagram socket could still send to any path.
func judgeSocketpair() verdict {
	const streamBits uint32 = unix.SOCK_STREAM | unix.SOCK_SEQPACKET | unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK
	domain := arg(0)
	socketType := arg(1)
	forUnix := socketType.hasAny(^streamBits, denied, allowed)
	return domain.is(unix.AF_UNIX, forUnix, denied)
}

// judgeMmap denies the memory that RLIMIT_DATA does not count: stack-like mappings, huge pages,
// and shared memory with no file behind it.
func judgeMmap() verdict {
	flags := arg(3)
	forShared := flags.hasAny(unix.MAP_ANONYMOUS, denied, allowed)
	forOrdinary := flags.hasAny(unix.MAP_SHARED, forShared, allowed)
	return flags.hasAny(unix.MAP_GROWSDOWN|unix.MAP_HUGETLB, denied, forOrdinary)
}

// judgeUtimensat is for when there is no supervisor. It pretends that touch(1) has set the
// times of a file that it has opened, and denies all else.
func judgeUtimensat() verdict {
	path := arg(1)
	times := arg(2)
	forDescriptor := times.is(nullPointer, ignored, denied)
	return path.is(nullPointer, forDescriptor, denied)
}
