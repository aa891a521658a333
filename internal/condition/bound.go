package condition

import (
	"cmp"
	"fmt"

	"github.com/sinksafe/sinksafe/internal/data"
)

// A Comparison says on which side of a limit a number must be.
type Comparison struct {
	words     string // for the model
	isLower   bool   // the limit is the lower end of the range
	inclusive bool
}

// The comparisons.
var (
	AtLeast = Comparison{words: "at least", isLower: true, inclusive: true}
	AtMost  = Comparison{words: "at most", inclusive: true}
	Above   = Comparison{words: "above", isLower: true}
	Below   = Comparison{words: "below"}
)

// Bounded returns the test that is met by a number that compares so with the limit.
func Bounded(path string, comparison Comparison, limit string) (Test, error) {
	readings, isNumber := (&data.Value{Kind: data.String, Text: limit}).Readings()
	b := &bound{Comparison: comparison, limit: readings}
	test, err := newTest(path, "be "+comparison.words+" "+limit, NumberKinds, b.judge)
	if err != nil {
		return Test{}, err
	}
	if !isNumber {
		return Test{}, fmt.Errorf("%q is not a plain number such as 5000 or 49.99", limit)
	}
	test.bound = b
	return test, nil
}

// A bound is one end of a range.
type bound struct {
	Comparison
	limit data.Readings
}

func (b bound) judge(v *data.Value) Outcomes {
	number, ok := v.Readings()
	if !ok {
		return InDoubt
	}
	metAsWritten := b.admits(number.AsWritten.Compare(b.limit.AsWritten))
	metIfRounded := b.admits(cmp.Compare(number.Rounded, b.limit.Rounded))
	return outcomeOfNumber(metAsWritten, metIfRounded)
}

// admits takes -1, 0 or 1 for a number that is below, at or above the limit.
func (c Comparison) admits(order int) bool {
	switch {
	case order == 0:
		return c.inclusive
	case c.isLower:
		return order > 0
	}
	return order < 0
}

// complement returns the bound of the numbers that b does not admit.
func (b bound) complement() bound {
	opposite := Comparison{isLower: !b.isLower, inclusive: !b.inclusive}
	return bound{Comparison: opposite, limit: b.limit}
}

// excludes reports whether no number is within both bounds.
func (b bound) excludes(other bound) bool {
	if b.isLower == other.isLower {
		return false
	}
	order := other.limit.AsWritten.Compare(b.limit.AsWritten)
	return !b.admits(order) || !other.admits(-order)
}
