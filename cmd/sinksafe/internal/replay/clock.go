package replay

import (
	"context"
	"time"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/counters"
)

const maxCounters = 8_000_000

// A logClock is a gate's store in which windows end by the times of a log.
type logClock struct {
	table   *counters.Table
	start   time.Time
	elapsed time.Duration
}

func newLogClock() *logClock {
	c := new(logClock)
	c.table = counters.NewWithClock(maxCounters, 0, func() time.Duration { return c.elapsed })
	return c
}

// advanceTo never goes back, though the lines of several processes can be out of order.
func (c *logClock) advanceTo(now time.Time) {
	if c.start.IsZero() {
		c.start = now
	}
	c.elapsed = max(c.elapsed, now.Sub(c.start))
}

func (c *logClock) Apply(ctx context.Context, claims []gate.Claim) (int, error) {
	var hashed []counters.Claim
	for _, claim := range claims {
		hashed = append(hashed, counters.Claim{ID: counters.IDOf(claim.Key), Amount: claim.Amount, Min: claim.Min, Max: claim.Max, TTL: claim.TTL})
	}
	return c.table.Apply(ctx, hashed)
}
