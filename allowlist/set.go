package allowlist

import "github.com/sinksafe/sinksafe/internal/must"

// A Set accepts exactly the strings that it lists. It does not fold case or trim.
type Set struct{ m Map[string] }

// NewSet returns the set of the values, of which there must be at least one.
func NewSet(values ...string) (Set, error) {
	choices := make(map[string]string, len(values))
	for _, v := range values {
		choices[v] = v
	}
	m, err := NewMap(choices)
	return Set{m}, err
}

// MustSet is like [NewSet] but panics on error.
func MustSet(values ...string) Set { return must.Get(NewSet(values...)) }

// Accept returns value if it is listed. A refusal gives the choices.
func (s Set) Accept(value string) (string, error) { return s.m.Accept(value) }

// Values returns the values in order.
func (s Set) Values() []string { return s.m.Names() }
