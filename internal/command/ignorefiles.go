package command

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sinksafe/sinksafe/internal/command/ignore"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// This file reads ignore files for rg. They are the only files that a line has read without the
// root's leave, since a search must skip node_modules even if the root accepts only *.js, or is
// part of a larger repository. Their names are fixed, and their text is never shown.

const (
	maxIgnoreFileBytes = 256 << 10
	ignoreBytesPerUnit = 32 // of work, to read and compile
)

// An ignoreFile is one of those that rg looks for in each directory.
type ignoreFile struct {
	name   string
	isGits bool // it applies only inside a repository, and not in one that is nested in that
}

// The first of these with a line that matches decides, whichever directory it is in.
var (
	dotIgnoreFiles = []ignoreFile{{name: ".rgignore"}, {name: ".ignore"}}
	gitIgnoreFiles = []ignoreFile{{name: ".gitignore", isGits: true}, {name: ".git/info/exclude", isGits: true}}
)

// An ignoreScope holds the rules that apply in one directory.
type ignoreScope struct {
	directory    string // absolute, with forward slashes
	inRepository bool
	layers       [][]ignoreLayer // for each ignoreFile, from the outermost directory inwards
	cost         int             // of matching a name against them all
}

// An ignoreLayer is the rules of one file.
type ignoreLayer struct {
	prefix string // its directory, with a final slash
	rules  ignore.Rules
}

// An ignoreReader reads some of the ignore files.
type ignoreReader struct {
	disk  *scanner
	files []ignoreFile
}

// scopeOf returns the scope of a directory, with the rules of all those above it.
func (r ignoreReader) scopeOf(directory string) (ignoreScope, error) {
	outer := ignoreScope{layers: make([][]ignoreLayer, len(r.files))}
	parent := path.Dir(directory)
	if parent != directory {
		var err error
		outer, err = r.scopeOf(parent)
		if err != nil {
			return ignoreScope{}, err
		}
	}
	return r.enter(outer, directory)
}

// enter returns the scope of a directory directly below another.
func (r ignoreReader) enter(outer ignoreScope, directory string) (ignoreScope, error) {
	prefix := strings.TrimSuffix(directory, "/") + "/"
	_, err := os.Lstat(prefix + ".git")
	startsRepository := err == nil
	scope := ignoreScope{directory: directory, inRepository: outer.inRepository || startsRepository, cost: outer.cost}

	for i, file := range r.files {
		layers := outer.layers[i]
		if file.isGits && startsRepository {
			layers = nil
		}
		if scope.inRepository || !file.isGits {
			rules, err := r.read(prefix + file.name)
			if err != nil {
				return ignoreScope{}, err
			}
			if len(rules) > 0 {
				layers = append(slices.Clone(layers), ignoreLayer{prefix: prefix, rules: rules})
				scope.cost += rules.Cost()
			}
		}
		scope.layers = append(scope.layers, layers)
	}
	return scope, nil
}

// read returns the rules of a regular file, or none. It follows only a symlink that the root accepts.
func (r ignoreReader) read(hostPath string) (ignore.Rules, error) {
	found, err := os.Lstat(hostPath)
	if err == nil && found.Mode().Type() == os.ModeSymlink {
		target, refusal := r.disk.root.Check(hostPath)
		if refusal == nil {
			hostPath = target.HostPath()
			found, err = os.Lstat(hostPath)
		}
	}
	if err != nil || !found.Mode().IsRegular() {
		return nil, nil //nolint:nilerr // like rg, it does without a file that it cannot read
	}
	if found.Size() > maxIgnoreFileBytes {
		return nil, refuse.TooLarge("an ignore file, which rg --no-ignore would not read,", maxIgnoreFileBytes)
	}
	content := readIfSame(hostPath, found)
	err = r.disk.spend(len(content) / ignoreBytesPerUnit)
	if err != nil {
		return nil, err
	}
	return ignore.Parse(content), nil
}

// readIfSame returns what a file holds, or nothing if another, such as a FIFO, has taken its place.
func readIfSame(hostPath string, found os.FileInfo) string {
	file, err := os.OpenFile(filepath.FromSlash(hostPath), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	opened, err := file.Stat()
	if err != nil || !os.SameFile(found, opened) {
		return ""
	}
	content, _ := io.ReadAll(io.LimitReader(file, maxIgnoreFileBytes))
	return string(content)
}

// match judges an entry of the scope's directory.
func (s ignoreScope) match(name string, isDir bool) ignore.Verdict {
	hostPath := path.Join(s.directory, name)
	for _, layers := range s.layers {
		for _, layer := range slices.Backward(layers) {
			verdict := layer.rules.Match(strings.TrimPrefix(hostPath, layer.prefix), isDir)
			if verdict != ignore.Unmatched {
				return verdict
			}
		}
	}
	return ignore.Unmatched
}
