package fsroot

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const separator = string(filepath.Separator)

// A Root is a directory, with the rules for the names inside it. The rules never change, and
// a Root is safe for concurrent use. A nil Root refuses every name.
type Root struct {
	path string // absolute, with symlinks resolved

	// spellings holds the parts of each absolute name by which a model may know the root:
	// first path, and then the name that the application gave.
	spellings [][]string

	rules     rules
	hardLinks *hardLinkIndex
}

// NewRoot returns the Root at a directory, which must exist and may be a symlink.
func NewRoot(directory string, globs Globs) (*Root, error) {
	info, err := os.Stat(directory) // first, since Abs takes "" for the working directory
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, errors.New("it is not a directory")
	}
	given, err := filepath.Abs(directory)
	if err != nil {
		return nil, err
	}
	resolved, err := realPath(directory)
	if err != nil {
		return nil, err
	}

	spellings := [][]string{Split(resolved)}
	atGiven, err := os.Stat(given)
	if err == nil && os.SameFile(info, atGiven) { // Abs cleans symlink/.. into another place
		spellings = append(spellings, Split(given))
	}

	root := &Root{path: resolved, spellings: spellings}
	root.rules, err = newRules(globs, spellings)
	if err != nil {
		return nil, err
	}
	root.hardLinks = &hardLinkIndex{root: resolved, isGuarded: root.rules.guardsFile, limit: maxSearched}
	return root, nil
}

// realPath returns the absolute path at which the system finds name. It does not start with
// filepath.Abs, which would apply .. to the text of $PWD, where there may be a symlink.
func realPath(name string) (string, error) {
	if !IsAbs(name) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = working + separator + name
	}
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(resolved)
}

// HostPath returns the root's absolute path, with symlinks resolved.
func (r *Root) HostPath() string {
	if r == nil {
		return ""
	}
	return r.path
}

// Top returns the Path of the root itself.
func (r *Root) Top() Path {
	return Path{root: r, name: ".", entry: ".", target: ".", isDir: true}
}

// Has reports whether anything, even a symlink, has a name relative to the root. It applies no
// rule, so the name must be a constant or one that was checked.
func (r *Root) Has(name string) bool {
	_, err := os.Lstat(filepath.Join(r.path, name))
	return err == nil
}

// onHost returns the absolute path of a resolved name. Both halves are clean already, which
// spares every step of a check the cost of filepath.Join.
func (r *Root) onHost(name string) string {
	return strings.TrimSuffix(r.path, separator) + separator + filepath.FromSlash(name)
}

// cutRoot takes the parts of an absolute name, and returns those that follow a spelling of the root.
func cutRoot(parts []string, spellings [][]string) (rest []string, isInside bool) {
	for _, root := range spellings {
		if len(parts) >= len(root) && slices.Equal(parts[:len(root)], root) {
			return parts[len(root):], true
		}
	}
	return nil, false
}

// AllowedGlobs returns those of which a file must match one, as they were written, if there are any.
func (r *Root) AllowedGlobs() []string { return r.rules.globs.Allow }
