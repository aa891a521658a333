// Package condition tests the arguments of a call for the gate's rules.
//
// A [Test] walks a path and judges each value there as met, unmet or in doubt; see [Outcomes].
// A [Conjunction] sums up the tests of one rule. The package has no logic of its own for paths,
// numbers, URLs or files: those are in packages data, netname and fsroot.
package condition

import (
	"fmt"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/match"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// A Test is one condition on a call's arguments. Its methods return changed copies.
type Test struct {
	// Demand tells the model what is wanted.
	Demand  string
	Negated bool

	// walk leads to the values that judge gets. It is Reads, unless judge looks within a value.
	walk  data.Selector
	judge func(*data.Value) Outcomes // before any negation

	// The rest describes the test, for the checks that a policy gets when it is loaded.

	Reads     data.Selector // has no steps if the application's code makes the test
	Kinds     []data.Kind   // of the values that can meet it, the usual one first
	Choices   []data.Value  // of [OneOf]
	IsPattern bool          // it comes from [Matches]
	bound     *bound        // of [Bounded]
}

// The kinds of value that can meet the tests.
var (
	TextKinds   = []data.Kind{data.String}
	NumberKinds = []data.Kind{data.Number, data.String}
	ScalarKinds = []data.Kind{data.String, data.Number, data.Bool}
)

// ParsePath reads a path as a policy writes it, and refuses one with a typo such as a curly quote.
func ParsePath(path string) (data.Selector, error) {
	if err := typo.InName(path); err != nil {
		return data.Selector{}, fmt.Errorf("the path %q %w", path, err)
	}
	return data.ParseSelector(path)
}

// newTest returns the test that judges each value at a path. must completes "the value must".
func newTest(path, must string, kinds []data.Kind, judge func(*data.Value) Outcomes) (Test, error) {
	selector, err := ParsePath(path)
	if err != nil {
		return Test{}, err
	}
	return Test{
		Demand: strings.TrimSuffix(path, "?") + " must " + must,
		walk:   selector,
		judge:  judge,
		Reads:  selector,
		Kinds:  kinds,
	}, nil
}

// Text returns the test that is met by a string that matches. must completes "the value must".
func Text(path, must string, matches func(string) match.Result) (Test, error) {
	return newTest(path, must, TextKinds, func(v *data.Value) Outcomes { return judgeText(v, matches) })
}

func judgeText(v *data.Value, matches func(string) match.Result) Outcomes {
	if v.Kind != data.String {
		return InDoubt
	}
	switch matches(v.Text) {
	case match.Yes:
		return Met
	case match.No:
		return Unmet
	}
	return InDoubt
}

// Not returns the opposite test.
func (t Test) Not() Test {
	t.Demand = strings.Replace(t.Demand, " must ", " must not ", 1)
	t.Negated = !t.Negated
	return t
}

// Apply returns what the test makes of a call's arguments.
func (t *Test) Apply(arguments *data.Value) Outcomes {
	return t.oriented(judgeEach(t.walk, arguments, t.judge))
}

// Judge returns what the test makes of one value at its path.
func (t *Test) Judge(v *data.Value) Outcomes { return t.oriented(t.judge(v)) }

// Answer returns the outcome of a test that the application's code has made.
func (t *Test) Answer(holds bool) Outcomes { return t.oriented(outcomeOf(holds)) }

// oriented applies the test's negation, if it has one.
func (t *Test) oriented(found Outcomes) Outcomes {
	if t.Negated {
		return found.negated()
	}
	return found
}

// judgeEach judges every value at a path. It adds doubt if a tool could read other values there.
func judgeEach(path data.Selector, from *data.Value, judge func(*data.Value) Outcomes) Outcomes {
	found := Absent
	complete := path.Walk(from, func(v *data.Value) { found |= judge(v) })
	if !complete {
		found |= InDoubt
	}
	return found
}
