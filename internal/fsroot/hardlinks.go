package fsroot

import (
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"time"
)

const (
	// maxSearched is how many entries the search for hard links may cover.
	maxSearched = 2_000_000

	// timestampSlack allows for file systems whose clocks tick coarsely.
	timestampSlack = 2 * time.Second
)

var errTooManyEntries = errors.New("there are too many entries to search")

// An inode says which file a name stands for, and when that last gained or lost a name.
type inode struct {
	id      fileID
	changed time.Time
}

type fileID struct{ device, number uint64 }

// A hardLinkIndex finds the guarded names that a file has below a root.
//
// Package managers fill whole trees with hard links, so it searches once and keeps the
// result. That holds for every file that has not changed since: to add, remove or rename
// a hard link updates the file's ctime.
type hardLinkIndex struct {
	root      string // absolute
	isGuarded func(parts []string) bool
	limit     int // of the entries that are searched

	mu         sync.Mutex
	searchedAt time.Time
	names      map[fileID][]string
	err        error
}

// guardedNames returns the guarded names, relative to the root, of the file at an absolute path.
func (h *hardLinkIndex) guardedNames(hostPath string) ([]string, error) {
	node, err := inodeOf(hostPath)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	isStale := node.changed.Add(timestampSlack).After(h.searchedAt)
	if isStale {
		h.searchedAt = time.Now()
		h.names, h.err = h.search()
	}
	return h.names[node.id], h.err
}

// search indexes every guarded file. It has no use for a [Lister], which enters only the
// directories that a check has accepted.
func (h *hardLinkIndex) search() (map[fileID][]string, error) {
	names := map[fileID][]string{}
	seen := 0
	visit := func(hostPath string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case seen > h.limit:
			return errTooManyEntries
		case isUnreadable(err):
			return nil
		case err != nil:
			return err
		case !entry.Type().IsRegular():
			return nil
		}
		name, err := filepath.Rel(h.root, hostPath)
		if err != nil {
			return err
		}
		if !h.isGuarded(Split(name)) {
			return nil
		}
		node, err := inodeOf(hostPath)
		if err == nil { // otherwise the name is gone
			names[node.id] = append(names[node.id], filepath.ToSlash(name))
		}
		return nil
	}
	err := filepath.WalkDir(h.root, visit)
	return names, err
}
