package schema

import (
	"fmt"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/pattern"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Pattern is a regular expression that must match a whole value. It is a
// param.Rule. The zero Pattern matches nothing.
type Pattern struct{ r *pattern.Pattern }

// NewPattern compiles re, in the syntax of package regexp. Anchors are implied,
// also around alternatives, and a final newline is not ignored.
func NewPattern(re string) (Pattern, error) {
	compiled, err := pattern.Compile(re)
	if err != nil {
		return Pattern{}, fmt.Errorf("schema: %w", err)
	}
	return Pattern{compiled}, nil
}

// MustPattern is like [NewPattern] but panics on error.
func MustPattern(re string) Pattern { return must.Get(NewPattern(re)) }

// Match reports whether the pattern matches all of value.
func (p Pattern) Match(value string) bool { return p.r != nil && p.r.Match(value) }

// Accept returns value if it matches, and otherwise a rejection.
func (p Pattern) Accept(value string) (string, error) {
	switch {
	case p.r == nil:
		return "", refuse.Zero()
	case !p.Match(value):
		return "", refuse.New(sinksafe.CodeInvalidValue, "%s %s", refuse.Quote(value), p.r.Reason())
	}
	return value, nil
}

// String returns the expression as it was given.
func (p Pattern) String() string {
	if p.r == nil {
		return ""
	}
	return p.r.String()
}
