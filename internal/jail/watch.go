//go:build linux && (amd64 || arm64)

package jail

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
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
		if err := cmp.Or(p.checkGroup(), p.cell.CheckScratch(p.spec)); err != nil {
			p.stop(err)
			return
		}
		p.watchAfter(min(max(watchEvery, 4*time.Since(start)), 10*watchEvery))
	})
}

func (p *Process) checkGroup() error {
	var threads, kilobytes int64
	for _, pid := range membersOf(p.pid) {
		status, _ := os.ReadFile("/proc/" + pid + "/status") //nolint:gosec // a number; it may have ended
		for line := range strings.Lines(string(status)) {
			name, value, _ := strings.Cut(line, ":")
			n, _ := strconv.ParseInt(strings.Trim(value, " \t\nkB"), 10, 64)
			switch name {
			case "Threads":
				threads += n
			case "RssAnon", "RssShmem", "VmPTE":
				kilobytes += n
			}
		}
		if threads > int64(p.spec.Processes) {
			return overLimit("processes and threads", p.spec.Processes)
		}
	}
	if kilobytes<<10 > p.spec.Memory {
		return overLimit("memory", inBytes(p.spec.Memory))
	}
	return nil
}

func inBytes(n int64) string { return fmt.Sprintf("%d bytes", n) }

// census is shared, so that many jails cost one reading of /proc.
var census struct {
	sync.Mutex
	taken  time.Time
	groups map[int][]string
}

func membersOf(group int) []string {
	census.Lock()
	defer census.Unlock()
	if time.Since(census.taken) >= watchEvery/2 {
		census.groups = map[int][]string{}
		entries, _ := os.ReadDir("/proc")
		for _, e := range entries {
			if pid, err := strconv.Atoi(e.Name()); err == nil {
				pgid, _ := unix.Getpgid(pid)
				census.groups[pgid] = append(census.groups[pgid], e.Name())
			}
		}
		census.taken = time.Now()
	}
	return census.groups[group]
}

// CheckScratch returns a rejection if the folder is over a limit. It counts a sparse
// file at its full length, since that is what would be handed back.
func (c *Cell) CheckScratch(spec Spec) error {
	var entries int
	var size int64
	return filepath.WalkDir(c.Scratch, func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() {
			var info fs.FileInfo
			if info, err = e.Info(); err == nil {
				size += info.Size()
			}
		}
		switch entries++; {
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
