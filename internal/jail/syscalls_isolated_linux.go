//go:build amd64 || arm64

package jail

import (
	"slices"

	"golang.org/x/sys/unix"
)

// isolatedCalls are plain too for a program in namespaces, where they reach nothing of the host's.
var isolatedCalls = []uint32{
	// The network is the room's own loopback.
	unix.SYS_SOCKETPAIR, unix.SYS_BIND, unix.SYS_LISTEN, unix.SYS_ACCEPT, unix.SYS_ACCEPT4, unix.SYS_CONNECT,
	unix.SYS_SETSOCKOPT, unix.SYS_SENDMMSG, unix.SYS_RECVMMSG,

	// The only processes are those of the call, and all end with it.
	unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO,
	unix.SYS_SETSID, unix.SYS_SETPGID, unix.SYS_PIDFD_OPEN, unix.SYS_PIDFD_SEND_SIGNAL, unix.SYS_PRLIMIT64,
	unix.SYS_SETPRIORITY, unix.SYS_SCHED_SETAFFINITY, unix.SYS_PRCTL, unix.SYS_CAPGET,

	// Shared memory belongs to the call, and the watch counts what is mapped.
	unix.SYS_MMAP, unix.SYS_MINCORE, unix.SYS_MLOCK, unix.SYS_MUNLOCK, unix.SYS_MEMFD_CREATE,
	unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMDT, unix.SYS_SHMCTL,
	unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,

	// Every mount is read-only, but those that the workspace may change.
	unix.SYS_UTIMENSAT, unix.SYS_FCHMODAT2, unix.SYS_OPENAT2, unix.SYS_SPLICE, unix.SYS_TEE, unix.SYS_SYNC_FILE_RANGE,
	unix.SYS_INOTIFY_INIT1, unix.SYS_INOTIFY_ADD_WATCH, unix.SYS_INOTIFY_RM_WATCH,
}

var (
	// isolatedIoctls are for the room's own terminals and its loopback. TIOCSTI is not among them.
	isolatedIoctls = []uint32{
		unix.TCGETS, unix.TCSETS, unix.TCSETSW, unix.TCSETSF, unix.TCGETS2, unix.TCSETS2, unix.TCSETSW2, unix.TCSETSF2,
		unix.TCFLSH, unix.TCSBRK, unix.TIOCGWINSZ, unix.TIOCSWINSZ, unix.TIOCGPGRP, unix.TIOCSPGRP, unix.TIOCSCTTY,
		unix.TIOCNOTTY, unix.TIOCGPTN, unix.TIOCSPTLCK, unix.TIOCGPTPEER, unix.TIOCOUTQ, fioasync,
		unix.SIOCGIFCONF, unix.SIOCGIFFLAGS, unix.SIOCGIFADDR, unix.SIOCGIFNETMASK, unix.SIOCGIFINDEX, unix.SIOCGIFNAME,
		unix.SIOCGIFMTU, unix.SIOCGIFHWADDR,
	}
	isolatedFcntls = []uint32{unix.F_SETPIPE_SZ, unix.F_ADD_SEALS, unix.F_GET_SEALS, unix.F_SETOWN, unix.F_GETOWN}
)

// isolatedFilter returns the seccomp program for a room with namespaces. As in the jail, there is
// no new namespace, mount, trace, keyring, BPF or io_uring.
func isolatedFilter() verdict {
	plain := slices.Concat(plainCalls, olderCalls, isolatedCalls, olderIsolatedCalls, chmodCalls, chownCalls)
	rules := append(commonRules(),
		on(judgeSocket(), unix.SYS_SOCKET),
		on(ignored, unix.SYS_SYNC, unix.SYS_SYNCFS), // they would flush the host's disks
		on(arg(1).oneOf(slices.Concat(harmlessIoctls, isolatedIoctls), allowed, fails(unix.ENOTTY)), unix.SYS_IOCTL),
		on(arg(1).oneOf(slices.Concat(harmlessFcntls, isolatedFcntls), allowed, fails(unix.EINVAL)), unix.SYS_FCNTL),
	)
	return compile(plain, rules)
}

// judgeSocket allows the families that a network namespace confines. Others, such as AF_VSOCK, reach past it.
func judgeSocket() verdict {
	unsupported := fails(unix.EAFNOSUPPORT)
	family := arg(0)
	protocol := arg(2)
	forNetlink := protocol.oneOf([]uint32{unix.NETLINK_ROUTE, unix.NETLINK_SOCK_DIAG}, allowed, unsupported)
	forOthers := family.is(unix.AF_NETLINK, forNetlink, unsupported)
	return family.oneOf([]uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6}, allowed, forOthers)
}
