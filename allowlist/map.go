package allowlist

import (
	"errors"
	"maps"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Map lets the model choose among fixed values by name, so that none of its
// text reaches the sink. A Map[param.SQL] chooses a whole statement, and a
// Map[string] fills an identifier slot in one.
type Map[V any] struct{ rules *mapRules[V] }

type mapRules[V any] struct {
	values map[string]V
	names  []string // sorted
}

// NewMap makes a shallow copy of choices, which must not be empty.
func NewMap[V any](choices map[string]V) (Map[V], error) {
	if len(choices) == 0 {
		return Map[V]{}, errors.New("allowlist: nothing is listed")
	}
	rules := &mapRules[V]{
		values: maps.Clone(choices),
		names:  slices.Sorted(maps.Keys(choices)),
	}
	return Map[V]{rules}, nil
}

// MustMap is like [NewMap] but panics on error.
func MustMap[V any](choices map[string]V) Map[V] { return must.Get(NewMap(choices)) }

// Accept returns the value whose name is exactly name. A refusal gives the
// names, and never the values.
func (m Map[V]) Accept(name string) (V, error) {
	var none V
	if m.rules == nil {
		return none, refuse.Zero()
	}
	value, isListed := m.rules.values[name]
	if !isListed {
		return none, refuse.New(sinksafe.CodeNotListed, "%s is not a choice; use one of %s", refuse.Quote(name), refuse.List(m.rules.names))
	}
	return value, nil
}

// Names returns the names, sorted, for a prompt or a tool's description.
func (m Map[V]) Names() []string {
	if m.rules == nil {
		return nil
	}
	return slices.Clone(m.rules.names)
}

// Values returns the values in the order of their names, such as the statements
// to grant.
func (m Map[V]) Values() []V {
	var values []V
	for _, name := range m.Names() {
		values = append(values, m.rules.values[name])
	}
	return values
}
