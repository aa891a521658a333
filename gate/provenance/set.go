package provenance

import "crypto/sha256"

// A key is the hash of a value, so that a trace holds no text but its excerpts.
type key [16]byte

func keyOf(s string) key {
	sum := sha256.Sum256([]byte(s))
	return key(sum[:])
}

// A set that has had to turn a value away has overflowed.
type set struct {
	members    map[key]struct{}
	overflowed bool
}

func (s *set) has(k key) bool {
	_, ok := s.members[k]
	return ok
}

func (s *set) add(k key, room int) {
	if s.members == nil {
		s.members = map[key]struct{}{}
	}
	if len(s.members) < room {
		s.members[k] = struct{}{}
	}
	s.overflowed = s.overflowed || !s.has(k)
}
