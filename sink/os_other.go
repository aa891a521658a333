//go:build !unix

package sink

import (
	"os"
	"os/exec"
)

const openFlags = os.O_RDONLY

// isolate leaves cmd with its default, which kills the program alone.
func isolate(*exec.Cmd) {}
