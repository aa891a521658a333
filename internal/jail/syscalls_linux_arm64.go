package jail

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

var (
	olderCalls []uint32
	chmodCalls = []uint32{unix.SYS_FCHMOD, unix.SYS_FCHMODAT}
)
