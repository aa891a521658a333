// Package arith parses and evaluates the formulas of codec.Arith.
//
// Start at [Parse], which copies the tree of a general expression parser into a [Formula]
// that can hold only arithmetic. syntax.go and separators.go refuse text that the parser
// would misread. functions.go lists every operation, and exact.go and roots.go compute them
// on fractions. Throughout, a nil *big.Rat stands for a result that is not a finite number.
package arith

import (
	"math/big"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Formula is an operation on other formulas, a variable or a number. It never changes.
type Formula struct {
	name string // of the operation or the variable; empty for a number

	operation func(operands []*big.Rat) *big.Rat
	operands  []*Formula

	number *big.Rat
}

// Eval returns the float64 that is nearest to the value of f.
func (f *Formula) Eval(vars map[string]float64) (float64, error) {
	exact, err := f.finiteValue(vars)
	if err != nil {
		return 0, err
	}
	return toFloat(exact), nil
}

// finiteValue is applied to every step, so that 1/(1/0) is refused and is not zero.
func (f *Formula) finiteValue(vars map[string]float64) (*big.Rat, error) {
	value, err := f.value(vars)
	if err != nil {
		return nil, err
	}
	value = bounded(value)
	if value == nil {
		return nil, refuse.New(sinksafe.CodeNotFinite, "%q gives no finite number here: look for a division by zero, an overflow or an argument out of range", f.name)
	}
	return value, nil
}

func (f *Formula) value(vars map[string]float64) (*big.Rat, error) {
	switch {
	case f.operation != nil:
		return f.applyOperation(vars)
	case f.name != "":
		given, ok := vars[f.name]
		if !ok {
			return nil, refuse.New(sinksafe.CodeInvalidValue, "the variable %s has no value", f.name)
		}
		return fromFloat(given), nil
	}
	return f.number, nil
}

func (f *Formula) applyOperation(vars map[string]float64) (*big.Rat, error) {
	values := make([]*big.Rat, len(f.operands))
	for i, operand := range f.operands {
		value, err := operand.finiteValue(vars)
		if err != nil {
			return nil, err
		}
		values[i] = value
	}
	return f.operation(values), nil
}
