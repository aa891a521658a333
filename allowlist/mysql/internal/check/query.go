package check

import (
	"slices"
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
)

// query checks what must be a query, and returns its columns. If it is the body of a CTE, that is self.
func (c *checker) query(n ast.Node, outer *scope.Scope, self *cte) []scope.Column {
	if c.Refused() {
		return nil
	}
	c.requireKnownFields(n)
	outerClause := c.clause
	outerCTEs := len(c.ctes)

	var output []scope.Column
	switch n := n.(type) {
	case *ast.SelectStmt:
		output = c.selectStatement(n, c.with(n.With, outer, self))
	case *ast.SetOprStmt:
		c.requireKnownFields(n.SelectList)
		output = c.setOperation(n.SelectList.Selects, n.OrderBy, c.with(n.With, outer, self), self)
		c.limit(n.Limit)
	case *ast.SetOprSelectList:
		output = c.setOperation(n.Selects, n.OrderBy, c.with(ownWith(n), outer, self), self)
		c.limit(n.Limit)
	default:
		c.Refuse(dialect.NotOneQuery())
	}

	c.clause = outerClause
	c.ctes = c.ctes[:outerCTEs]
	return output
}

// ownWith returns the WITH of a query in brackets, unless the parser copied it from the SELECT in them.
func ownWith(n *ast.SetOprSelectList) *ast.WithClause {
	if inner, isSelect := n.Selects[0].(*ast.SelectStmt); isSelect && inner.With == n.With {
		return nil
	}
	return n.With
}

// setOperation checks the parts of a UNION, an INTERSECT or an EXCEPT, or one query in brackets. A
// recursive CTE gets its columns from the first part, so that the others can refer to it.
func (c *checker) setOperation(parts []ast.Node, order *ast.OrderByClause, outer *scope.Scope, self *cte) []scope.Column {
	for _, part := range parts {
		c.requireNoWithInBrackets(part)
	}
	firstTable := len(c.tables)
	output := c.query(parts[0], outer, self)
	if self != nil {
		c.defineCTE(self, output)
	}
	for _, part := range parts[1:] {
		output = scope.Combined(output, c.query(part, outer, nil))
		c.Spend(len(output))
		c.AddBranches(1)
	}
	if order != nil {
		last := lastSelect(parts)
		isOfAnother := func(use tableUse) bool { return use.query != last }
		c.Spend(len(c.tables) - firstTable)
		c.orderAfterParts(order, output, slices.DeleteFunc(slices.Clone(c.tables[firstTable:]), isOfAnother))
	}
	return output
}

// orderAfterParts checks the ORDER BY of a set operation, or of a query in brackets. It may use only
// their columns: with more, MariaDB can take a CTE for a table, and either server can crash.
func (c *checker) orderAfterParts(order *ast.OrderByClause, output []scope.Column, lastTables []tableUse) {
	before := c.queries + c.aggregates
	firstDoubt := len(c.doubts)
	c.orderBy(order, &scope.Scope{Aliases: output})
	if c.queries+c.aggregates > before {
		c.RefuseUnsupported("a subquery, an aggregate or a window in the ORDER BY of a UNION or of a query in brackets")
	}
	c.settle(c.doubts[firstDoubt:], lastTables) // a server may move it into the last part
}

func lastSelect(parts []ast.Node) ast.Node {
	last := parts[len(parts)-1]
	if list, isList := last.(*ast.SetOprSelectList); isList {
		return lastSelect(list.Selects)
	}
	return last
}

// selectStatement checks a SELECT, a TABLE or a VALUES, and returns its columns.
func (c *checker) selectStatement(n *ast.SelectStmt, outer *scope.Scope) []scope.Column {
	c.requireOnlyReads(n)
	c.Grow(selectSize)
	c.queries++
	c.visits++
	if n.Kind == ast.SelectStmtKindSelect {
		c.selects++
	}

	s := &scope.Scope{Outer: outer}
	firstDoubt := len(c.doubts)
	branchesBefore := c.Branches
	from := c.fromClause(n, s)
	branches := c.Branches - branchesBefore

	var output []scope.Column
	if n.Kind == ast.SelectStmtKindValues {
		output = c.values(n.Lists, s)
	} else {
		output = c.selectList(n.Fields.Fields, from, s)
	}

	start := c.PlanSize
	c.clausesAfterFrom(n, s, output)
	c.GrowByCopies(c.PlanSize-start, branches) // conditions are copied into each part of a UNION in FROM
	c.settle(c.doubts[firstDoubt:], from.tables)

	if isPlannedApart := n.Limit != nil; isPlannedApart {
		return scope.WithSize(output, 0)
	}
	return output
}

// requireOnlyReads refuses a SELECT that writes, locks, or changes how the server or the session works.
func (c *checker) requireOnlyReads(n *ast.SelectStmt) {
	locks := n.LockInfo != nil && n.LockInfo.LockType != ast.SelectLockNone
	if locks || n.SelectIntoOpt != nil {
		c.Refuse(dialect.NotOneQuery())
	}
	options := n.SelectStmtOpts
	if options == nil {
		return
	}
	c.requireKnownFields(options)
	hasHints := len(n.TableHints) > 0 || len(options.TableHints) > 0
	if hasHints || options.CalcFoundRows || options.Priority != mysql.NoPriority {
		c.RefuseUnsupported("a hint, a priority or SQL_CALC_FOUND_ROWS")
	}
}

// values checks the rows of a VALUES, and returns its columns.
func (c *checker) values(rows []*ast.RowExpr, s *scope.Scope) []scope.Column {
	c.clause = inOther
	start := c.PlanSize
	for _, row := range rows {
		c.expr(row, s)
	}
	columns := make([]scope.Column, len(rows[0].Values))
	for i := range columns {
		columns[i] = scope.Column{Name: "column_" + strconv.Itoa(i), Size: c.PlanSize - start}
	}
	return columns
}

// clausesAfterFrom checks the clauses that choose, group and sort the rows.
func (c *checker) clausesAfterFrom(n *ast.SelectStmt, s *scope.Scope, output []scope.Column) {
	s.Aliases = nil
	c.clause = inWhere
	c.expr(n.Where, s)

	s.Aliases = output
	c.clause = inKeys
	if n.GroupBy != nil {
		c.requireKnownFields(n.GroupBy)
		c.keys(n.GroupBy.Items, s)
	}
	for i := range n.WindowSpecs {
		c.window(&n.WindowSpecs[i], s)
	}
	if n.Having != nil {
		c.clause = inHaving
		c.expr(n.Having.Expr, s)
	}
	c.orderBy(n.OrderBy, s)
	c.limit(n.Limit)
}

// orderBy checks a query's ORDER BY, where a name by itself means an alias before it means a column.
func (c *checker) orderBy(order *ast.OrderByClause, s *scope.Scope) {
	if order == nil {
		return
	}
	for _, key := range order.Items {
		c.clause = inKeys
		if _, isName := key.Expr.(*ast.ColumnNameExpr); isName {
			c.clause = inSortName
		}
		c.expr(key.Expr, s)
	}
}

func (c *checker) keys(keys []*ast.ByItem, s *scope.Scope) {
	for _, key := range keys {
		c.expr(key.Expr, s)
	}
}

// limit checks a LIMIT, to which the grammar gives only numbers.
func (c *checker) limit(n *ast.Limit) {
	if n != nil {
		c.expr(n.Count, nil)
		c.expr(n.Offset, nil)
	}
}
