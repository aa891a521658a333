//go:build amd64 || arm64

package jail

import (
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	// minEntryBytes is what the smallest file counts for, so that the limit bounds their number too.
	minEntryBytes = 4096

	// cleanUpBytes is how large a file may be, and how much a call may add, in a workspace that
	// is over its limit. That is enough for a here-document or a lock file.
	cleanUpBytes = 256 << 10

	watchDiskEvery = 100 * time.Millisecond

	// A measure is renewed after this long, or after this many times what it took, if that is longer.
	measureEvery     = 2 * time.Second
	pausesPerMeasure = 20
)

// A diskMeter knows how much of the disk a workspace takes.
//
// A walk of a built project is too slow for every check. So it walks when the file system as a
// whole has grown by enough to put the workspace over its limit, and otherwise now and then,
// since what others delete can hide that growth.
type diskMeter struct {
	dirs   []string
	latest atomic.Pointer[measure]
	mu     sync.Mutex // held for a walk
}

// A measure is the result of a walk.
type measure struct {
	bytes      int64
	systemUsed int64 // by the whole file system, when the walk began
	renewAt    time.Time
}

// newDiskMeter starts from zero, so that no program waits for the first walk.
func newDiskMeter(dirs []string) *diskMeter {
	m := &diskMeter{dirs: dirs}
	m.latest.Store(&measure{systemUsed: m.systemUsed()})
	return m
}

// atStart returns the size against which a call is judged. Over the limit it must be exact: the
// last call wrote on until it was killed, and the file tools may have made room since.
func (m *diskMeter) atStart(limit int64) int64 {
	last := m.latest.Load().bytes
	if last <= limit {
		return last
	}
	return m.measure()
}

// estimate returns the last size, plus all that the file system has grown by since.
func (m *diskMeter) estimate() int64 {
	latest := m.latest.Load()
	return latest.bytes + max(0, m.systemUsed()-latest.systemUsed)
}

func (m *diskMeter) isStale() bool { return time.Now().After(m.latest.Load().renewAt) }

// systemUsed returns how full the file system is, counting each file as at least minEntryBytes.
//
//nolint:gosec // no file system has 2^63 bytes
func (m *diskMeter) systemUsed() int64 {
	var system unix.Statfs_t
	_ = unix.Statfs(m.dirs[0], &system)
	return int64(system.Blocks-system.Bfree)*system.Bsize + int64(system.Files-system.Ffree)*minEntryBytes
}

// measure walks the directories, and returns their size. If a program has made a part that cannot
// be read, it takes the estimate, so that nothing can be hidden there.
func (m *diskMeter) measure() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	start := time.Now()
	next := &measure{systemUsed: m.systemUsed()}
	estimate := m.estimate()
	size, isComplete := diskBytes(m.dirs)
	next.bytes = size
	if !isComplete {
		next.bytes = max(size, estimate)
	}
	next.renewAt = time.Now().Add(max(measureEvery, pausesPerMeasure*time.Since(start)))
	m.latest.Store(next)
	return next.bytes
}

func diskBytes(dirs []string) (size int64, isComplete bool) {
	const blockBytes = 512
	isComplete = true
	count := func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err != nil {
			isComplete = isComplete && unlessGone(err) == nil
			return nil
		}
		status := info.Sys().(*syscall.Stat_t)
		share := status.Blocks * blockBytes / int64(max(status.Nlink, 1)) //nolint:gosec // of each hard link
		size += max(share, minEntryBytes)
		return nil
	}
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, count)
	}
	return size, isComplete
}

// checkDisk returns a rejection if the call has taken the workspace over its limit, or further
// over it. A call that only deletes is never refused.
func (c *Cell) checkDisk(spec Spec, deletedBytes int64) error {
	disk := c.room.workspace.disk
	if disk.estimate()+deletedBytes <= spec.Scratch {
		return nil
	}
	allowance := spec.Scratch
	if c.diskAtStart > spec.Scratch {
		allowance = c.diskAtStart + cleanUpBytes
	}
	if disk.measure()+deletedBytes <= allowance {
		return nil
	}
	const format = "the workspace went over its limit of disk space, %s; remove files from it, from $HOME or from $TMPDIR before you write more"
	return refuse.New(sinksafe.CodeTooLarge, format, inBytes(spec.Scratch))
}

// watchDisk is the watch of a workspace's size. It is apart from that of memory and processes,
// which a long walk must not hold up. It returns when the process has ended.
func (p *Process) watchDisk(ended <-chan struct{}) {
	disk := p.cell.room.workspace.disk
	pause := watchDiskEvery
	for {
		select {
		case <-ended:
			return
		case <-time.After(pause):
		}
		if disk.isStale() {
			disk.measure()
		}
		start := time.Now()
		if err := p.cell.checkDisk(p.spec, p.deletedBytes(p.members())); err != nil {
			p.stop(err)
			return
		}
		pause = max(watchDiskEvery, pausePerWork*time.Since(start))
	}
}
