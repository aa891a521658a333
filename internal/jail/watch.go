//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The kernel limits each process and each file. The watch adds them up, at intervals.
const (
	watchEvery   = 20 * time.Millisecond
	longestPause = 10 * watchEvery
	pausePerWork = 4 // so that the watch of a large directory does not take a whole core

	maxEntries = 10_000 // in the scratch directory
	maxDepth   = 64
)

// watchAfter schedules the next check, unless the process has ended.
func (p *Process) watchAfter(pause time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		p.timer = time.AfterFunc(pause, p.watch)
	}
}

// watch kills the group if it is over a limit, and otherwise schedules itself again.
func (p *Process) watch() {
	start := time.Now()
	if err := p.check(); err != nil {
		p.stop(err)
		return
	}
	pause := max(watchEvery, pausePerWork*time.Since(start))
	p.watchAfter(min(pause, longestPause))
}

// check returns a rejection if the group as a whole is over a limit.
func (p *Process) check() error {
	var members []usage
	var threads, memory int64
	for member := range p.members() {
		members = append(members, member)
		memory += member.memory
		threads += member.threads
		if threads > int64(p.spec.Processes) {
			return overLimit("processes and threads", p.spec.Processes)
		}
	}
	if memory > p.spec.Memory {
		return overLimit("memory", inBytes(p.spec.Memory))
	}

	if p.cell.room != nil {
		return nil // see watchDisk
	}
	// Deleted files come first, so that one which is deleted meanwhile is not counted twice.
	deleted := p.deletedBytes(slices.Values(members))
	return p.cell.checkScratch(p.spec, deleted)
}

// members yields what each of the program's processes holds.
func (p *Process) members() iter.Seq[usage] {
	return func(yield func(usage) bool) {
		for _, directory := range p.memberDirectories() {
			if !yield(usageOf(directory)) {
				return
			}
		}
	}
}

func (p *Process) memberDirectories() []string {
	if p.cell.isIsolated() {
		return namespaceMembersOf(p.pid)
	}
	return membersOf(p.pid)
}

// deletedBytes returns the size of the cell's files that only the members' descriptors keep.
func (p *Process) deletedBytes(members iter.Seq[usage]) int64 {
	var scratch unix.Stat_t
	_ = unix.Stat(p.cell.writable()[0], &scratch)
	var deleted int64
	p.cell.asUser(func() {
		deleted = deletedBytes(members, scratch.Dev)
	})
	return deleted
}

func inBytes(n int64) string { return fmt.Sprintf("%d bytes", n) }

// CheckScratch returns a rejection if the directory is over a limit. It counts a sparse
// file at its full length, since that is what would be handed back.
func (c *Cell) CheckScratch(spec Spec) error { return c.checkScratch(spec, 0) }

func (c *Cell) checkScratch(spec Spec, deletedBytes int64) error {
	entries := 0
	size := deletedBytes
	return filepath.WalkDir(c.Scratch, func(path string, entry fs.DirEntry, walkErr error) error {
		entryBytes, err := sizeOf(entry, walkErr)
		if err != nil {
			return refuse.New(sinksafe.CodeFileType, "the program made a folder that cannot be read")
		}
		entries++
		size += entryBytes
		depth := strings.Count(path[len(c.Scratch):], "/")
		switch {
		case size > spec.Scratch:
			return overLimit("scratch space", inBytes(spec.Scratch))
		case entries > maxEntries:
			return overLimit("files", maxEntries)
		case depth > maxDepth:
			return overLimit("levels of folders", maxDepth)
		}
		return nil
	})
}

// sizeOf returns the length of a regular file that a walk has found, and zero for anything else.
func sizeOf(entry fs.DirEntry, walkErr error) (int64, error) {
	if walkErr != nil {
		return 0, unlessGone(walkErr)
	}
	if !entry.Type().IsRegular() {
		return 0, nil
	}
	info, err := entry.Info()
	if err != nil {
		return 0, unlessGone(err)
	}
	return info.Size(), nil
}

// unlessGone drops the error for an entry that the running program has just removed or replaced.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil
	}
	return err
}
