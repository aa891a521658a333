// Package view works out which parts of the host's file system a workspace's programs see.
// Bubblewrap and Landlock both enforce what it returns. Start reading at [New].
package view

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A View is a set of files and directories that are shown, less some within them that are
// hidden. For any path, the deepest entry at or above it decides; with none, it is not shown.
// The entries hold no symlinks.
type View struct {
	isShown  map[string]bool
	symlinks map[string]string
}

// New returns the view that shows the paths in shown, as far as they exist.
//
// It hides each path in hidden, except for what shown names below it. It hides the directory
// sealed with no exception.
func New(shown, hidden []string, sealed string) View {
	v := View{isShown: map[string]bool{}, symlinks: map[string]string{}}
	for _, path := range shown {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil && !IsWithin(sealed, resolved) {
			v.isShown[resolved] = true
			v.addSymlinksOn(path)
		}
	}
	for _, path := range slices.Concat(hidden, []string{sealed}) {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			v.isShown[resolved] = false
		}
	}

	for _, path := range v.Entries() {
		changesNothing := v.isShown[path] == v.Shows(filepath.Dir(path))
		if changesNothing {
			delete(v.isShown, path)
		}
	}
	maps.DeleteFunc(v.symlinks, func(path, _ string) bool { return v.Shows(path) || IsWithin(sealed, path) })
	return v
}

// addSymlinksOn records the symlinks by which path, which must resolve, leads to its file.
func (v View) addSymlinksOn(path string) {
	for ; path != "/"; path = filepath.Dir(path) {
		target, err := os.Readlink(path)
		if err != nil {
			continue
		}
		parent, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			continue
		}
		location := filepath.Join(parent, filepath.Base(path))
		if _, isKnown := v.symlinks[location]; isKnown {
			continue
		}
		v.symlinks[location] = target
		if !filepath.IsAbs(target) {
			target = filepath.Join(parent, target)
		}
		v.addSymlinksOn(filepath.Clean(target))
	}
}

// IsWithin reports whether path is dir or is below it. Neither may hold a symlink or "..".
func IsWithin(dir, path string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// Shows reports whether a path that holds no symlink is in the view. The root never is.
func (v View) Shows(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if isShown, isEntry := v.isShown[path]; isEntry {
			return isShown
		}
	}
	return false
}

// Entries returns the paths at which the view starts or stops showing, parents first.
func (v View) Entries() []string { return slices.Sorted(maps.Keys(v.isShown)) }

// Symlinks returns, by path, the targets of the symlinks that lead into the view from outside it,
// such as /bin.
func (v View) Symlinks() map[string]string { return maps.Clone(v.symlinks) }

// WholeTrees returns the view as paths that are shown with all that is below them, since Landlock
// cannot make an exception. A directory with something hidden below it gives way to its entries,
// and so cannot itself be listed.
func (v View) WholeTrees() []string {
	var trees []string
	for _, path := range v.Entries() {
		if v.isShown[path] {
			trees = append(trees, v.treesAt(path)...)
		}
	}
	return trees
}

func (v View) treesAt(path string) []string {
	if !v.hidesBelow(path) {
		return []string{path}
	}
	var trees []string
	entries, _ := os.ReadDir(path) // what cannot be listed is not shown
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		if entry.Type() != fs.ModeSymlink && v.Shows(child) {
			trees = append(trees, v.treesAt(child)...)
		}
	}
	return trees
}

func (v View) hidesBelow(dir string) bool {
	for path, isShown := range v.isShown {
		if !isShown && IsWithin(dir, path) {
			return true
		}
	}
	return false
}
