package proc

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// sweepEvery keeps a crowded temporary directory from being listed for every call.
const sweepEvery = time.Minute

var lastSweep struct {
	sync.Mutex
	temp string
	at   time.Time
}

// Sweep removes the scratch directories that killed hosts have left in [os.TempDir].
// It leaves those that this user may not remove.
func Sweep() { sweep(os.TempDir()) }

func sweepIfDue(temp string) {
	lastSweep.Lock()
	due := temp != lastSweep.temp || time.Since(lastSweep.at) >= sweepEvery
	if due {
		lastSweep.temp = temp
		lastSweep.at = time.Now()
	}
	lastSweep.Unlock()
	if due {
		sweep(temp)
	}
}

func sweep(temp string) {
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		removeIfAbandoned(filepath.Join(temp, entry.Name()))
	}
}

func removeIfAbandoned(path string) {
	found, err := openLock(path)
	if err != nil {
		return
	}
	if !found.isFree() {
		found.release()
		return
	}
	_ = (&Scratch{path, found}).Remove()
}
