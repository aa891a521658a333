package settings

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// Paths say where the gateway keeps what is its own. All are absolute.
type Paths struct {
	File  string
	Lock  string
	State string // the directory of the approval sockets and, by default, of the audit log

	// Private has these, the audit log, the files for TLS, SQLite's files and this program. No tool may reach them.
	Private []string
}

// DefaultPaths returns those of a file that does not choose any.
func DefaultPaths(file string) Paths {
	stem := file
	if extension := strings.ToLower(filepath.Ext(file)); extension == ".yaml" || extension == ".yml" {
		stem = file[:len(file)-len(extension)]
	}
	return Paths{File: file, Lock: stem + ".lock", State: stem + ".state"}
}

// stateLine matches the key state of the top mapping, with its value.
var stateLine = regexp.MustCompile(`(?m)^\x{FEFF}?["']?state["']?[ \t]*:.*`)

// ParsePaths reads only the paths of a file, so that a mistake elsewhere in it stops no approval.
// Of a file that is not YAML, it reads only the line that names the state.
func ParsePaths(path string, content []byte) (Paths, error) {
	r := newReader(path)
	root := r.Parse(content)
	if r.Err != nil {
		r = newReader(path)
		root = r.Parse(append(slices.Clip(stateLine.Find(content)), "\nversion: 1\n"...))
	}
	paths := r.paths(root)
	return paths, r.Err
}

func (r *reader) paths(root *data.Value) Paths {
	paths := DefaultPaths(r.path)
	if state := root.Get("state"); state != nil {
		paths.State = r.hostPath(state)
	}
	r.state = paths.State
	r.privatePaths = append(r.privatePaths, paths.File, paths.Lock, paths.State)
	if program, err := os.Executable(); err == nil {
		r.privatePaths = append(r.privatePaths, program)
	}
	return paths
}

// hostPath reads a path, which is relative to the file's directory, or with ~/ to the user's home.
func (r *reader) hostPath(v *data.Value) string {
	if v == nil {
		return ""
	}
	r.text(v) // for its checks
	path := r.withHome(v, r.expanded(v))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(r.path), path)
}

func (r *reader) withHome(at *data.Value, path string) string {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		r.Fail(at, "~ has no meaning here: %v", err)
	}
	return home + path[len("~"):]
}

// privatePath is hostPath for a file that no tool may reach.
func (r *reader) privatePath(v *data.Value) string {
	path := r.hostPath(v)
	if path != "" {
		r.privatePaths = append(r.privatePaths, path)
	}
	return path
}

// directory is hostPath for a directory that must exist.
func (r *reader) directory(v *data.Value) string {
	path := r.hostPath(v)
	if v == nil || r.unset != nil {
		return path
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		r.Fail(v, "there is no directory %s", path)
	}
	return path
}
