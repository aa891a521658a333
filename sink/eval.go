package sink

import (
	"context"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/internal/access"
)

// Eval evaluates checked formulas.
type Eval struct{ core *core }

// NewEval returns a sink for formulas.
func NewEval(opts ...Option) *Eval { return &Eval{newCore(opts)} }

// AllowEval permits Eval on the formulas that a accepts.
func (e *Eval) AllowEval(a codec.Arith) capability.Permit {
	return capability.NewPermit(e.core, "eval.eval", a)
}

// Eval returns the value of expr. It refuses if vars lacks a variable that the
// formula uses, or if any step is infinite or not a number.
func (e *Eval) Eval(ctx context.Context, g capability.Grant, expr codec.Expr, vars map[string]float64) (float64, error) {
	return run(ctx, call{e.core, g, e.AllowEval(expr.Policy()), ""}, func() (float64, error) {
		return access.Read(expr).Eval(vars)
	})
}
