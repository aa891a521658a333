// Package pattern has the regular expressions that must match a whole value: those of
// schema.Pattern and of the pattern tag.
package pattern

import (
	"fmt"
	"regexp"

	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxShownBytes bounds what a refusal shows of an expression.
const maxShownBytes = 200

// A Pattern is a regular expression that must match a whole value.
type Pattern struct {
	anchored *regexp.Regexp
	source   string
}

// Compile compiles source, with its anchors implied.
func Compile(source string) (*Pattern, error) {
	// Compile it alone first: "a)|(b" is valid once it is wrapped, and escapes the anchors.
	if _, err := regexp.Compile(source); err != nil {
		return nil, fmt.Errorf("pattern: %w", err)
	}
	anchored, err := regexp.Compile(`\A(?:` + source + `)\z`)
	if err != nil {
		return nil, fmt.Errorf("pattern: %w", err)
	}
	return &Pattern{anchored: anchored, source: source}, nil
}

// Match reports whether the pattern matches all of value.
func (p *Pattern) Match(value string) bool { return p.anchored.MatchString(value) }

// String returns the expression as it was given.
func (p *Pattern) String() string { return p.source }

// Reason returns what the model is told of a value that does not match.
func (p *Pattern) Reason() string { return "must match " + refuse.Clip(p.source, maxShownBytes) }
