package jsonschema

import (
	"bytes"
	"hash/maphash"

	"github.com/sinksafe/sinksafe/internal/data"
)

// seed is secret, so that no call can be made of values whose hashes collide.
var seed = maphash.MakeSeed()

// hash is the same for equal values. Like a verdict it is remembered if it was costly, so
// that uniqueItems at every level of a call reads the call once.
func (e *evaluator) hash(v *data.Value) uint64 {
	e.steps++
	sum, known := e.hashes[v]
	if known {
		return sum
	}
	before := e.steps
	e.steps += len(v.Text) / bytesPerStep
	switch v.Kind {
	case data.Number:
		sum = maphash.Comparable(seed, data.ParseDecimal(v.Text))
	case data.String, data.Bool:
		sum = maphash.String(seed, v.Text)
	}
	for i := range v.Items {
		step := data.Step{Key: v.Items[i].Key}
		if v.Kind == data.Array {
			step.Index = i
		}
		e.steps += len(step.Key) / bytesPerStep
		placeHash := maphash.Comparable(seed, step)
		itemHash := e.hash(&v.Items[i])
		sum += maphash.Comparable(seed, [2]uint64{placeHash, itemHash}) // a sum ignores the order of members
	}
	sum += uint64(v.Kind)
	if e.steps-before >= minStepsToCache {
		if e.hashes == nil {
			e.hashes = map[*data.Value]uint64{}
		}
		e.hashes[v] = sum
		e.steps = before
	}
	return sum
}

// A valueSet holds values by their hashes.
type valueSet struct {
	values    []*data.Value
	positions map[uint64][]int
}

func (s *valueSet) add(e *evaluator, v *data.Value) {
	if s.positions == nil {
		s.positions = map[uint64][]int{}
	}
	sum := e.hash(v)
	s.positions[sum] = append(s.positions[sum], len(s.values))
	s.values = append(s.values, v)
}

// index returns the position of a value that equals v, or -1.
func (s *valueSet) index(e *evaluator, v *data.Value) int {
	for _, i := range s.positions[e.hash(v)] {
		if e.equal(s.values[i], v) {
			return i
		}
	}
	return -1
}

func (e *evaluator) equal(a, b *data.Value) bool {
	if a.Kind == data.String && b.Kind == data.String {
		return a.Text == b.Text
	}
	text := a.Canonical()
	e.steps += len(text) / bytesPerStep
	return bytes.Equal(text, b.Canonical())
}
