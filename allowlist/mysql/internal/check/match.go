package check

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// match checks MATCH … AGAINST.
//
// A server chooses the index by counting how many of the listed columns it has. So MATCH (a, a) searches
// an index on (a, hidden), whatever the grants say, and so do two aliases of a. A list must therefore
// name different columns, in a way that no alias can stand in for.
func (c *checker) match(n *ast.MatchAgainst, s *scope.Scope) {
	var earlier []string
	for _, name := range n.ColumnNames {
		c.reference(name, s)
		if c.Refused() {
			return
		}
		c.Spend(len(earlier))
		isRepeated := c.Rules.SameColumn.In(earlier, name.Name.O)
		if len(n.ColumnNames) > 1 && (isRepeated || !c.isTablesOwn(name, s)) {
			c.Refuse(refuse.New(sinksafe.CodeUnsupported,
				"MATCH must list each column once, as table.column, in the SELECT that has the table itself in FROM, and outside HAVING"))
		}
		earlier = append(earlier, name.Name.O)
	}
	c.expr(n.Against, s)
}

// isTablesOwn reports whether a name can only be a column of a listed table in the nearest FROM.
func (c *checker) isTablesOwn(n *ast.ColumnName, s *scope.Scope) bool {
	qualifier := scope.Name{Schema: n.Schema.O, Name: n.Table.O}
	isBare := qualifier.Name == ""
	if c.clause == inHaving || isBare && !c.clause.seesAllOfFrom() {
		return false
	}
	isOwn := false
	for _, r := range s.Relations {
		fits := isBare || c.IsNamed(r, qualifier)
		if !fits || c.Find(n.Name.O, r.Columns) == scope.NotFound {
			continue
		}
		if !r.IsTable {
			return false
		}
		isOwn = true
	}
	return isOwn
}
