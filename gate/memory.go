package gate

import (
	"context"

	"github.com/sinksafe/sinksafe/internal/counters"
)

// defaultMaxKeys leaves one principal 4 million, and 1,000 calls a second keep 3.6 million.
const defaultMaxKeys = 8_000_000

const maxNoteBytes = 256 << 20

// NewMemoryStore returns a store for one process. It holds at most maxKeys counters, or 8 million
// if that is not positive, and takes about 100 bytes for each that it holds.
//
// A principal gets a new counter only while they hold fewer than are free. So one alone can
// fill half of the store, and whoever holds little always finds room. Past that the store
// refuses; it never forgets early. Suspended calls have 256 MiB more, shared in the same way.
func NewMemoryStore(maxKeys int) Store {
	if maxKeys <= 0 {
		maxKeys = defaultMaxKeys
	}
	return memoryStore{counters.New(maxKeys, maxNoteBytes)}
}

type memoryStore struct{ table *counters.Table }

func (s memoryStore) Apply(ctx context.Context, claims []Claim) (int, error) {
	hashed := make([]counters.Claim, len(claims))
	for i, c := range claims {
		hashed[i] = counters.Claim{ID: counters.IDOf(c.Key), Amount: c.Amount, Min: c.Min, Max: c.Max, TTL: c.TTL, Owner: c.Owner, Note: c.Note}
	}
	return s.table.Apply(ctx, hashed)
}

func (s memoryStore) Notes(context.Context) ([]string, error) { return s.table.Notes(), nil }
