package bubblewrap

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sinksafe/sinksafe/internal/jail/view"
)

// A Layout is all that the new file system holds, beside /proc and the harmless devices.
type Layout struct {
	View     view.View         // read-only, at the paths that the host has
	ReadOnly map[string]string // the host's path for each path inside
	Writable map[string]string // likewise
	Symlinks map[string]string // the target of each

	// UID and GID are what this process's user is called inside. Neither may be root's.
	UID, GID int
}

// arguments returns the options of bwrap(1) that make the layout.
func (l Layout) arguments() []string {
	args := []string{
		"--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-uts", "--unshare-ipc",
		"--uid", strconv.Itoa(l.UID), "--gid", strconv.Itoa(l.GID), "--hostname", "sandbox",
		"--cap-drop", "ALL", "--new-session", "--as-pid-1", "--chdir", "/",
		"--proc", "/proc", "--dev", "/dev",
	}
	mounts := l.mounts()
	sealing := []string{"--remount-ro", "/dev", "--remount-ro", "/"}
	for _, path := range slices.Sorted(maps.Keys(mounts)) { // parents come first
		args = append(args, mounts[path]...)
		args = append(args, path)
		if mounts[path][0] == "--tmpfs" {
			sealing = append(sealing, "--remount-ro", path)
		}
	}
	return append(args, sealing...)
}

// mounts returns, for each path inside, the option that makes it.
func (l Layout) mounts() map[string][]string {
	mounts := map[string][]string{}
	for _, path := range l.View.Entries() {
		mounts[path] = l.viewOption(path)
	}
	for path, target := range l.View.Symlinks() {
		mounts[path] = []string{"--symlink", target}
	}
	for path, target := range l.Symlinks {
		mounts[path] = []string{"--symlink", target}
	}
	for path, source := range l.ReadOnly {
		mounts[path] = []string{"--ro-bind", source}
	}
	for path, source := range l.Writable {
		mounts[path] = []string{"--bind", source}
	}

	// A program could rename a plain directory that leads from /tmp to a mount, but not a mount.
	for _, path := range slices.Collect(maps.Keys(mounts)) {
		top := l.entryOfWritable(path)
		if top != "" && mounts[top] == nil {
			mounts[top] = []string{"--tmpfs"}
		}
	}
	return mounts
}

// entryOfWritable returns the entry of the outermost writable directory that path is below, or "".
func (l Layout) entryOfWritable(path string) string {
	var entry string
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if l.Writable[filepath.Dir(path)] != "" {
			entry = path
		}
	}
	return entry
}

// viewOption shows a path, or covers it with something empty.
func (l Layout) viewOption(path string) []string {
	if l.View.Shows(path) {
		return []string{"--ro-bind", path}
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return []string{"--tmpfs"}
	}
	return []string{"--ro-bind", os.DevNull}
}
