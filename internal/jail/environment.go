//go:build linux && (amd64 || arm64)

package jail

import (
	"os/exec"
	"slices"
)

// commonVariables are those of every program, in a jail or in a workspace.
var commonVariables = []string{
	"USER=sandbox", // since the host's /etc/passwd cannot be read

	// Git fails on a file in /etc that it cannot read.
	"GIT_CONFIG_NOSYSTEM=1",
	"GIT_ATTR_NOSYSTEM=1",
}

// environment returns the variables of the cell's programs, with those given in their place
// or beside them.
func (c *Cell) environment(given []string) []string {
	merged := exec.Cmd{Env: slices.Concat(c.defaultVariables(), given)}
	return merged.Environ() // which keeps the last value of each name
}

func (c *Cell) defaultVariables() []string {
	if c.room != nil {
		return c.room.env
	}
	return slices.Concat(commonVariables, []string{
		"HOME=" + c.Scratch,
		"TMPDIR=" + c.Scratch,
		"OMP_NUM_THREADS=1", // or numeric libraries start a thread for each core

		// Git fails on a repository of another user, whose settings could run a program. Here that
		// program would be confined too. This is how git hands on its -c, and leaves
		// GIT_CONFIG_COUNT to the caller.
		"GIT_CONFIG_PARAMETERS='safe.directory=*'",
	})
}
