//go:build unix

package gateway

import (
	"os/exec"
	"syscall"
)

// baseVariables are passed to every upstream. Without PATH, a script cannot find its interpreter.
var baseVariables = []string{"PATH"}

// isolate gives a program a session of its own, away from the terminal at which a person answers.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// killDescendants ends what is left of the program's process group.
func killDescendants(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
