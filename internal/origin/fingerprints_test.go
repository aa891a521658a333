package origin

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/mention"
)

func TestASetHoldsTheFirstFingerprintsThatFit(t *testing.T) {
	for _, limit := range []int{0, 1, 8, 9, 300, math.MaxInt} {
		random := rand.New(rand.NewPCG(1, 2))
		var set fingerprintSet
		want := map[mention.Fingerprint]bool{}
		overflowed := false
		for range 2000 {
			// These crowd into the last slots, so that a search wraps around.
			f := mention.Fingerprint(random.Uint64N(100)<<32 | (math.MaxUint32 - random.Uint64N(8)))
			require.Equal(t, want[f], set.has(f))
			set.add(f, limit)
			if len(want) < limit {
				want[f] = true
			}
			overflowed = overflowed || !want[f]
			require.Equal(t, want[f], set.has(f))
			require.Equal(t, overflowed, set.overflowed)
		}
	}
}

func TestASetCanHoldTheFingerprintThatMarksAVacantSlot(t *testing.T) {
	var set fingerprintSet
	set.add(7, 10)
	assert.False(t, set.has(vacant))
	set.add(vacant, 10)
	assert.True(t, set.has(vacant))
}
