package fsroot

import (
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"time"
)

const (
	// MaxSearched is how many entries the search for a file's other names may cover.
	MaxSearched = 2_000_000

	// timestampSlack allows for file systems whose clocks tick coarsely.
	timestampSlack = 2 * time.Second
)

// ErrTooManyEntries says that a directory holds more than [MaxSearched] entries.
var ErrTooManyEntries = errors.New("there are too many entries to search")

// An inode says which file a name stands for, and when that last gained or lost a name.
type inode struct {
	id      fileID
	changed time.Time
}

type fileID struct{ device, number uint64 }

// HardLinks finds the guarded names that a file has below one directory.
//
// Package managers fill whole trees with hard links, so it searches once and keeps the
// result. That holds for every file that has not changed since: to add, remove or rename
// a link is to change the file.
type HardLinks struct {
	Root string
	// Guarded picks the names to look for. It is given them relative to Root, with slashes.
	Guarded func(name string) bool

	mu       sync.Mutex
	searched time.Time
	names    map[fileID][]string
	err      error
}

// GuardedNames returns the guarded names of the file at an absolute path.
func (h *HardLinks) GuardedNames(file string) ([]string, error) {
	node, err := inodeOf(file)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if node.changed.Add(timestampSlack).After(h.searched) {
		h.searched = time.Now()
		h.names, h.err = h.search()
	}
	return h.names[node.id], h.err
}

func (h *HardLinks) search() (map[fileID][]string, error) {
	names := map[fileID][]string{}
	seen := 0
	err := filepath.WalkDir(h.Root, func(file string, entry fs.DirEntry, err error) error {
		seen++
		if seen > MaxSearched {
			return ErrTooManyEntries
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		name, err := filepath.Rel(h.Root, file)
		if err != nil || !h.Guarded(filepath.ToSlash(name)) {
			return err
		}
		node, err := inodeOf(file)
		if err == nil { // otherwise the name is gone
			names[node.id] = append(names[node.id], filepath.ToSlash(name))
		}
		return nil
	})
	return names, err
}
