package codec

import (
	"math/big"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// An Expr is the proof that an [Arith] accepted a formula. It has no loops, so
// evaluating it takes time in proportion to its length.
type Expr struct {
	by   *arithRules
	root *term
}

// Policy returns the policy that accepted e.
func (e Expr) Policy() Arith { return Arith{e.by} }

// Value is how a sink reads the proof; programs call sink.Eval's Eval, which
// documents it.
func (e Expr) Value(vars map[string]float64) (float64, error) {
	if e.by == nil {
		return 0, refuse.Zero()
	}
	x, err := e.root.value(vars)
	if err != nil {
		return 0, err
	}
	return toFloat(x), nil
}

// A term is a call if it has one, else a variable if it has a name, else a number.
type term struct {
	call   func([]*big.Rat) *big.Rat
	args   []*term
	name   string
	number *big.Rat
}

// value refuses any step that is not finite, so 1/(1/0) is not zero.
func (t *term) value(vars map[string]float64) (*big.Rat, error) {
	x := t.number
	switch {
	case t.call != nil:
		args := make([]*big.Rat, len(t.args))
		for i, arg := range t.args {
			var err error
			args[i], err = arg.value(vars)
			if err != nil {
				return nil, err
			}
		}
		x = t.call(args)
	case t.name != "":
		given, ok := vars[t.name]
		if !ok {
			return nil, refuse.New(sinksafe.CodeInvalidValue, "the variable %s has no value", t.name)
		}
		x = fromFloat(given)
	}
	x = bounded(x)
	if x == nil {
		return nil, refuse.New(sinksafe.CodeNotFinite, "%q gives no finite number here: look for a division by zero, an overflow or an argument out of range", t.name)
	}
	return x, nil
}
