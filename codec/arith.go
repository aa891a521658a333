package codec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxFormulaBytes = 4096
	maxFormulaDepth = 64
	grammar         = "use only numbers, variables, + - * / % ** ^, parentheses and maths functions"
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
		if !isVariableName(name) {
			return Arith{}, fmt.Errorf("codec: %q cannot name a variable: it is not an identifier, or is a reserved word", name)
		}
	}
	return Arith{&arithRules{slices.Clone(vars)}}, nil
}

func isVariableName(name string) bool {
	tree, err := parseFormula(name)
	if err != nil {
		return false
	}
	id, ok := tree.Node.(*ast.IdentifierNode)
	return ok && id.Value == name
}

// MustArith is like [NewArith] but panics on error.
func MustArith(vars ...string) Arith { return must.Get(NewArith(vars...)) }

// Check parses a formula.
func (a Arith) Check(source string) (Expr, error) {
	if a.r == nil {
		return Expr{}, refuse.Zero()
	}
	tree, err := parseFormula(source)
	if err != nil {
		return Expr{}, err
	}
	r := formulaReader{vars: a.r.vars, source: []rune(tree.Source.String())}
	root, err := r.term(tree.Node)
	if err != nil {
		return Expr{}, err
	}
	return Expr{a.r, root}, nil
}

var (
	// The parser's language is larger than arithmetic, and some of the rest
	// leaves no trace in its tree: it would read 7 // 2 as 7 and a comment.
	notArithmetic = regexp.MustCompile(`//|/\*|[^\pL\pM0-9_.,+\-*/%^() \t\r\n]`)
	// 15% + 1 would otherwise be the remainder of 15 by +1.
	percentage   = regexp.MustCompile(`\S%\s*[-+*/)]|%\s*(?:[+*/)]|-\s|$)`)
	numberOrName = regexp.MustCompile(`[\pL\pM0-9_.]+`)
)

func parseFormula(source string) (*parser.Tree, error) {
	if len(source) > maxFormulaBytes {
		return nil, refuse.TooLarge("the formula", maxFormulaBytes)
	}
	if found := notArithmetic.FindString(source); found != "" {
		return nil, refuse.New(sinksafe.CodeUnsupported, "%s is not arithmetic; %s", refuse.Quote(found), grammar)
	}
	if percentage.MatchString(source) {
		return nil, refuse.New(sinksafe.CodeSyntax, "%% is the remainder, as in 7 %% (-2); write a percentage as 15/100")
	}
	err := checkSeparators(source)
	if err != nil {
		return nil, err
	}
	depth := 0
	for _, c := range source {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth > maxFormulaDepth {
			return nil, refuse.New(sinksafe.CodeTooDeep, "the formula has more than %d levels of parentheses", maxFormulaDepth)
		}
	}
	// The parser wants an integer to fit an int, which may have only 32 bits.
	source = numberOrName.ReplaceAllStringFunc(source, func(word string) string {
		if len(word) > 9 && strings.Trim(word, "0123456789") == "" {
			return word + ".0"
		}
		return word
	})

	tree, err := parser.Parse(source)
	if err == nil {
		return tree, nil
	}
	cause := "it cannot be read"
	if e, ok := errors.AsType[*file.Error](err); ok {
		cause = refuse.Clip(e.Message, 80)
	}
	return nil, refuse.New(sinksafe.CodeSyntax, "invalid formula: %s; %s", cause, grammar)
}

// A formulaReader copies the parser's tree into one that can only be arithmetic.
type formulaReader struct {
	vars   []string
	source []rune
}

// decimal returns a number with all the digits that were written, of which the parser keeps about 16.
func (r *formulaReader) decimal(n *ast.FloatNode) *big.Rat {
	at := n.Location()
	written := data.Value{Kind: data.Number, Text: strings.ReplaceAll(string(r.source[at.From:at.To]), "_", "")}
	return cmp.Or(written.Exact(), fromFloat(n.Value))
}

func (r *formulaReader) term(node ast.Node) (*term, error) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return &term{number: big.NewRat(int64(n.Value), 1)}, nil
	case *ast.FloatNode:
		return &term{number: r.decimal(n)}, nil
	case *ast.IdentifierNode:
		if slices.Contains(r.vars, n.Value) {
			return &term{name: n.Value}, nil
		}
		if c, ok := constants[n.Value]; ok {
			return &term{number: fromFloat(c)}, nil
		}
		return nil, refuse.New(sinksafe.CodeNotListed, "%s is not a variable; the names are %s",
			refuse.Quote(n.Value), refuse.List(slices.Concat(r.vars, []string{"pi", "e"})))
	case *ast.UnaryNode:
		return r.apply(signs, n.Operator, n.Node)
	case *ast.BinaryNode:
		return r.apply(operators, n.Operator, n.Left, n.Right)
	case *ast.BuiltinNode:
		return r.apply(functions, n.Name, n.Arguments...)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return r.apply(functions, callee.Value, n.Arguments...)
		}
	}
	return nil, refuse.New(sinksafe.CodeUnsupported, "the formula is not arithmetic; %s", grammar)
}

func (r *formulaReader) apply(table map[string]function, name string, args ...ast.Node) (*term, error) {
	f, ok := table[name]
	switch {
	case !ok:
		return nil, refuse.New(sinksafe.CodeNotListed, "%s is not available; use one of %s",
			refuse.Quote(name), refuse.List(slices.Sorted(maps.Keys(table))))
	case len(args) < f.least || len(args) > f.most:
		return nil, refuse.New(sinksafe.CodeSyntax, "%s cannot take %d arguments", name, len(args))
	}
	t := &term{name: name, call: f.call, args: make([]*term, len(args))}
	for i, arg := range args {
		var err error
		if t.args[i], err = r.term(arg); err != nil {
			return nil, err
		}
	}
	return t, nil
}
