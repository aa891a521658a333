package gateway

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
	"github.com/sinksafe/sinksafe/internal/test/manual"
)

// buildWithProbe returns the command with testdata/probe.go added.
func buildWithProbe(t *testing.T) string {
	added := filepath.Join(manual.Root(), "cmd", "sinksafe", "probe.go")
	probe := must.Get(filepath.Abs("testdata/probe.go"))
	overlay := filepath.Join(t.TempDir(), "overlay.json")
	require.NoError(t, os.WriteFile(overlay, []byte(object("Replace", map[string]string{added: probe})), 0o600))
	return gatewaytest.Build("cmd/sinksafe", "-overlay", overlay)
}

// holdings are what a gateway keeps alive.
type holdings struct{ goroutines, descriptors, heapBytes int }

func (h holdings) String() string {
	return fmt.Sprintf("%d goroutines, %d descriptors, %.1f MB of live heap", h.goroutines, h.descriptors, float64(h.heapBytes)/1e6)
}

// isLevelWith leaves room for a few more connections to Redis, and for the budgets' counters.
func (h holdings) isLevelWith(earlier holdings, counters int) bool {
	const bytesPerCounter = 500
	return h.goroutines <= earlier.goroutines+5 &&
		h.descriptors <= earlier.descriptors+5 &&
		h.heapBytes <= earlier.heapBytes+2e6+counters*bytesPerCounter
}

// A replica is a gateway that was built with the probe.
type replica struct {
	*gatewaytest.Server
	log *gatewaytest.Log
}

var probed = regexp.MustCompile(`(?m)^holds (.*)\n`)

func (r replica) holds(t *testing.T) holdings {
	before := len(r.log.String())
	require.NoError(t, r.Process.Signal(syscall.SIGUSR1))
	var h holdings
	must.Get(fmt.Sscan(r.log.Await(t, before, probed), &h.goroutines, &h.descriptors, &h.heapBytes))
	return h
}

// holdsAtRest waits until two looks agree, since connections take a moment to end.
func (r replica) holdsAtRest(t *testing.T) holdings {
	earlier := r.holds(t)
	for range 100 {
		time.Sleep(200 * time.Millisecond)
		now := r.holds(t)
		if now.goroutines == earlier.goroutines && now.descriptors == earlier.descriptors {
			return now
		}
		earlier = now
	}
	assert.Fail(t, "the gateway does not come to rest")
	return earlier
}
