package pgsql

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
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

	maxFields = 1664 // of a row, in Postgres
)

// grow adds nodes to the plan, some number of times.
func (c *checker) grow(nodes, times int) {
	c.planSize = min(c.planSize+min(nodes, maxPlanSize)*times, maxPlanSize+1)
	if c.planSize > maxPlanSize && c.refusal == nil {
		c.refuse(refuse.New(sinksafe.CodeTooDeep,
			"the query would be too large to plan, since nested parts are repeated at each use; simplify it, or put its steps in WITH name AS MATERIALIZED (…)"))
	}
}

// addBranches counts more parts of set operations.
func (c *checker) addBranches(n int) { c.branches = min(c.branches+n, maxPlanSize) }

// measure returns how many nodes check adds to the plan.
func (c *checker) measure(check func()) int {
	before := c.planSize
	check()
	return c.planSize - before
}

// sizeOf returns the size of the largest column that could have the name.
func sizeOf(name string, columns []column) int {
	size := 0
	for _, col := range columns {
		if col.name == name || isUnknown(col) {
			size = max(size, col.size)
		}
	}
	return size
}

// sizeIn returns the size of the largest column that a bare name could mean.
func (c *checker) sizeIn(name string, s *scope) int {
	size := 0
	for ; s != nil && c.refusal == nil; s = s.outer {
		for _, r := range s.relations {
			if !r.isTable {
				size = max(size, sizeOf(name, r.columns))
			}
		}
		if s.outer != nil && c.findAt(name, s) == visible {
			break
		}
	}
	return size
}

func largest(columns []column) int {
	size := 0
	for _, col := range columns {
		size = max(size, col.size)
	}
	return size
}

// resized returns the columns with one size.
func resized(columns []column, size int) []column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].size = size
	}
	return columns
}

// united returns the columns of a set operation. Each is as large as the larger side has it.
func united(left, right []column) []column {
	aligned := len(left) == len(right) && !slices.ContainsFunc(left, isGuessed) && !slices.ContainsFunc(right, isGuessed)
	anyOnRight := largest(right)
	columns := slices.Clone(left)
	for i := range columns {
		if aligned {
			columns[i].size = max(left[i].size, right[i].size)
		} else {
			columns[i].size = max(left[i].size, anyOnRight)
		}
	}
	return columns
}

// comparison checks the operands of an operator. The parser makes two comparisons of a BETWEEN
// and four if it is SYMMETRIC, and one for each item of an IN, unless their type allows an array.
func (c *checker) comparison(n *node, s *scope) {
	leftOperand, rightOperand := field(n, "lexpr"), field(n, "rexpr")
	left := c.measure(func() { c.expr(leftOperand, s) })
	right := c.measure(func() { c.expr(rightOperand, s) })
	switch kind := text(n, "kind"); {
	case strings.HasSuffix(kind, "BETWEEN_SYM"):
		c.grow(left, 3)
		c.grow(right, 1)
	case strings.HasSuffix(kind, "BETWEEN"):
		c.grow(left, 1)
	case kind == "AEXPR_IN":
		c.grow(left, len(list(unwrap(rightOperand), "items")))
	}
}

// extremesOf returns how many more times the planner plans a UNION in FROM: once for each
// min or max, to see if an index gives it, unless there is a GROUP BY or a join.
func extremesOf(query *node) int {
	from := list(query, "fromClause")
	if has(query, "groupClause") || len(from) != 1 || unwrap(&from[0]).Key == "JoinExpr" {
		return 0
	}
	count := 0
	var visit func(*node)
	visit = func(n *node) {
		if function := lastWord(list(n, "funcname")); extremes[function] && !has(n, "over") {
			count++
		}
		for i := range n.Items {
			if n.Items[i].Key != "SelectStmt" {
				visit(&n.Items[i])
			}
		}
	}
	visit(field(query, "targetList"))
	visit(field(query, "havingClause"))
	visit(field(query, "sortClause"))
	return count
}

// extremes are the aggregates that an index can give.
var extremes = map[string]bool{"min": true, "max": true, "bool_and": true, "bool_or": true, "every": true}
