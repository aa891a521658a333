package gate

import (
	"container/heap"
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/sinksafe/sinksafe/internal/limit"
)

const (
	// defaultMaxKeys leaves one principal 4 million, and 1,000 calls a second keep 3.6 million.
	defaultMaxKeys = 8_000_000
	// sweepStep is how many ended counters one call clears away, so that none pays for an idle hour.
	sweepStep = 256
)

var (
	errStoreFull = errors.New("the memory store is full")
	errShareFull = errors.New("the principal's share of the memory store is full")
)

// NewMemoryStore returns a store for one process. It holds at most maxKeys counters, or 8 million
// if that is not positive, and takes about 100 bytes for each that it holds.
//
// A principal gets a new counter only while they hold fewer than are free. So one alone can
// fill half of the store, and whoever holds little always finds room. Past that the store
// refuses; it never forgets early.
func NewMemoryStore(maxKeys int) Store {
	m := &memory{
		maxKeys:  defaultMaxKeys,
		start:    time.Now(),
		counters: map[counterID]*counter{},
		shares:   map[string]*share{},
	}
	_ = limit.Set(&m.maxKeys, maxKeys) // on error the default stays
	return m
}

type memory struct {
	maxKeys int
	start   time.Time

	mu       sync.Mutex
	counters map[counterID]*counter
	shares   map[string]*share // by owner
	byExpiry expiries
}

// A counterID is the start of a key's hash. It takes a fifth of the memory of the key.
type counterID [16]byte

func idOf(key string) counterID {
	sum := sha256.Sum256([]byte(key))
	return counterID(sum[:])
}

type counter struct {
	id      counterID
	value   int64
	expires time.Duration // after the store's start
	index   int           // in byExpiry
	share   *share
}

// A share counts one owner's counters.
type share struct {
	owner string
	held  int
}

func (m *memory) Apply(ctx context.Context, claims []Claim) (int, error) {
	ids := make([]counterID, len(claims))
	for i, c := range claims {
		ids[i] = idOf(c.Key)
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Since(m.start)
	m.sweep(now)

	sums := make(map[counterID]int64, len(claims))
	var newOwners []string // one for each counter that the claims would make
	for i, c := range claims {
		sum, seen := sums[ids[i]]
		if !seen {
			sum = m.value(ids[i], now)
		}
		if sum == 0 && c.Amount != 0 {
			newOwners = append(newOwners, c.Owner)
		}
		sum += c.Amount
		if sum < c.Min || sum > c.Max {
			return i, nil
		}
		sums[ids[i]] = sum
	}
	if err := m.makeRoom(newOwners, now); err != nil {
		return -1, err
	}
	if err := ctx.Err(); err != nil {
		return -1, err
	}

	for i, c := range claims {
		expires := now + min(c.TTL, math.MaxInt64-now) // a window of centuries must not wrap around
		m.set(ids[i], sums[ids[i]], expires, c.Owner)
	}
	return -1, nil
}

// value drops a counter that has ended, if no sweep has reached it yet.
func (m *memory) value(id counterID, now time.Duration) int64 {
	c := m.counters[id]
	if c == nil {
		return 0
	}
	if c.expires <= now {
		m.drop(c)
		return 0
	}
	return c.value
}

// makeRoom sweeps until there is room for a new counter of each owner, or nothing more has ended.
func (m *memory) makeRoom(owners []string, now time.Duration) error {
	for {
		err := m.checkRoom(owners)
		if err == nil {
			return nil
		}
		if m.sweep(now) == 0 {
			return err
		}
	}
}

func (m *memory) checkRoom(owners []string) error {
	free := m.maxKeys - len(m.counters)
	if len(owners) > free {
		return errStoreFull
	}
	for _, owner := range owners {
		s := m.shares[owner]
		if owner != "" && s != nil && s.held+len(owners) > free {
			return errShareFull
		}
	}
	return nil
}

// set gives a counter its value. The expiry and the owner count only for a new one.
func (m *memory) set(id counterID, value int64, expires time.Duration, owner string) {
	old := m.counters[id]
	switch {
	case old != nil && value == 0:
		m.drop(old)
	case old != nil:
		old.value = value
	case value != 0:
		m.add(&counter{id: id, value: value, expires: expires}, owner)
	}
}

func (m *memory) add(c *counter, owner string) {
	c.share = m.shares[owner]
	if c.share == nil {
		c.share = &share{owner: owner}
		m.shares[owner] = c.share
	}
	c.share.held++
	m.counters[c.id] = c
	heap.Push(&m.byExpiry, c)
}

func (m *memory) drop(c *counter) {
	heap.Remove(&m.byExpiry, c.index)
	delete(m.counters, c.id)
	c.share.held--
	if c.share.held == 0 {
		delete(m.shares, c.share.owner)
	}
}

// sweep drops some of the counters that have ended.
func (m *memory) sweep(now time.Duration) (dropped int) {
	for dropped < sweepStep && len(m.byExpiry) > 0 && m.byExpiry[0].expires <= now {
		m.drop(m.byExpiry[0])
		dropped++
	}
	return dropped
}

// expiries is a heap, with the first to expire on top.
type expiries []*counter

func (e *expiries) Len() int           { return len(*e) }
func (e *expiries) Less(i, j int) bool { return (*e)[i].expires < (*e)[j].expires }

func (e *expiries) Swap(i, j int) {
	s := *e
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}

func (e *expiries) Push(item any) {
	c := item.(*counter)
	c.index = len(*e)
	*e = append(*e, c)
}

func (e *expiries) Pop() any {
	last := len(*e) - 1
	c := (*e)[last]
	(*e)[last] = nil
	*e = (*e)[:last]
	return c
}
