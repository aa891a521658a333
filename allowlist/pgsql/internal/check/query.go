package check

import (
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// knownClauses are the fields of a SELECT that query checks. INTO and FOR UPDATE are not among them.
var knownClauses = dialect.Words(`withClause op all larg rarg valuesLists distinctClause targetList fromClause whereClause
	groupClause groupDistinct havingClause windowClause sortClause limitOffset limitCount limitOption`)

// statement checks what must be a SELECT, and returns its columns. If it is the body of a CTE, that is self.
func (c *checker) statement(n *syntax.Node, outer *scope.Scope, self *cte) []scope.Column {
	if n.Key != "SelectStmt" {
		c.Refuse(dialect.NotOneQuery())
	}
	return c.query(n, outer, self)
}

// query checks a SELECT, a VALUES or a set operation, and returns its columns.
func (c *checker) query(n *syntax.Node, outer *scope.Scope, self *cte) []scope.Column {
	for i := range n.Items {
		if !knownClauses[n.Items[i].Key] {
			c.Refuse(dialect.NotOneQuery())
		}
	}
	if c.Refused() {
		return nil
	}
	if n.Has("withClause") {
		outer = c.with(n.Field("withClause"), outer)
	}
	c.Grow(selectSize)

	s := &scope.Scope{Outer: outer, IsGrouped: n.Has("groupClause")}
	var output []scope.Column
	switch {
	case n.IsSetOperation():
		output = c.setOperation(n, outer, self)
	case n.Has("valuesLists"):
		output = c.values(n.Field("valuesLists"), s)
	}
	branches := c.fromClause(n, s)

	start := c.PlanSize
	output = c.selectList(output, n.List("targetList"), s)
	c.clausesAfterFrom(n, s, output)
	c.GrowByCopies(c.PlanSize-start, branches) // they are copied into each part of a UNION in FROM

	isPlannedApart := n.Has("limitCount") || n.Has("limitOffset")
	if isPlannedApart {
		return scope.WithSize(output, 0)
	}
	return output
}

// setOperation checks both sides of a UNION, an INTERSECT or an EXCEPT. A recursive CTE gets its
// columns from the left side, so that the right one can refer to it.
func (c *checker) setOperation(n *syntax.Node, outer *scope.Scope, self *cte) []scope.Column {
	left := c.query(n.Field("larg"), outer, nil)
	if self != nil {
		c.defineCTE(self, left)
	}
	right := c.query(n.Field("rarg"), outer, nil)
	c.AddBranches(1)
	return scope.Combined(left, right)
}

// values checks the rows of a VALUES, and returns its columns.
func (c *checker) values(rows *syntax.Node, s *scope.Scope) []scope.Column {
	size := c.measuredExpr(rows, s)
	if len(rows.Items) > 1 { // several rows are scanned, not copied
		size = 0
	}
	firstRow := rows.Items[0].Unwrap().List("items")
	columns := make([]scope.Column, len(firstRow))
	for i := range columns {
		columns[i] = scope.Column{Name: "column" + strconv.Itoa(i+1), Size: size}
	}
	columns = withShape(columns, c.plainIfAll(rows.Items, s))
	return columns
}

// fromClause checks the FROM of a SELECT, and returns how many branches of set operations it has.
func (c *checker) fromClause(n *syntax.Node, s *scope.Scope) int {
	start := c.PlanSize
	branchesBefore := c.Branches
	items := n.List("fromClause")
	for i := range items {
		c.fromItem(items[i].Unwrap(), s)
	}
	branches := c.Branches - branchesBefore
	if branches > 0 {
		c.GrowByCopies(c.PlanSize-start, countMinMax(n))
	}
	return branches
}

// selectList checks what a SELECT gives, and appends its columns to output.
func (c *checker) selectList(output []scope.Column, targets []syntax.Node, s *scope.Scope) []scope.Column {
	for i := range targets {
		target := targets[i].Unwrap()
		value := target.Child("val")
		if isStar(value) {
			output = c.Append(output, c.starInSelectList(target, s)...)
			continue
		}
		size := c.measuredExpr(target.Field("val"), s)
		if expandsFields(value) {
			output = c.Append(output, scope.WithSize(c.expandedFields(value, s), size)...)
			continue
		}
		added := c.columnOfTarget(target)
		added.Size = size
		added.Shape = c.shapeOf(value, s)
		output = c.Append(output, added)
	}
	return output
}

// columnOfTarget names an item of a select list, which must have been checked.
func (c *checker) columnOfTarget(target *syntax.Node) scope.Column {
	value := target.Child("val")
	if target.Has("name") {
		return scope.Column{Name: target.Get("name")}
	}
	name := syntax.ColumnName(value, c.subqueryNames)
	if name == syntax.UnknownName {
		return scope.Unknown
	}
	return scope.Column{Name: name}
}

// clausesAfterFrom checks the clauses that choose, group and sort the rows.
func (c *checker) clausesAfterFrom(n *syntax.Node, s *scope.Scope, output []scope.Column) {
	for i := range n.Items {
		clause := &n.Items[i]
		switch clause.Key {
		case "whereClause", "havingClause", "windowClause", "limitOffset", "limitCount":
			c.expr(clause, s)
		case "groupClause":
			c.groupKeys(clause.Items, s, output)
		case "distinctClause", "sortClause":
			for j := range clause.Items {
				c.sortKey(&clause.Items[j], s, output)
			}
		}
	}
}

// sortKey checks a key of ORDER BY or DISTINCT ON, where a bare name means an output column
// before it means anything else.
func (c *checker) sortKey(key *syntax.Node, s *scope.Scope, output []scope.Column) {
	if sortBy := key.Unwrap(); sortBy.Key == "SortBy" {
		c.part(sortBy.Field("useOp"), s)
		key = sortBy.Field("node")
	}
	name := key.BareName()
	if name == "" {
		c.expr(key, s)
		return
	}
	inOutput := c.Find(name, output)
	if inOutput != scope.FoundVisible {
		c.bareReference(name, s, inOutput)
	}
}

// groupKeys checks GROUP BY, where a bare name means an input column first, and an output column next.
func (c *checker) groupKeys(keys []syntax.Node, s *scope.Scope, output []scope.Column) {
	for i := range keys {
		key := &keys[i]
		inner := key.Unwrap()
		name := key.BareName()
		isBracketedList := inner.Key == "RowExpr" && strings.Contains(inner.Get("row_format"), "IMPLICIT")
		switch {
		case inner.Key == "GroupingSet":
			c.groupKeys(inner.List("content"), s, output)
		case isBracketedList:
			c.groupKeys(inner.List("args"), s, output)
		case name != "" && c.FindInLevel(name, s) != scope.FoundHidden:
			c.noteBareName(name, s)
			c.sortKey(key, s, output)
		default:
			c.expr(key, s)
		}
	}
}
