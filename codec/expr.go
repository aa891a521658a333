package codec

import (
	"math"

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
	return e.root.value(vars)
}

// A term is a call if it has one, else a variable if it has a name, else a number.
type term struct {
	call   func([]float64) float64
	args   []*term
	name   string
	number float64
}

// value refuses any step that is not finite, so 1/(1/0) is not zero.
func (t *term) value(vars map[string]float64) (float64, error) {
	x := t.number
	switch {
	case t.call != nil:
		args := make([]float64, len(t.args))
		for i, arg := range t.args {
			var err error
			if args[i], err = arg.value(vars); err != nil {
				return 0, err
			}
		}
		x = t.call(args)
	case t.name != "":
		var ok bool
		if x, ok = vars[t.name]; !ok {
			return 0, refuse.New(sinksafe.CodeInvalidValue, "the variable %s has no value", t.name)
		}
	}
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, refuse.New(sinksafe.CodeNotFinite, "%q gives no finite number here: look for a division by zero, an overflow or an argument out of range", t.name)
	}
	return x, nil
}
