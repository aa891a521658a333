// Package ecma matches the regular expressions of JSON Schema, which are those of ECMA-262 with
// the u flag. Like a browser, it also takes a needless escape such as \_ and a stray brace.
//
// A pattern is translated into a syntax that two engines read alike. Package regexp runs it if
// it can, in linear time. Only lookaround, backreferences, counts above 1,000 and some Unicode
// properties go to regexp2, which backtracks and is therefore bounded by a [Budget].
//
// Start at [Compile], then translate.go.
package ecma

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/sinksafe/sinksafe/internal/contain"
)

const (
	// maxMatchTime bounds one match that backtracks, and maxTotalTime all those of a [Budget].
	maxMatchTime = 250 * time.Millisecond
	maxTotalTime = 500 * time.Millisecond
	// maxStackSlots bounds the memory of one match to 32 MiB.
	maxStackSlots = 4 << 20
)

// A Pattern is safe for concurrent use.
type Pattern struct {
	source string
	// Exactly one of these is set.
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

// pythonsEnd matches \Z, which is Go's \z, unless its backslash is escaped.
var pythonsEnd = regexp.MustCompile(`((?:^|[^\\])(?:\\\\)*)\\Z`)

// Compile compiles a pattern. One that is not ECMA-262 but is Go's, as with (?i), \A or
// [[:alpha:]], has Go's meaning, and may end with Python's \Z.
func Compile(source string) (*Pattern, error) {
	t, err := translate(source)
	if err != nil {
		linear, goErr := regexp.Compile(pythonsEnd.ReplaceAllString(source, `$1\z`))
		if goErr != nil {
			return nil, err
		}
		return &Pattern{source: source, linear: linear}, nil
	}
	if !t.needsBacktracking {
		if linear, err := regexp.Compile(t.forGo()); err == nil {
			return &Pattern{source: source, linear: linear}, nil
		}
	}
	backtracking, err := contain.Call(func() (*regexp2.Regexp, error) {
		return regexp2.Compile(t.forRegexp2(), regexp2.OptionMaxBacktrackingStackSize(maxStackSlots))
	})
	if err != nil { // whose text quotes the translation
		return nil, errors.New("it has an unknown Unicode property, or a count that is too large")
	}
	backtracking.MatchTimeout = maxMatchTime
	return &Pattern{source: source, backtracking: backtracking}, nil
}

// String returns the pattern as it was given.
func (p *Pattern) String() string { return p.source }

// IsPlain reports whether a pattern has only what every dialect reads alike: characters, classes,
// groups, alternatives, anchors, and greedy repeats with small counts.
func IsPlain(source string) bool {
	t, err := translate(source)
	return err == nil && !t.needsBacktracking && !t.isFancy
}

// IsStandard reports whether JavaScript certainly takes a pattern under the u flag. [Compile] takes more.
func IsStandard(source string) bool {
	t, err := translate(source)
	return err == nil && !t.isLenient
}

// A Budget bounds the time that the matches of one call may spend on backtracking. The zero
// Budget is ready for use.
type Budget struct {
	spent time.Duration
	err   error
}

// Match reports whether the pattern matches anywhere in text. Once [Budget.Err] is set its answers
// mean nothing, so the caller must then refuse whatever it was judging.
func (b *Budget) Match(p *Pattern, text string) bool {
	if p.linear != nil {
		return p.linear.MatchString(text)
	}
	if b.err != nil {
		return false
	}
	began := time.Now()
	matches, err := contain.Call(func() (bool, error) { return p.backtracking.MatchString(text) })
	b.spent += time.Since(began)
	if err != nil || b.spent > maxTotalTime {
		b.err = fmt.Errorf("takes too long to check against the pattern %.200s", p.source)
	}
	return matches
}

// Err names the pattern for which the time or the memory ran out, or is nil.
func (b *Budget) Err() error { return b.err }
