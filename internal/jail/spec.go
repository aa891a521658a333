// Package jail starts processes confined by Landlock, seccomp and resource limits.
// It needs no namespace and no helper program. Package sandbox documents what that
// gives, and docs/jail.md how.
package jail

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A Spec is what a jail allows.
type Spec struct {
	Readable        []string // beside the system's folders
	CPU             time.Duration
	Memory, Scratch int64 // in bytes
	Processes       int   // with threads
}

// WithReadable returns s with more to read.
func (s Spec) WithReadable(paths ...string) Spec {
	s.Readable = slices.Concat(s.Readable, paths)
	return s
}

// A Command is a program to start.
type Command struct {
	Path      string // absolute
	Args, Env []string
	Dir       string
	Stdio     [3]*os.File
}

// Installation returns where a program and its libraries are: for each link on the way
// to it, the folders beside its bin, but never the whole of what holds them, which
// may be someone's home.
func Installation(program string) (paths []string) {
	for range 40 {
		paths = append(paths, program)
		if bin := filepath.Dir(program); filepath.Base(bin) == "bin" && !slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin"}, bin) {
			for _, name := range []string{"bin", "lib", "lib64", "libexec", "pyvenv.cfg", "share/zoneinfo"} {
				paths = append(paths, filepath.Join(bin, "..", name))
			}
		}
		target, err := os.Readlink(program)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			from, _ := filepath.EvalSymlinks(filepath.Dir(program))
			target = filepath.Join(from, target)
		}
		program = target
	}
	return paths
}
