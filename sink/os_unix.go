//go:build unix

package sink

import (
	"os"
	"os/exec"
	"syscall"
)

// openFlags keep a FIFO or a terminal that replaced a file from doing any harm.
const openFlags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY

// isolate gives cmd a session of its own, and so a process group to kill and no
// terminal to prompt on.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
