package gate

import (
	"cmp"
	"fmt"
	"math/big"

	"github.com/sinksafe/sinksafe/internal/data"
)

// A Number is a bound or a choice. It is taken as the decimal that it prints as.
type Number interface{ int | int64 | uint64 | float64 }

// AtMost is met by a number up to limit, or a string that is exactly one. It compares
// exactly, and a number that a float64 would round to the other side is in doubt. Negative
// numbers are below any limit, so bound an amount from both sides.
func AtMost[N Number](path string, limit N) Condition { return bounded(path, "max", fmt.Sprint(limit)) }

// AtLeast is like [AtMost], for a number from limit on.
func AtLeast[N Number](path string, limit N) Condition {
	return bounded(path, "min", fmt.Sprint(limit))
}

// Above is like [AtMost], for a number greater than limit.
func Above[N Number](path string, limit N) Condition {
	return bounded(path, "above", fmt.Sprint(limit))
}

// Below is like [AtMost], for a number less than limit.
func Below[N Number](path string, limit N) Condition {
	return bounded(path, "below", fmt.Sprint(limit))
}

// A number has the two readings that a tool may give it.
type number struct {
	exact   *big.Rat
	rounded float64
}

func numberOf(v *data.Value) (n number, ok bool) {
	const exactBits = 53 // of a float64
	n.exact = v.Exact()
	switch {
	case n.exact == nil:
		return n, false
	case n.exact.IsInt() && n.exact.Num().BitLen() <= exactBits: // spares most calls a division
		n.rounded = float64(n.exact.Num().Int64())
	default:
		n.rounded, _ = n.exact.Float64()
	}
	return n, true
}

// A bound is one end of a range.
type bound struct {
	words            string
	lower, inclusive bool
	limit            number
}

// bounds has each kind by its key in a file.
var bounds = map[string]bound{
	"min":   {words: "at least", lower: true, inclusive: true},
	"max":   {words: "at most", inclusive: true},
	"above": {words: "above", lower: true},
	"below": {words: "below"},
}

func bounded(path, key, written string) Condition {
	limit, ok := numberOf(&data.Value{Kind: data.String, Text: written})
	b := bounds[key]
	b.limit = limit
	c := at(path, "be "+b.words+" "+written, numberKinds, b.judge)
	if !ok {
		return c.failing(fmt.Errorf("%q is not a plain number such as 5000 or 49.99", written))
	}
	c.bound = &b
	return c
}

func (b bound) judge(v *data.Value) outcomes {
	n, ok := numberOf(v)
	if !ok {
		return inDoubt
	}
	return outcomeOfNumber(b.admits(n.exact.Cmp(b.limit.exact)), b.admits(cmp.Compare(n.rounded, b.limit.rounded)))
}

// admits takes the result of comparing a number with the limit.
func (b bound) admits(order int) bool {
	if order == 0 {
		return b.inclusive
	}
	return (order > 0) == b.lower
}

// complement returns the bound of the numbers that b does not admit.
func (b bound) complement() bound {
	return bound{lower: !b.lower, inclusive: !b.inclusive, limit: b.limit}
}

// excludes reports whether no number is within both bounds.
func (b bound) excludes(other bound) bool {
	order := other.limit.exact.Cmp(b.limit.exact)
	return b.lower != other.lower && (!b.admits(order) || !other.admits(-order))
}
