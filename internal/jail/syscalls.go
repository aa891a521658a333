//go:build linux && (amd64 || arm64)

package jail

import (
	"crypto/rand"
	"encoding/binary"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// plainCalls act on the caller, on its descriptors, or on paths that Landlock judges.
var plainCalls = []uint32{
	// Files.
	unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_PWRITE64, unix.SYS_PREADV, unix.SYS_PWRITEV,
	unix.SYS_PREADV2, unix.SYS_PWRITEV2, unix.SYS_LSEEK, unix.SYS_SENDFILE, unix.SYS_COPY_FILE_RANGE, unix.SYS_FADVISE64, unix.SYS_FSYNC,
	unix.SYS_FDATASYNC, unix.SYS_FLOCK, unix.SYS_OPENAT, unix.SYS_CLOSE, unix.SYS_CLOSE_RANGE, unix.SYS_DUP, unix.SYS_DUP3, unix.SYS_PIPE2,
	unix.SYS_GETDENTS64, unix.SYS_FSTAT, unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_STATFS, unix.SYS_FSTATFS, unix.SYS_FACCESSAT,
	unix.SYS_FACCESSAT2, unix.SYS_READLINKAT, unix.SYS_GETCWD, unix.SYS_CHDIR, unix.SYS_FCHDIR, unix.SYS_UMASK, unix.SYS_MKDIRAT,
	unix.SYS_MKNODAT, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_LINKAT, unix.SYS_SYMLINKAT, unix.SYS_TRUNCATE,
	unix.SYS_FTRUNCATE,
	// Memory.
	unix.SYS_BRK, unix.SYS_MUNMAP, unix.SYS_MREMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE, unix.SYS_MSYNC, unix.SYS_MEMBARRIER,
	// Waiting, and time.
	unix.SYS_FUTEX, unix.SYS_PPOLL, unix.SYS_PSELECT6, unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2,
	unix.SYS_EVENTFD2, unix.SYS_SIGNALFD4, unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_SCHED_YIELD, unix.SYS_CLOCK_GETTIME,
	unix.SYS_CLOCK_GETRES, unix.SYS_GETTIMEOFDAY, unix.SYS_TIMES, unix.SYS_GETITIMER, unix.SYS_SETITIMER, unix.SYS_TIMER_CREATE,
	unix.SYS_TIMER_SETTIME, unix.SYS_TIMER_GETTIME, unix.SYS_TIMER_DELETE, unix.SYS_TIMERFD_CREATE, unix.SYS_TIMERFD_SETTIME,
	unix.SYS_TIMERFD_GETTIME,
	// The process itself.
	unix.SYS_EXECVE, unix.SYS_EXIT, unix.SYS_EXIT_GROUP, unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_SET_TID_ADDRESS, unix.SYS_SET_ROBUST_LIST,
	unix.SYS_RSEQ, unix.SYS_RESTART_SYSCALL, unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_RT_SIGSUSPEND,
	unix.SYS_RT_SIGPENDING, unix.SYS_RT_SIGTIMEDWAIT, unix.SYS_SIGALTSTACK, unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETTID,
	unix.SYS_GETPGID, unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID, unix.SYS_GETRESUID, unix.SYS_GETRESGID,
	unix.SYS_GETGROUPS, unix.SYS_GETRUSAGE, unix.SYS_GETRLIMIT, unix.SYS_SETRLIMIT, unix.SYS_GETPRIORITY, unix.SYS_SCHED_GETAFFINITY,
	unix.SYS_SCHED_GETPARAM, unix.SYS_SCHED_GETSCHEDULER, unix.SYS_GETCPU, unix.SYS_GETRANDOM, unix.SYS_LANDLOCK_RESTRICT_SELF, unix.SYS_UNAME, unix.SYS_SYSINFO,
	// Its own pairs of sockets, which are the only ones that it can make.
	unix.SYS_SENDTO, unix.SYS_RECVFROM, unix.SYS_SENDMSG, unix.SYS_RECVMSG, unix.SYS_SHUTDOWN, unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME,
	unix.SYS_GETSOCKOPT,
}

// key lets the thread that starts a child make two calls that the child, under the
// same filter, cannot. It goes in the upper half of a 32-bit argument, which seccomp
// sees and the kernel ignores. A wrong guess kills the process that made it.
var key = sync.OnceValue(func() uint32 {
	var b [4]byte
	_, _ = rand.Read(b[:])
	return binary.NativeEndian.Uint32(b[:])>>1 | 1
})

func withKey(arg int) int { return int(key())<<32 | arg }

func keyed(arg word, otherwise verdict) verdict {
	return high(arg).is(key(), allowed, high(arg).oneOf([]uint32{0, 1<<32 - 1}, otherwise, fatal))
}

const namespaces = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC | unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET

// A filterKind is what a filter can leave to others.
type filterKind struct {
	scopedSignals bool // Landlock keeps signals within the jail
	ownUser       bool // the user owns nothing outside the scratch folder
}

var filters sync.Map // filterKind → verdict

func (k filterKind) filter() verdict {
	f, ok := filters.Load(k)
	if !ok {
		f, _ = filters.LoadOrStore(k, compile(slices.Concat(plainCalls, olderCalls), k.rules()))
	}
	return f.(verdict)
}

func (k filterKind) rules() []rule {
	onlyIf := map[bool]verdict{true: allowed, false: denied}
	return []rule{
		on(denied, unix.SYS_SOCKET, unix.SYS_SETSID, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT),
		on(fails(unix.ENOTSUP), unix.SYS_FALLOCATE, unix.SYS_GETXATTR, unix.SYS_LGETXATTR,
			unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR, unix.SYS_FLISTXATTR, unix.SYS_SETXATTR, unix.SYS_FSETXATTR),
		// timeout(1) signals its own group, which it takes for one that it has made.
		on(low(0).is(0, denied, onlyIf[k.scopedSignals]), unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL),
		on(onlyIf[k.ownUser], chmodCalls...),

		// No process can leave the group that is killed at the end.
		on(keyed(1, denied), unix.SYS_SETPGID),
		on(keyed(0, low(0).is(0, allowed, denied)), unix.SYS_PRLIMIT64),
		on(low(0).hasAny(namespaces, denied, allowed), unix.SYS_CLONE),
		// Starting needs these. Neither gives the caller a hold on another process.
		on(low(0).oneOf([]uint32{unix.PTRACE_TRACEME, unix.PTRACE_DETACH}, allowed, denied), unix.SYS_PTRACE),
		on(low(0).oneOf([]uint32{unix.PR_SET_NAME, unix.PR_GET_NAME}, allowed, fails(unix.EINVAL)), unix.SYS_PRCTL),

		// A pair of datagram sockets could still send to any path.
		on(low(0).is(unix.AF_UNIX, low(1).hasAny(^uint32(unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK), denied, allowed), denied), unix.SYS_SOCKETPAIR),
		on(low(2).oneOf([]uint32{unix.SO_SNDBUF, unix.SO_RCVBUF}, fails(0), denied), unix.SYS_SETSOCKOPT),

		// Landlock does not cover times. touch's call on a file that it has opened
		// succeeds, and does nothing.
		on(low(1).is(0, low(2).is(0, fails(0), denied), denied), unix.SYS_UTIMENSAT),

		// Others would change a file's flags, or have the kernel signal a process.
		on(low(1).oneOf([]uint32{unix.TIOCINQ, fionbio, fioclex, fionclex}, allowed, fails(unix.ENOTTY)), unix.SYS_IOCTL),
		on(low(1).oneOf([]uint32{
			unix.F_DUPFD, unix.F_DUPFD_CLOEXEC, unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_SETFL, unix.F_GETLK, unix.F_SETLK, unix.F_SETLKW,
		}, allowed, fails(unix.EINVAL)), unix.SYS_FCNTL),

		// Shared and stack-like memory escapes RLIMIT_DATA.
		on(low(3).hasAny(unix.MAP_GROWSDOWN|unix.MAP_HUGETLB, denied,
			low(3).hasAny(unix.MAP_SHARED, low(3).hasAny(unix.MAP_ANONYMOUS, denied, allowed), allowed)), unix.SYS_MMAP),
	}
}

// Package unix lacks these.
const fionbio, fionclex, fioclex = 0x5421, 0x5450, 0x5451
