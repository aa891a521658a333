//go:build linux && (amd64 || arm64)

package jail

import "os/exec"

// environment returns the variables of every jailed program, with those given in their place
// or beside them.
func (c *Cell) environment(given []string) []string {
	defaults := []string{
		"HOME=" + c.Scratch,
		"TMPDIR=" + c.Scratch,
		"USER=sandbox",      // since /etc/passwd cannot be read
		"OMP_NUM_THREADS=1", // or numeric libraries start a thread for each core

		// Git fails on a file in /etc that it cannot read, and on a repository of another user,
		// whose settings could run a program. Here that program would be confined too.
		// The last is how git hands on its -c, and leaves GIT_CONFIG_COUNT to the caller.
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_CONFIG_PARAMETERS='safe.directory=*'",
	}
	merged := exec.Cmd{Env: append(defaults, given...)}
	return merged.Environ() // which keeps the last value of each name
}
