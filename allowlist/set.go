package allowlist

import "github.com/sinksafe/sinksafe/internal/must"

// A Set accepts exactly the strings that it lists. It does not fold case or trim.
type Set struct{ choices Map[string] }

// NewSet returns the set of the values, of which there must be at least one.
func NewSet(values ...string) (Set, error) {
	byName := make(map[string]string, len(values))
	for _, value := range values {
		byName[value] = value
	}
	choices, err := NewMap(byName)
	return Set{choices}, err
}

// MustSet is like [NewSet] but panics on error.
func MustSet(values ...string) Set { return must.Get(NewSet(values...)) }

// Accept returns value if it is listed. A refusal gives the choices.
func (s Set) Accept(value string) (string, error) { return s.choices.Accept(value) }

// Values returns the values, sorted.
func (s Set) Values() []string { return s.choices.Names() }
