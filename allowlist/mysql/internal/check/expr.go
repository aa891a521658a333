package check

import (
	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
)

// expr checks an expression, which may be absent. It refuses any kind of node that it does not list.
func (c *checker) expr(n ast.ExprNode, s *scope.Scope) {
	if n == nil || c.Refused() {
		return
	}
	c.Grow(1)
	c.requireKnownFields(n)

	switch n := n.(type) {
	case *test_driver.ValueExpr, *ast.TimeUnitExpr, *ast.TrimDirectionExpr, *ast.GetFormatSelectorExpr:
		// These hold only data.
	case *ast.ColumnNameExpr:
		c.reference(n.Name, s)
	case *ast.PositionExpr:
		c.position(n, s)

	case *ast.FuncCallExpr:
		c.call(n, s)
	case *ast.AggregateFuncExpr:
		c.aggregate(n, s)
	case *ast.WindowFuncExpr:
		c.windowCall(n, s)
	case *ast.MatchAgainst:
		c.match(n, s)

	case *ast.SubqueryExpr:
		c.subquery(n, s)
	case *ast.ExistsSubqueryExpr:
		c.expr(n.Sel, s)
	case *ast.CompareSubqueryExpr:
		c.comparedWithSubquery(n.L, n.R, s)
	case *ast.PatternInExpr:
		c.in(n, s)

	case *ast.BinaryOperationExpr:
		c.exprs(s, n.L, n.R)
	case *ast.UnaryOperationExpr:
		c.expr(n.V, s)
	case *ast.ParenthesesExpr:
		c.expr(n.Expr, s)
	case *ast.BetweenExpr:
		c.exprs(s, n.Expr, n.Left, n.Right)
	case *ast.IsNullExpr:
		c.expr(n.Expr, s)
	case *ast.IsTruthExpr:
		c.expr(n.Expr, s)
	case *ast.PatternLikeOrIlikeExpr:
		c.like(n, s)
	case *ast.PatternRegexpExpr:
		c.exprs(s, n.Expr, n.Pattern)
	case *ast.FuncCastExpr:
		c.expr(n.Expr, s)
	case *ast.SetCollationExpr:
		c.expr(n.Expr, s)
	case *ast.RowExpr:
		c.exprs(s, n.Values...)
	case *ast.CaseExpr:
		c.comparedWithEach(n.Value, len(n.WhenClauses), s)
		c.expr(n.ElseClause, s)
		for _, when := range n.WhenClauses {
			c.exprs(s, when.Expr, when.Result)
		}
	case *ast.DefaultExpr, *ast.ValuesExpr:
		c.RefuseUnsupported("DEFAULT() or VALUES() of a column")
	default:
		c.refuseNode(n)
	}
}

func (c *checker) exprs(s *scope.Scope, all ...ast.ExprNode) {
	for _, n := range all {
		c.expr(n, s)
	}
}

// repeated checks an expression that a server uses in more places than one.
func (c *checker) repeated(n ast.ExprNode, copies int, s *scope.Scope) {
	start := c.PlanSize
	c.expr(n, s)
	c.GrowByCopies(c.PlanSize-start, copies)
}

// comparedWithEach checks the value before a list. MariaDB computes it once for each type in the list.
func (c *checker) comparedWithEach(value ast.ExprNode, items int, s *scope.Scope) {
	const comparedTypes = 5
	c.repeated(value, min(items, comparedTypes)-1, s)
}

// position checks a number in GROUP BY or ORDER BY, which stands for an item of the select list.
func (c *checker) position(n *ast.PositionExpr, s *scope.Scope) {
	c.expr(n.P, s)
	if 1 <= n.N && n.N <= len(s.Aliases) {
		c.Grow(s.Aliases[n.N-1].Size)
	}
}

// subquery checks a query in an expression, and returns its columns.
func (c *checker) subquery(n *ast.SubqueryExpr, s *scope.Scope) []scope.Column {
	branchesBefore := c.Branches
	output := c.query(n.Query, s, nil)
	c.Branches = branchesBefore // no condition from outside is copied into them
	return output
}

// comparedWithSubquery checks IN, ANY or ALL. The planner copies the value into each part of the
// subquery, and the subquery's columns into the conditions that compare them with it and with NULL.
func (c *checker) comparedWithSubquery(value, other ast.ExprNode, s *scope.Scope) {
	const copiesOfColumn = 3
	subquery, isSubquery := other.(*ast.SubqueryExpr)
	if !isSubquery {
		c.refuseNode(other)
		return
	}
	c.requireKnownFields(subquery)

	queriesBefore := c.queries
	for _, col := range c.subquery(subquery, s) {
		c.GrowByCopies(col.Size, copiesOfColumn)
	}
	c.repeated(value, c.queries-queriesBefore, s)
}

func (c *checker) in(n *ast.PatternInExpr, s *scope.Scope) {
	if n.Sel != nil {
		c.comparedWithSubquery(n.Expr, n.Sel, s)
	} else {
		c.comparedWithEach(n.Expr, len(n.List), s)
	}
	c.exprs(s, n.List...)
}

func (c *checker) like(n *ast.PatternLikeOrIlikeExpr, s *scope.Scope) {
	if !n.IsLike { // only the parser has it
		c.Refuse(dialect.MySQL.BadSyntax("there is no ILIKE"))
	}
	c.exprs(s, n.Expr, n.Pattern)
}
