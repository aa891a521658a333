package codec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/arith"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// An Arith is the policy that accepts arithmetic and nothing else: numbers, its
// variables, the constants pi and e, the operators + - * / % ** ^, parentheses,
// and the functions
//
//	abs sign min max round floor ceil trunc sqrt cbrt pow exp hypot mod
//	ln log log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh degrees radians
//
// Both ** and ^ mean power; they group to the right and bind tighter than a
// minus sign. The remainder has the sign of the dividend. log is natural unless
// a second argument gives its base. round goes away from zero at a half, and
// takes a number of decimals as its second argument.
//
// Arithmetic is exact, on numbers as they are written and variables as they print:
// 7/2 is 3.5, and 0.1 + 0.2 is 0.3. The result is rounded to a float64, as is each
// irrational root, logarithm and the like, and a fraction of over 4096 bits. A number has
// no leading zero and no thousands separator. A formula is limited
// to 4 KiB and 64 levels of parentheses. The zero Arith refuses everything.
type Arith struct{ r *arithRules }

type arithRules struct{ vars []string }

// NewArith returns a policy whose formulas may use the named variables. A
// variable named pi or e replaces the constant.
func NewArith(vars ...string) (Arith, error) {
	for _, name := range vars {
		if !arith.IsVariableName(name) {
			return Arith{}, fmt.Errorf("codec: %q cannot name a variable: it must be an identifier that is not reserved", name)
		}
	}
	return Arith{&arithRules{slices.Clone(vars)}}, nil
}

// MustArith is like [NewArith] but panics on error.
func MustArith(vars ...string) Arith { return must.Get(NewArith(vars...)) }

// Describe tells a model what Check accepts.
func (a Arith) Describe() string {
	if a.r == nil {
		return ""
	}
	description := "A formula of numbers, + - * / % ^, parentheses, and functions such as sqrt, round, min and max."
	if len(a.r.vars) > 0 {
		description += " Its variables are " + strings.Join(a.r.vars, ", ") + "."
	}
	return description
}

// Check parses a formula.
func (a Arith) Check(source string) (Expr, error) {
	if a.r == nil {
		return Expr{}, refuse.Zero()
	}
	formula, err := arith.Parse(source, a.r.vars)
	if err != nil {
		return Expr{}, err
	}
	return Expr{formulaView: access.ViewOf(formula), by: a.r}, nil
}

// An Expr is the proof that an [Arith] accepted a formula, for sink.Eval.
//
// It guarantees that the formula holds only numbers, the policy's variables, and the operators
// and functions that Arith lists. It has no loops, so evaluating it takes time in proportion to
// its length. It does not promise that there is a result: 1/0 is refused when it is evaluated.
type Expr struct {
	formulaView
	by *arithRules
}

type formulaView = access.View[*arith.Formula]

// Policy returns the policy that accepted e.
func (e Expr) Policy() Arith { return Arith{e.by} }
