// Package counters keeps the expiring counters of the gate's memory store. Start at [Table.Apply].
package counters

import (
	"container/heap"
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"sync"
	"time"
)

// sweepStep is how many ended counters one call clears away, so that none pays for an idle hour.
const sweepStep = 256

var (
	errStoreFull = errors.New("the memory store is full")
	errShareFull = errors.New("the principal's share of the memory store is full")
)

// A Table holds a bounded number of counters. It is safe for concurrent use.
type Table struct {
	capacity int
	start    time.Time

	mu       sync.Mutex
	counters map[ID]*counter
	shares   map[string]*share // by owner
	byExpiry expiries
}

// New returns a table for that many counters.
func New(capacity int) *Table {
	return &Table{
		capacity: capacity,
		start:    time.Now(),
		counters: map[ID]*counter{},
		shares:   map[string]*share{},
	}
}

// An ID is the start of a key's hash. It takes a fifth of the memory of the key.
type ID [16]byte

// IDOf returns the ID of the counter with that key.
func IDOf(key string) ID {
	sum := sha256.Sum256([]byte(key))
	return ID(sum[:])
}

// A Claim is a gate.Claim, with the ID of its key.
type Claim struct {
	ID               ID
	Amount, Min, Max int64
	TTL              time.Duration
	Owner            string
}

type counter struct {
	id      ID
	value   int64
	expires time.Duration // after the table's start
	index   int           // in byExpiry
	share   *share
}

// A share counts one owner's counters.
type share struct {
	owner string
	held  int
}

// Apply grants all the claims or none. It returns the index of the first that it cannot grant, or -1.
func (t *Table) Apply(ctx context.Context, claims []Claim) (failed int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Since(t.start)
	t.sweep(now)

	// First work out what each counter would hold. Several claims may be on one.
	sums := make(map[ID]int64, len(claims))
	var newOwners []string // one for each counter that the claims would make
	for i, claim := range claims {
		sum, seen := sums[claim.ID]
		if !seen {
			sum = t.value(claim.ID, now)
		}
		if sum == 0 && claim.Amount != 0 {
			newOwners = append(newOwners, claim.Owner)
		}
		sum += claim.Amount
		if sum < claim.Min || sum > claim.Max {
			return i, nil
		}
		sums[claim.ID] = sum
	}
	if err := t.makeRoom(newOwners, now); err != nil {
		return -1, err
	}
	if err := ctx.Err(); err != nil {
		return -1, err
	}

	// Nothing can fail from here on.
	for _, claim := range claims {
		expires := now + min(claim.TTL, math.MaxInt64-now) // a window of centuries must not wrap around
		t.set(claim.ID, sums[claim.ID], expires, claim.Owner)
	}
	return -1, nil
}

// value returns what a counter holds. It drops one that has ended, if no sweep has reached it yet.
func (t *Table) value(id ID, now time.Duration) int64 {
	c := t.counters[id]
	if c == nil {
		return 0
	}
	if c.expires <= now {
		t.drop(c)
		return 0
	}
	return c.value
}

// makeRoom sweeps until there is room for a new counter of each owner, or nothing more has ended.
func (t *Table) makeRoom(owners []string, now time.Duration) error {
	for {
		err := t.checkRoom(owners)
		if err == nil {
			return nil
		}
		if t.sweep(now) == 0 {
			return err
		}
	}
}

// checkRoom grants a new counter only to an owner who then holds no more than is free now.
func (t *Table) checkRoom(owners []string) error {
	free := t.capacity - len(t.counters)
	if len(owners) > free {
		return errStoreFull
	}
	for _, owner := range owners {
		share := t.shares[owner]
		if owner == "" || share == nil { // whoever holds nothing always finds room
			continue
		}
		if share.held+len(owners) > free {
			return errShareFull
		}
	}
	return nil
}

// set gives a counter its value. The expiry and the owner count only for a new one.
func (t *Table) set(id ID, value int64, expires time.Duration, owner string) {
	old := t.counters[id]
	switch {
	case old != nil && value == 0:
		t.drop(old)
	case old != nil:
		old.value = value
	case value != 0:
		t.add(&counter{id: id, value: value, expires: expires}, owner)
	}
}

func (t *Table) add(c *counter, owner string) {
	c.share = t.shares[owner]
	if c.share == nil {
		c.share = &share{owner: owner}
		t.shares[owner] = c.share
	}
	c.share.held++
	t.counters[c.id] = c
	heap.Push(&t.byExpiry, c)
}

func (t *Table) drop(c *counter) {
	heap.Remove(&t.byExpiry, c.index)
	delete(t.counters, c.id)
	c.share.held--
	if c.share.held == 0 {
		delete(t.shares, c.share.owner)
	}
}

// sweep drops some of the counters that have ended, and returns how many.
func (t *Table) sweep(now time.Duration) int {
	dropped := 0
	for dropped < sweepStep && len(t.byExpiry) > 0 && t.byExpiry[0].expires <= now {
		t.drop(t.byExpiry[0])
		dropped++
	}
	return dropped
}
