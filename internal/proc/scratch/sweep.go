package scratch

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

// claimSweep reports whether temp is due for a sweep. If so, it counts the sweep as done.
func claimSweep(temp string) bool {
	lastSweep.Lock()
	defer lastSweep.Unlock()
	if temp == lastSweep.temp && time.Since(lastSweep.at) < sweepEvery {
		return false
	}
	lastSweep.temp = temp
	lastSweep.at = time.Now()
	return true
}

func sweep(temp string) {
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		visibleName := strings.TrimPrefix(entry.Name(), ".")
		if !strings.HasPrefix(visibleName, namePrefix) {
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
	abandoned := &Dir{Path: path, lock: found}
	_ = abandoned.Remove() // a later sweep tries again
}
