// Package toolchain finds what the programs on a PATH need in order to run, wherever they are
// installed. It goes by the layout of directories, and runs no program.
//
// Start reading at [Find]. layouts.go has what is known of each kind of installation.
package toolchain

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/fsroot/wellknown"
)

// Needs are what some programs need of the host.
type Needs struct {
	Paths   []string // to read; some may not exist
	Secrets []string // credentials and sockets that lie directly in one of Paths
	Env     []string // as NAME=value
}

// A finder gathers the needs of one PATH.
type finder struct {
	Needs
	home    string
	visited map[string]bool // directories of programs
}

// Find returns the needs of the programs in dirs, which must be absolute, and of the further
// programs that are named. Home is that of this process's user, or "".
func Find(home string, dirs []string, programs ...string) Needs {
	f := &finder{home: resolve(home), visited: map[string]bool{}}
	for _, dir := range dirs {
		f.addDirectory(dir)
	}
	for _, program := range programs {
		f.addProgram(program)
	}
	for _, path := range f.Paths {
		f.addSecretsIn(path)
	}
	return f.Needs
}

// addDirectory adds a directory of programs, their installation, and those that they are symlinks to.
func (f *finder) addDirectory(dir string) {
	resolved := resolve(dir)
	if resolved == "" || f.holdsHome(resolved) {
		return
	}
	f.Paths = append(f.Paths, dir)
	if f.visited[resolved] {
		return
	}
	f.visited[resolved] = true
	f.addInstallation(resolved)

	entries, _ := os.ReadDir(resolved)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			f.addProgram(filepath.Join(resolved, entry.Name()))
		}
	}
}

// addProgram adds the file that a path leads to, with its installation, if it is a program.
func (f *finder) addProgram(path string) {
	const anyExecuteBit = 0o111
	target := resolve(path)
	info, err := os.Stat(target)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&anyExecuteBit == 0 {
		return
	}
	dir := filepath.Dir(target)
	if f.visited[dir] && isSystemPrefix(filepath.Dir(dir)) {
		return // as most do; this only saves time
	}
	f.Paths = append(f.Paths, path)
	if project, _, isPackage := strings.Cut(target, "/node_modules/"); isPackage {
		f.add(project, "node_modules")
		return
	}
	if isBin(dir) {
		f.addDirectory(dir)
	}
}

// addSecretsIn finds the well-known credentials in a directory, such as an .env beside a script.
func (f *finder) addSecretsIn(dir string) {
	if isSystemPrefix(filepath.Dir(dir)) && filepath.Dir(dir) != "/usr/local" {
		return // the distribution's own, with thousands of names
	}
	parents := strings.Split(strings.TrimPrefix(dir, "/"), "/")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		isSecretFile := entry.Type().IsRegular() && wellknown.HoldsCredentialsIfFile(name)
		if isSecretFile || entry.Type() == fs.ModeSocket || wellknown.HoldsCredentials(parents, name) {
			f.Secrets = append(f.Secrets, filepath.Join(dir, name))
		}
	}
}

// add adds the parts of a directory, each of which may be a glob.
func (f *finder) add(dir string, parts ...string) {
	for _, part := range parts {
		matches, _ := fs.Glob(os.DirFS(dir), part)
		for _, match := range matches {
			f.Paths = append(f.Paths, filepath.Join(dir, match))
		}
	}
}

// set sets a variable, unless an installation that is earlier on the PATH has.
func (f *finder) set(name, value string) {
	isSet := slices.ContainsFunc(f.Env, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	if !isSet {
		f.Env = append(f.Env, name+"="+value)
	}
}

// inherit passes on those of this process's variables that are set.
func (f *finder) inherit(names ...string) {
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			f.set(name, value)
		}
	}
}

// holdsHome reports whether dir is the home or a directory above it.
func (f *finder) holdsHome(dir string) bool {
	return dir == "/" || strings.HasPrefix(f.home+"/", dir+"/")
}

// resolve returns an absolute path without its symlinks, or "" if there is no such file.
func resolve(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(resolved) {
		return ""
	}
	return resolved
}

func has(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
