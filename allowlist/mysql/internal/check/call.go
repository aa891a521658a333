package check

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
)

// call checks a call of a function that is no aggregate. spelling.go checks how it was written.
func (c *checker) call(n *ast.FuncCallExpr, s *scope.Scope) {
	c.requireListed(scope.Name{Schema: n.Schema.O, Name: n.FnName.O})
	if n.FnName.L == ast.Nullif && len(n.Args) > 0 { // it both compares and returns its first argument
		c.repeated(n.Args[0], 1, s)
		c.exprs(s, n.Args[1:]...)
		return
	}
	c.exprs(s, n.Args...)
}

func (c *checker) aggregate(n *ast.AggregateFuncExpr, s *scope.Scope) {
	c.requireListed(scope.Name{Name: n.F})
	c.aggregates++
	outside := c.clause
	if outside == inHaving {
		c.clause = inKeys
	}
	c.exprs(s, n.Args...)
	if n.Order != nil {
		c.keys(n.Order.Items, s)
	}
	c.clause = outside
}

func (c *checker) windowCall(n *ast.WindowFuncExpr, s *scope.Scope) {
	c.requireListed(scope.Name{Name: n.Name})
	c.aggregates++
	if strings.EqualFold(n.Name, ast.AggFuncGroupConcat) { // the parser drops its ORDER BY, and no server has it
		c.RefuseUnsupported("GROUP_CONCAT with OVER")
	}
	c.exprs(s, n.Args...)
	c.window(&n.Spec, s)
}

// window checks what is in OVER (…) or WINDOW name AS (…).
func (c *checker) window(n *ast.WindowSpec, s *scope.Scope) {
	c.requireKnownFields(n)
	outside := c.clause
	c.clause = inKeys
	if n.PartitionBy != nil {
		c.keys(n.PartitionBy.Items, s)
	}
	if n.OrderBy != nil {
		c.keys(n.OrderBy.Items, s)
	}
	if n.Frame != nil {
		c.exprs(s, n.Frame.Extent.Start.Expr, n.Frame.Extent.End.Expr)
	}
	c.clause = outside
}

// requireListed checks the name that the parser gives a function.
func (c *checker) requireListed(name scope.Name) {
	isBuiltIn := name.Schema == "" && kindOf(name.Name) != unlisted
	if !isBuiltIn && !c.policy.adds(name) {
		c.Refuse(dialect.MySQL.NoFunction("function", dotted(name)))
	}
}
