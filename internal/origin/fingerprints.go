package origin

import "github.com/sinksafe/sinksafe/internal/mention"

// A fingerprintSet is a set of bounded size. It is a hash table with linear probing, which takes
// less time and room than a map: a fingerprint is a secret hash already, so it gives its own slot.
type fingerprintSet struct {
	slots      []mention.Fingerprint // a power of two of them, at most half in use
	size       int
	overflowed bool // a value did not fit
}

const vacant mention.Fingerprint = 0

// stored returns what a slot holds for f, which is never vacant.
func stored(f mention.Fingerprint) mention.Fingerprint { return max(f, vacant+1) }

// slotOf returns the slot that holds f, or else the vacant one where it belongs.
func (s *fingerprintSet) slotOf(f mention.Fingerprint) *mention.Fingerprint {
	last := mention.Fingerprint(len(s.slots)) - 1
	for i := f; ; i++ {
		slot := &s.slots[i&last] // which wraps around
		if *slot == f || *slot == vacant {
			return slot
		}
	}
}

func (s *fingerprintSet) has(f mention.Fingerprint) bool {
	return s.size > 0 && *s.slotOf(stored(f)) != vacant
}

// add adds f, unless the set already has limit members.
func (s *fingerprintSet) add(f mention.Fingerprint, limit int) {
	if s.has(f) {
		return
	}
	if s.size >= limit {
		s.overflowed = true
		return
	}
	if s.size == len(s.slots)/2 {
		s.grow()
	}
	*s.slotOf(stored(f)) = stored(f)
	s.size++
}

func (s *fingerprintSet) grow() {
	const fewestSlots = 16
	old := s.slots
	s.slots = make([]mention.Fingerprint, max(2*len(old), fewestSlots))
	for _, f := range old {
		if f != vacant {
			*s.slotOf(f) = f
		}
	}
}
