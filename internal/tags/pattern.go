package tags

import (
	"fmt"
	"regexp"

	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Pattern is a regular expression that must match a whole value.
type Pattern struct {
	whole  *regexp.Regexp
	source string
}

// NewPattern compiles re, with its anchors implied.
func NewPattern(re string) (*Pattern, error) {
	// Compiled alone first, since "a)|(b" is valid only once it is wrapped.
	whole, err := regexp.Compile(re)
	if err == nil {
		whole, err = regexp.Compile(`\A(?:` + re + `)\z`)
	}
	if err != nil {
		return nil, fmt.Errorf("pattern: %w", err)
	}
	return &Pattern{whole, re}, nil
}

// Match reports whether the pattern matches all of value.
func (p *Pattern) Match(value string) bool { return p.whole.MatchString(value) }

// String returns the expression as it was given.
func (p *Pattern) String() string { return p.source }

// Demand says to the model what the pattern asks.
func (p *Pattern) Demand() string { return "must match " + refuse.Clip(p.source, 200) }
