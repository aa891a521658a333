//go:build unix

package proc

import (
	"os"
	"syscall"
)

// newSession gives a program a session of its own, and so a process group to kill and no
// terminal to prompt on.
func newSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
