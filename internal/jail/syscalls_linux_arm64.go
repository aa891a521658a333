package jail

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

var (
	olderCalls         []uint32
	olderIsolatedCalls []uint32
	chmodCalls         = []uint32{unix.SYS_FCHMOD, unix.SYS_FCHMODAT}
	chownCalls         = []uint32{unix.SYS_FCHOWN, unix.SYS_FCHOWNAT}
)

func asNewerCall(number uint32, args [6]uint64) (uint32, [6]uint64) { return number, args }
