package check

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Postgres plans a query by copying: a subquery's expression to each use of its column, a CTE to
// each use of its name, a condition to each part of a UNION, and an operand to each comparison of
// a BETWEEN. Nested copies multiply, so a short query can take gigabytes before its first row.
//
// The check therefore counts the nodes that the query would have after the copying. Where a
// copy depends on the planner's choice, it counts the copy.
const (
	maxPlanSize = 500_000

	selectSize = 50 // planning one SELECT takes about the memory of this many nodes
	tableSize  = 20

	maxRowFields = 1664 // in Postgres
)

// grow adds nodes to the plan.
func (c *checker) grow(nodes int) { c.growByCopies(nodes, 1) }

// growByCopies adds copies of some nodes to the plan. The counts saturate, so that they cannot overflow.
func (c *checker) growByCopies(nodes, copies int) {
	added := min(nodes, maxPlanSize) * copies
	c.planSize = min(c.planSize+added, maxPlanSize+1)
	if c.planSize > maxPlanSize && !c.refused() {
		c.refuse(refuse.New(sinksafe.CodeTooDeep,
			"the query would be too large to plan, since nested parts are repeated at each use; simplify it, or put its steps in WITH name AS MATERIALIZED (…)"))
	}
}

// growByComparisons counts the further copies of an operator's operands. The parser makes two
// comparisons of a BETWEEN and four if it is SYMMETRIC, and one for each item of an IN, unless
// their type allows an array.
func (c *checker) growByComparisons(operation *syntax.Node, leftSize, rightSize int) {
	kind := operation.Get("kind")
	switch {
	case strings.HasSuffix(kind, "BETWEEN_SYM"):
		c.growByCopies(leftSize, 3)
		c.grow(rightSize)
	case strings.HasSuffix(kind, "BETWEEN"):
		c.grow(leftSize)
	case kind == "AEXPR_IN":
		items := operation.Child("rexpr").List("items")
		c.growByCopies(leftSize, len(items))
	}
}

// addBranches counts more parts of set operations.
func (c *checker) addBranches(n int) { c.branches = min(c.branches+n, maxPlanSize) }

// measuredExpr checks an expression, and returns how many nodes it adds to the plan.
func (c *checker) measuredExpr(n *syntax.Node, s *scope) int {
	start := c.planSize
	c.expr(n, s)
	return c.planSize - start
}

// sizeOf returns the size of the largest column that could have the name.
func sizeOf(name string, columns []column) int {
	size := 0
	for _, col := range columns {
		if col.name == name || col.isUnknown() {
			size = max(size, col.size)
		}
	}
	return size
}

// sizeInScope returns the size of the largest column that a bare name could mean.
func (c *checker) sizeInScope(name string, s *scope) int {
	size := 0
	for level := s; level != nil && !c.refused(); level = level.outer {
		for _, r := range level.relations {
			if !r.isTable { // a table's columns have no size
				size = max(size, sizeOf(name, r.columns))
			}
		}
		if level.outer != nil && c.findInScope(name, level) == foundVisible {
			break
		}
	}
	return size
}

func largestSize(columns []column) int {
	size := 0
	for _, col := range columns {
		size = max(size, col.size)
	}
	return size
}

// withSize returns a copy of the columns in which all have one size.
func withSize(columns []column, size int) []column {
	resized := slices.Clone(columns)
	for i := range resized {
		resized[i].size = size
	}
	return resized
}

// combinedColumns returns the columns of a set operation. Each has its name from the left side,
// and its size from the larger.
func combinedColumns(left, right []column) []column {
	aligned := len(left) == len(right) && !anyGuessed(left) && !anyGuessed(right)
	largestOnRight := largestSize(right)
	columns := slices.Clone(left)
	for i := range columns {
		if aligned {
			columns[i].size = max(left[i].size, right[i].size)
		} else {
			columns[i].size = max(left[i].size, largestOnRight)
		}
	}
	return columns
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
