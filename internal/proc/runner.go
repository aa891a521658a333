package proc

import (
	"os"
	"path/filepath"
)

// A Runner starts the programs of one call, all under one directory and with one environment.
type Runner interface {
	// Start starts the program args[0], which it looks up in this process's PATH. The
	// programs of a pipe are started at once, from several goroutines.
	//
	// The program must run in dir, which is relative to the Setting's Dir and may be empty:
	// the names among its arguments were checked from there.
	Start(args []string, dir string, stdio Stdio) (Process, error)

	// Close removes what the Runner made for the call. Its processes must have ended.
	Close() error
}

// A Process is a program that has started, with its process group.
type Process interface {
	// Wait waits for the program, kills what is left of its group, and returns the exit code
	// or [NoExitCode]. The goroutine that started the process must call it.
	Wait() (int, error)

	// Kill ends the whole group. Any goroutine may call it.
	Kill()
}

// NoExitCode stands for the exit code of a program that was killed, or that never started.
const NoExitCode = -1

// Stdio is the standard streams of a program.
type Stdio struct{ In, Out, Err *os.File }

// A Setting is where a Runner's programs run.
type Setting struct {
	Dir string   // if empty, a new directory that the Runner removes when it closes
	Env []string // as NAME=value; nothing is inherited from this process
}

// workDir returns the path of the directory that [Runner.Start] is given.
func (s Setting) workDir(dir string) string {
	if dir == "" {
		return s.Dir // as it is, since Join would take symlink/.. for another place
	}
	return filepath.Join(s.Dir, dir)
}
