package jail

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A Spec is what a jail allows.
type Spec struct {
	Readable  []string      // files and directories, beside the system's
	CPU       time.Duration // for each process
	Memory    int64         // in bytes
	Scratch   int64         // in bytes
	Processes int           // with threads
}

// WithReadable returns a copy of s that also lets a program read paths.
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

// maxSymlinks is how many Linux follows in one path.
const maxSymlinks = 40

var (
	// systemBins are readable in every jail, and so are their libraries.
	systemBins = []string{"/bin", "/usr/bin", "/usr/local/bin"}

	// installedParts are what a program needs of the prefix that it is installed under.
	installedParts = []string{"bin", "lib", "lib64", "libexec", "pyvenv.cfg", "share/zoneinfo"}
)

// Installation returns the paths of a program and its libraries. If the program is a symlink,
// as in a Python virtual environment, it also returns those of each target on the way.
func Installation(program string) []string {
	var paths []string
	for range maxSymlinks {
		paths = append(paths, program)
		paths = append(paths, installedWith(program)...)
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

// installedWith returns the parts of the prefix of a program in a bin directory. It never
// returns the prefix itself, which may be someone's home.
func installedWith(program string) []string {
	bin := filepath.Dir(program)
	if filepath.Base(bin) != "bin" || slices.Contains(systemBins, bin) {
		return nil
	}
	prefix := filepath.Dir(bin)
	var paths []string
	for _, part := range installedParts {
		paths = append(paths, filepath.Join(prefix, part))
	}
	return paths
}
