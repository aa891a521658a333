//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The kernel limits each process and each file. A watch adds them up.
const (
	watchEvery = 20 * time.Millisecond
	maxEntries = 10_000
	maxDepth   = 64
)

func (p *Process) watchAfter(pause time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return
	}
	p.timer = time.AfterFunc(pause, func() {
		start := time.Now()
		err := p.check()
		if err != nil {
			p.stop(err)
			return
		}
		p.watchAfter(min(max(watchEvery, 4*time.Since(start)), 10*watchEvery))
	})
}

// check returns a rejection if the group as a whole is over a limit.
func (p *Process) check() error {
	var members []usage
	var threads, memory int64
	for _, pid := range membersOf(p.pid) {
		member := usageOf(pid)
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

	// Deleted files come first, so that one which is deleted meanwhile is not counted twice.
	var scratch unix.Stat_t
	_ = unix.Stat(p.cell.Scratch, &scratch)
	var deleted int64
	p.cell.asUser(func() { deleted = deletedBytes(members, scratch.Dev) })
	return p.cell.checkScratch(p.spec, deleted)
}

func inBytes(n int64) string { return fmt.Sprintf("%d bytes", n) }

// CheckScratch returns a rejection if the directory is over a limit. It counts a sparse
// file at its full length, since that is what would be handed back.
func (c *Cell) CheckScratch(spec Spec) error { return c.checkScratch(spec, 0) }

func (c *Cell) checkScratch(spec Spec, deletedBytes int64) error {
	entries := 0
	size := deletedBytes
	return filepath.WalkDir(c.Scratch, func(path string, e fs.DirEntry, err error) error {
		entries++
		if err == nil && e.Type().IsRegular() {
			var info fs.FileInfo
			info, err = e.Info()
			if err == nil {
				size += info.Size()
			}
		}
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENOTDIR):
			return refuse.New(sinksafe.CodeFileType, "the program made a folder that cannot be read")
		case size > spec.Scratch:
			return overLimit("scratch space", inBytes(spec.Scratch))
		case entries > maxEntries:
			return overLimit("files", maxEntries)
		case strings.Count(path[len(c.Scratch):], "/") > maxDepth:
			return overLimit("levels of folders", maxDepth)
		}
		return nil
	})
}
