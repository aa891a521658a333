//go:build linux && (amd64 || arm64)

package jail

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/must"
)

// inOwnProcess runs body in a copy of the test binary, which it may freeze or crash.
func inOwnProcess(t *testing.T, body func()) {
	const variable = "SINKSAFE_TEST_HOST"
	if os.Getenv(variable) != "" {
		body()
		return
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	host := exec.CommandContext(ctx, must.Get(os.Executable()), "-test.run", "^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	host.Env = append(os.Environ(), variable+"=1", "GOMAXPROCS=4", "TMPDIR="+t.TempDir())
	out, err := host.CombinedOutput()
	assert.NoError(t, err, "%.2000s", out)
}

// The runtime signals its own threads to preempt them, to profile them and to change their ids.
func TestTheRuntimeWorksWhileProgramsStart(t *testing.T) {
	needJail(t)
	actual := must.Get(landlockABI())

	// This has no call in it, so only a signal can stop it for a garbage collection.
	spin := func(done *atomic.Bool) {
		for !done.Load() {
			continue
		}
	}
	profile := func(done *atomic.Bool) {
		assert.NoError(t, pprof.StartCPUProfile(io.Discard))
		spin(done)
		pprof.StopCPUProfile()
	}
	setIDs := func(done *atomic.Bool) {
		for !done.Load() {
			assert.NoError(t, syscall.Setgid(os.Getgid()))
			time.Sleep(time.Millisecond)
		}
	}
	// Starting with these allocates enough to begin a garbage collection.
	manyArguments := append([]string{"/bin/true"}, slices.Repeat([]string{strings.Repeat("a", 1000)}, 500)...)
	for _, row := range []struct {
		name      string
		abi       int
		meanwhile func(done *atomic.Bool)
	}{
		{"preemption, ABI 3", 3, spin},
		{"preemption, ABI 4", 4, spin},
		{"profiling, ABI 5", 5, profile},
		{"profiling, this kernel", actual, profile},
		{"setgid, ABI 4", 4, setIDs},
		{"setgid, this kernel", actual, setIDs},
	} {
		t.Run(row.name, func(t *testing.T) {
			inOwnProcess(t, func() {
				pretend(t, row.abi, hasEveryUID())
				debug.SetGCPercent(1)
				var done atomic.Bool
				var background sync.WaitGroup
				background.Go(func() { row.meanwhile(&done) })
				for range 20 {
					output(t, manyArguments...)
				}
				done.Store(true)
				background.Wait()
			})
		})
	}
}
