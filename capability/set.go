package capability

import "slices"

// maxUnindexed is how many permits are quicker to compare than to hash. The grant that a gate makes
// for each call of a tool has fewer.
const maxUnindexed = 16

// A permitSet never changes.
type permitSet struct {
	list  []Permit        // it may hold one twice
	index map[Permit]bool // the same, or nil if the list is short
}

// newPermitSet keeps the list, which the caller must not use again.
func newPermitSet(list []Permit) permitSet {
	if len(list) <= maxUnindexed {
		return permitSet{list: list}
	}
	index := make(map[Permit]bool, len(list))
	for _, p := range list {
		index[p] = true
	}
	return permitSet{list: list, index: index}
}

func (s permitSet) has(p Permit) bool {
	if s.index == nil {
		return slices.Contains(s.list, p)
	}
	return s.index[p]
}
