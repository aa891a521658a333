//go:build !unix

package sink

import (
	"os"
	"os/exec"
)

const openFlags = os.O_RDONLY

func isolate(*exec.Cmd) {}

// killGroup can kill only the program itself.
func killGroup(p *os.Process) { _ = p.Kill() }
