//go:build !unix

package proc

import (
	"os"
	"syscall"
)

// newSession asks for nothing, as there are no sessions here.
func newSession() *syscall.SysProcAttr { return nil }

// killGroup can kill only the program itself.
func killGroup(leader *os.Process) { _ = leader.Kill() }
