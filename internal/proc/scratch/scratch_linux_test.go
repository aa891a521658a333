package scratch

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestSweepRemovesOnlyWhatIsAbandoned(t *testing.T) {
	elsewhere := testenv.Tree(t, map[string]string{"kept": "a"})
	temp := testenv.Tree(t, map[string]string{
		namePrefix + "dead/a/data": "a",
		namePrefix + "dead/out":    "-> " + elsewhere,
		namePrefix + "symlink":     "-> " + elsewhere,
		namePrefix + "file":        "a",
		"other/data":               "a",
	})
	require.NoError(t, os.Chmod(filepath.Join(temp, namePrefix+"dead/a"), 0))
	t.Setenv("TMPDIR", temp)

	live := must.Get(New())
	assert.NoDirExists(t, filepath.Join(temp, namePrefix+"dead"), "the first use of a temporary directory sweeps it")
	Sweep()
	assert.DirExists(t, live.Path)
	assert.Len(t, must.Get(os.ReadDir(temp)), 4)
	assert.FileExists(t, filepath.Join(elsewhere, "kept"))

	require.NoError(t, live.Remove())
	assert.NoDirExists(t, live.Path)
}

func TestSweepNeverTakesANewScratch(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var done atomic.Bool
	var sweeper sync.WaitGroup
	sweeper.Go(func() {
		for !done.Load() {
			Sweep()
		}
	})
	for range 500 {
		s := must.Get(New())
		assert.NoError(t, os.WriteFile(filepath.Join(s.Path, "a"), nil, 0o600))
		assert.NoError(t, s.Remove())
	}
	done.Store(true)
	sweeper.Wait()
}

func TestFlattenLeavesAloneWhatReplacedTheScratch(t *testing.T) {
	elsewhere := testenv.Tree(t, map[string]string{"a/b/kept": "a"})
	t.Setenv("TMPDIR", t.TempDir())
	s := must.Get(New())
	defer s.lock.release()
	require.NoError(t, os.Rename(s.Path, strings.Replace(s.Path, namePrefix, "moved", 1)))
	require.NoError(t, os.Symlink(elsewhere, s.Path))
	assert.ErrorIs(t, s.flatten(), errReplaced)
	assert.FileExists(t, filepath.Join(elsewhere, "a/b/kept"))
}
