//go:build !race

// The race detector would need minutes and gigabytes for these millions of calls on one goroutine.

package gate_test

import (
	"runtime"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestTheDefaultStoreCarriesAThousandCallsASecond(t *testing.T) {
	var liveHeap uint64
	synctest.Test(t, func(t *testing.T) {
		s := gatetest.NewShop(gatetest.Policy)
		for second := range 3700 { // a call's id is kept for an hour
			for i := range 1000 {
				r := s.Call(t.Context(), s.Alice, gate.Call{ID: strconv.Itoa(second*1000 + i), Name: "fetch"})
				if r.IsError {
					require.NoError(t, r.Err, "after %d seconds", second)
				}
			}
			time.Sleep(time.Second)
		}
		liveHeap = heapAfterCollecting()
		repeat := func(id int) string {
			return s.Call(t.Context(), s.Alice, gate.Call{ID: strconv.Itoa(id), Name: "fetch"}).Code
		}
		assert.Equal(t, sinksafe.CodeDuplicateCall, repeat(101_000))
		assert.Empty(t, repeat(100_000))
	})
	testenv.Figure(t, "gate.NewMemoryStore", "1,000 calls a second for over an hour, on a simulated clock", "None is refused, and the live heap is %d MB.", liveHeap/1e6)
}

func heapAfterCollecting() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
