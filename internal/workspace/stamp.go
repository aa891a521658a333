package workspace

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

// clockName is that of an empty directory, out of the programs' reach, whose ctime is the clock.
const clockName = "clock"

// A stamp tells that a file has not changed, without reading it. A program can forge a file's
// modification time, but not its ctime. The zero stamp tells nothing.
type stamp struct {
	inode    uint64
	size     int64
	modified int64 // in nanoseconds
	changed  int64 // the ctime, in nanoseconds
}

func (s stamp) matches(other stamp) bool { return s == other && s != stamp{} }

// clock returns the ctime that a file would get now. A file system's clock ticks coarsely, so
// a stamp says nothing of changes within its own tick.
func (w *Workspace) clock() (int64, error) {
	probe := filepath.Join(w.Private, clockName)
	err := os.Chmod(probe, privateMode)
	if err != nil {
		return 0, err
	}
	info, err := os.Stat(probe)
	if err != nil {
		return 0, err
	}
	return stampOf(info).changed, nil
}

// awaitTick returns once any change to the copy would alter a stamp that was taken before the call.
func (w *Workspace) awaitTick(ctx context.Context) error {
	start, err := w.clock()
	if err != nil || start == 0 {
		return err
	}
	for ctx.Err() == nil {
		now, err := w.clock()
		if err != nil || now != start {
			return err
		}
		time.Sleep(time.Millisecond)
	}
	return ctx.Err()
}
