package origin

import "crypto/sha256"

// A hash stands for a value, so that a trace holds no text but its excerpts.
type hash [16]byte

func hashOf(value string) hash {
	sum := sha256.Sum256([]byte(value))
	return hash(sum[:])
}

// A hashSet is a set of bounded size.
type hashSet struct {
	members    map[hash]struct{}
	overflowed bool // a value did not fit
}

func (s *hashSet) has(h hash) bool {
	_, ok := s.members[h]
	return ok
}

// add adds h, unless the set already has limit members.
func (s *hashSet) add(h hash, limit int) {
	if len(s.members) >= limit {
		s.overflowed = s.overflowed || !s.has(h)
		return
	}
	if s.members == nil {
		s.members = map[hash]struct{}{}
	}
	s.members[h] = struct{}{}
}
