package arith

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Parse returns the formula in source, which may use the named variables, or a rejection.
func Parse(source string, vars []string) (*Formula, error) {
	tree, err := parseSyntax(source)
	if err != nil {
		return nil, err
	}
	c := converter{vars: vars, source: []rune(tree.Source.String())}
	return c.convert(tree.Node)
}

// IsVariableName reports whether a formula would read name as one variable.
func IsVariableName(name string) bool {
	tree, err := parseSyntax(name)
	if err != nil {
		return false
	}
	identifier, ok := tree.Node.(*ast.IdentifierNode)
	return ok && identifier.Value == name
}

// A converter copies the parser's tree into a Formula. It refuses each kind of node that it
// does not list.
type converter struct {
	vars   []string
	source []rune // the parser counts positions in runes
}

func (c *converter) convert(node ast.Node) (*Formula, error) {
	switch node := node.(type) {
	case *ast.IntegerNode:
		return &Formula{number: big.NewRat(int64(node.Value), 1)}, nil
	case *ast.FloatNode:
		return &Formula{number: c.decimal(node)}, nil
	case *ast.IdentifierNode:
		return c.identifier(node.Value)
	case *ast.UnaryNode:
		return c.operation(signs, node.Operator, node.Node)
	case *ast.BinaryNode:
		return c.operation(operators, node.Operator, node.Left, node.Right)
	case *ast.BuiltinNode:
		return c.operation(functions, node.Name, node.Arguments...)
	case *ast.CallNode:
		if callee, ok := node.Callee.(*ast.IdentifierNode); ok {
			return c.operation(functions, callee.Value, node.Arguments...)
		}
	}
	return nil, refuse.New(sinksafe.CodeUnsupported, "the formula is not arithmetic; %s", grammar)
}

// decimal returns a number with all the digits that were written, of which the parser keeps about 16.
func (c *converter) decimal(node *ast.FloatNode) *big.Rat {
	location := node.Location()
	written := string(c.source[location.From:location.To])
	number := data.Value{Kind: data.Number, Text: strings.ReplaceAll(written, "_", "")}
	if exact := number.Exact(); exact != nil {
		return exact
	}
	return fromFloat(node.Value)
}

func (c *converter) identifier(name string) (*Formula, error) {
	if slices.Contains(c.vars, name) {
		return &Formula{name: name}, nil
	}
	if constant, ok := constants[name]; ok {
		return &Formula{number: fromFloat(constant)}, nil
	}
	known := slices.Concat(c.vars, []string{"pi", "e"})
	return nil, refuse.New(sinksafe.CodeNotListed, "%s is not a variable; the names are %s", refuse.Quote(name), refuse.List(known))
}

func (c *converter) operation(available map[string]function, name string, args ...ast.Node) (*Formula, error) {
	f, ok := available[name]
	if !ok {
		known := slices.Sorted(maps.Keys(available))
		return nil, refuse.New(sinksafe.CodeNotListed, "%s is not available; use one of %s", refuse.Quote(name), refuse.List(known))
	}
	if len(args) < f.minArgs || len(args) > f.maxArgs {
		return nil, refuse.New(sinksafe.CodeSyntax, "%s cannot take %d arguments", name, len(args))
	}
	operands := make([]*Formula, len(args))
	for i, arg := range args {
		operand, err := c.convert(arg)
		if err != nil {
			return nil, err
		}
		operands[i] = operand
	}
	return &Formula{name: name, operation: f.call, operands: operands}, nil
}
