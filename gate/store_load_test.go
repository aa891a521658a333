//go:build !race

// The race detector would need minutes and gigabytes for these millions of calls on one goroutine.

package gate_test

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
)

func TestTheDefaultStoreCarriesAThousandCallsASecond(t *testing.T) {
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
		repeat := func(id int) string {
			return s.Call(t.Context(), s.Alice, gate.Call{ID: strconv.Itoa(id), Name: "fetch"}).Code
		}
		assert.Equal(t, sinksafe.CodeDuplicateCall, repeat(101_000))
		assert.Empty(t, repeat(100_000))
	})
}
