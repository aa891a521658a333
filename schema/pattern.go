package schema

import (
	"fmt"
	"regexp"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Pattern is a regular expression that must match a whole value. It is a
// param.Rule. The zero Pattern matches nothing.
type Pattern struct{ r *patternRules }

type patternRules struct {
	whole  *regexp.Regexp
	source string
}

// NewPattern compiles re, in the syntax of package regexp. Anchors are implied,
// also around alternatives, and a final newline is not ignored.
func NewPattern(re string) (Pattern, error) {
	// Compiled alone first, since "a)|(b" is valid only once it is wrapped.
	whole, err := regexp.Compile(re)
	if err == nil {
		whole, err = regexp.Compile(`\A(?:` + re + `)\z`)
	}
	if err != nil {
		return Pattern{}, fmt.Errorf("schema: pattern: %w", err)
	}
	return Pattern{&patternRules{whole, re}}, nil
}

// MustPattern is like [NewPattern] but panics on error.
func MustPattern(re string) Pattern { return must.Get(NewPattern(re)) }

// Match reports whether the pattern matches all of value.
func (p Pattern) Match(value string) bool { return p.r != nil && p.r.whole.MatchString(value) }

// Accept returns value if it matches, and otherwise a rejection.
func (p Pattern) Accept(value string) (string, error) {
	switch {
	case p.r == nil:
		return "", refuse.Zero()
	case !p.Match(value):
		return "", refuse.New(sinksafe.CodeInvalidValue, "%s %s", refuse.Quote(value), p.demand())
	}
	return value, nil
}

// String returns the expression as it was given.
func (p Pattern) String() string {
	if p.r == nil {
		return ""
	}
	return p.r.source
}

func (p Pattern) demand() string { return "must match " + refuse.Clip(p.String(), 200) }
