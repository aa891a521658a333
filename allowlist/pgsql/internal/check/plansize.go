package check

import (
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// Package scope bounds the size of the plan. Beyond the copies that every planner makes, Postgres
// copies an operand to each comparison of a BETWEEN or an IN, and a row to each of its fields.
const (
	selectSize = 50 // planning one SELECT takes about the memory of this many nodes
	tableSize  = 20

	maxRowFields = 1664 // in Postgres
)

// growByComparisons counts the further copies of an operator's operands. The parser makes two
// comparisons of a BETWEEN and four if it is SYMMETRIC, and one for each item of an IN, unless
// their type allows an array.
func (c *checker) growByComparisons(operation *syntax.Node, leftSize, rightSize int) {
	kind := operation.Get("kind")
	switch {
	case strings.HasSuffix(kind, "BETWEEN_SYM"):
		c.GrowByCopies(leftSize, 3)
		c.Grow(rightSize)
	case strings.HasSuffix(kind, "BETWEEN"):
		c.Grow(leftSize)
	case kind == "AEXPR_IN":
		items := operation.Child("rexpr").List("items")
		c.GrowByCopies(leftSize, len(items))
	}
}

// measuredExpr checks an expression, and returns how many nodes it adds to the plan.
func (c *checker) measuredExpr(n *syntax.Node, s *scope.Scope) int {
	start := c.PlanSize
	c.expr(n, s)
	return c.PlanSize - start
}

// minMaxAggregates are those that an index can answer.
var minMaxAggregates = dialect.Words("min max bool_and bool_or every")

// countMinMax returns how many more times the planner plans a UNION in FROM: once for each
// min or max, to see if an index answers it, unless there is a GROUP BY or a join.
func countMinMax(query *syntax.Node) int {
	from := query.List("fromClause")
	hasOneSource := len(from) == 1 && from[0].Unwrap().Key != "JoinExpr"
	if !hasOneSource || query.Has("groupClause") {
		return 0
	}
	count := 0
	for _, clause := range []string{"targetList", "havingClause", "sortClause"} {
		count += countMinMaxIn(query.Field(clause))
	}
	return count
}

// countMinMaxIn leaves out window functions and subqueries.
func countMinMaxIn(n *syntax.Node) int {
	count := 0
	function := n.Field("funcname").LastName()
	if minMaxAggregates[function] && !n.Has("over") {
		count++
	}
	for i := range n.Items {
		if n.Items[i].Key != "SelectStmt" {
			count += countMinMaxIn(&n.Items[i])
		}
	}
	return count
}
