package gate

import (
	"container/heap"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sinksafe/sinksafe/internal/limit"
)

// maxCount is the most that a counter holds. It is exact as a float64, as scripts in Redis need.
const maxCount = 1 << 52

// A Store keeps counters that expire. It is safe for concurrent use.
type Store interface {
	// Apply grants all of the claims, in order and in one step, or none. It returns the
	// index of the first that it cannot grant, or -1. After an error they may or may
	// not have been granted, and the gate refuses the call.
	Apply(ctx context.Context, claims []Claim) (failed int, err error)
}

// A Claim adds Amount to a counter, if the sum is from Min to Max. A counter starts at
// zero, ends TTL after the claim that raised it from there, and is dropped at zero.
type Claim struct {
	Key              string
	Amount, Min, Max int64
	TTL              time.Duration
}

// NewMemoryStore returns a store for one process. It holds at most maxKeys counters, or a
// million if that is not positive. When it is full it refuses, and never forgets early.
func NewMemoryStore(maxKeys int) Store {
	m := &memory{maxKeys: 1_000_000, counters: map[string]*counter{}}
	_ = limit.Set(&m.maxKeys, maxKeys)
	return m
}

type memory struct {
	mu       sync.Mutex
	maxKeys  int
	counters map[string]*counter
	byExpiry expiries
}

type counter struct {
	key     string
	value   int64
	expires time.Time
	index   int // in byExpiry
}

func (m *memory) Apply(ctx context.Context, claims []Claim) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	for len(m.byExpiry) > 0 && !m.byExpiry[0].expires.After(now) {
		m.drop(m.byExpiry[0])
	}

	sums, added := make(map[string]int64, len(claims)), 0
	for i, c := range claims {
		sum, seen := sums[c.Key]
		if old := m.counters[c.Key]; old != nil && !seen {
			sum = old.value
		} else if !seen && c.Amount != 0 {
			added++
		}
		if sum += c.Amount; sum < c.Min || sum > c.Max {
			return i, nil
		}
		sums[c.Key] = sum
	}
	if len(m.counters)+added > m.maxKeys {
		return -1, errors.New("the memory store is full")
	}
	if err := ctx.Err(); err != nil {
		return -1, err
	}

	for _, c := range claims {
		switch old, sum := m.counters[c.Key], sums[c.Key]; {
		case old != nil && sum == 0:
			m.drop(old)
		case old != nil:
			old.value = sum
		case sum != 0:
			m.counters[c.Key] = &counter{key: c.Key, value: sum, expires: now.Add(c.TTL)}
			heap.Push(&m.byExpiry, m.counters[c.Key])
		}
	}
	return -1, nil
}

func (m *memory) drop(c *counter) {
	heap.Remove(&m.byExpiry, c.index)
	delete(m.counters, c.key)
}

// expiries is a heap, with the first to expire on top.
type expiries []*counter

func (e *expiries) Len() int           { return len(*e) }
func (e *expiries) Less(i, j int) bool { return (*e)[i].expires.Before((*e)[j].expires) }

func (e *expiries) Swap(i, j int) {
	s := *e
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}

func (e *expiries) Push(c any) {
	c.(*counter).index = len(*e)
	*e = append(*e, c.(*counter))
}

func (e *expiries) Pop() any {
	last := len(*e) - 1
	c := (*e)[last]
	(*e)[last], *e = nil, (*e)[:last]
	return c
}
