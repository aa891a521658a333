package gate

import (
	"context"
	"time"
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

// A NoteStore is a [Store] that keeps the notes of claims, as [Gate.Waiting] needs.
type NoteStore interface {
	Store
	// Notes returns, in any order, the note of each counter that has one.
	Notes(ctx context.Context) ([]string, error)
}

// A Claim adds Amount to a counter, if the sum is from Min to Max. A counter starts at
// zero, ends TTL after the claim that raised it from there, and is dropped at zero.
type Claim struct {
	Key              string
	Amount, Min, Max int64
	TTL              time.Duration
	// Owner is the principal whose share of the store a new counter takes. A store that can
	// fill up must not let one owner take the room that the others need.
	Owner string
	// Note, if not empty, stays with a counter that this claim starts, for as long as that lasts.
	// It holds a suspended call, with its arguments. Only a [NoteStore] need keep it.
	Note string
}
