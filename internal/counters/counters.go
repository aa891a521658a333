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
	capacity     int
	noteCapacity int                  // in bytes
	elapsed      func() time.Duration // the clock, which never goes back

	mu        sync.Mutex
	counters  map[ID]*counter
	shares    map[string]*share // by owner
	byExpiry  expiries
	notes     map[*counter]string // apart from the counters, of which few have one
	noteBytes int
}

// New returns a table for that many counters, and that many bytes of their notes.
func New(capacity, noteCapacity int) *Table {
	start := time.Now()
	return NewWithClock(capacity, noteCapacity, func() time.Duration { return time.Since(start) })
}

// NewWithClock is like [New], with the time since any fixed moment given by elapsed.
func NewWithClock(capacity, noteCapacity int, elapsed func() time.Duration) *Table {
	return &Table{
		capacity:     capacity,
		noteCapacity: noteCapacity,
		notes:        map[*counter]string{},
		elapsed:      elapsed,
		counters:     map[ID]*counter{},
		shares:       map[string]*share{},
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
	Note             string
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
	owner     string
	held      int
	noteBytes int
}

// Apply grants all the claims or none. It returns the index of the first that it cannot grant, or -1.
func (t *Table) Apply(ctx context.Context, claims []Claim) (failed int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.elapsed()
	t.sweep(now)

	// First work out what each counter would hold. Several claims may be on one.
	sums := make(map[ID]int64, len(claims))
	var starters []*Claim // those that would start a counter
	for i, claim := range claims {
		sum, seen := sums[claim.ID]
		if !seen {
			sum = t.value(claim.ID, now)
		}
		if sum == 0 && claim.Amount != 0 {
			starters = append(starters, &claims[i])
		}
		sum += claim.Amount
		if sum < claim.Min || sum > claim.Max {
			return i, nil
		}
		sums[claim.ID] = sum
	}
	if err := t.makeRoom(starters, now); err != nil {
		return -1, err
	}
	if err := ctx.Err(); err != nil {
		return -1, err
	}

	// Nothing can fail from here on.
	for _, claim := range claims {
		expires := now + min(claim.TTL, math.MaxInt64-now) // a window of centuries must not wrap around
		t.set(claim, sums[claim.ID], expires)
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

// makeRoom sweeps until there is room for the counters that the claims start, or nothing more has ended.
func (t *Table) makeRoom(starters []*Claim, now time.Duration) error {
	for {
		err := t.checkRoom(starters)
		if err == nil {
			return nil
		}
		if t.sweep(now) == 0 {
			return err
		}
	}
}

// checkRoom grants counters and notes only to an owner who then holds no more than is free now.
func (t *Table) checkRoom(starters []*Claim) error {
	noteBytes := 0
	for _, claim := range starters {
		noteBytes += len(claim.Note)
	}
	free := t.capacity - len(t.counters)
	freeNoteBytes := t.noteCapacity - t.noteBytes
	if len(starters) > free || noteBytes > freeNoteBytes {
		return errStoreFull
	}
	for _, claim := range starters {
		share := t.shares[claim.Owner]
		if claim.Owner == "" || share == nil { // whoever holds nothing always finds room
			continue
		}
		if share.held+len(starters) > free {
			return errShareFull
		}
		if claim.Note != "" && share.noteBytes+noteBytes > freeNoteBytes {
			return errShareFull
		}
	}
	return nil
}

// set gives a claim's counter its value. The expiry, the owner and the note count only for a new one.
func (t *Table) set(claim Claim, value int64, expires time.Duration) {
	old := t.counters[claim.ID]
	switch {
	case old != nil && value == 0:
		t.drop(old)
	case old != nil:
		old.value = value
	case value != 0:
		t.add(&counter{id: claim.ID, value: value, expires: expires}, claim.Owner, claim.Note)
	}
}

func (t *Table) add(c *counter, owner, note string) {
	c.share = t.shares[owner]
	if c.share == nil {
		c.share = &share{owner: owner}
		t.shares[owner] = c.share
	}
	c.share.held++
	t.counters[c.id] = c
	heap.Push(&t.byExpiry, c)
	if note != "" {
		t.notes[c] = note
		t.noteBytes += len(note)
		c.share.noteBytes += len(note)
	}
}

func (t *Table) drop(c *counter) {
	if note, ok := t.notes[c]; ok {
		delete(t.notes, c)
		t.noteBytes -= len(note)
		c.share.noteBytes -= len(note)
	}
	heap.Remove(&t.byExpiry, c.index)
	delete(t.counters, c.id)
	c.share.held--
	if c.share.held == 0 {
		delete(t.shares, c.share.owner)
	}
}

// Notes returns those of the counters that have not ended.
func (t *Table) Notes() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.elapsed()
	var notes []string
	for c, note := range t.notes {
		if c.expires > now {
			notes = append(notes, note)
		}
	}
	return notes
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
