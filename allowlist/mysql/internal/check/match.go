package check

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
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
	var earlierSources []allowlist.Column
	for _, name := range n.ColumnNames {
		c.reference(name, s)
		if c.Refused() {
			return
		}
		c.Spend(len(earlier))
		sources := c.sourcesOf(name.Name.O, s)
		isEarlier := func(source allowlist.Column) bool { return slices.Contains(earlierSources, source) }
		isRepeated := c.Rules.SameColumn.In(earlier, name.Name.O) || slices.ContainsFunc(sources, isEarlier)
		if len(n.ColumnNames) > 1 && (isRepeated || !c.isTablesOwn(name, s)) {
			c.Refuse(refuse.New(sinksafe.CodeUnsupported,
				"MATCH must list each column once, as table.column, in the SELECT that has the table itself in FROM, and outside HAVING"))
		}
		earlier = append(earlier, name.Name.O)
		earlierSources = append(earlierSources, sources...)
	}
	c.expr(n.Against, s)
}

// sourcesOf returns what the columns of a name in the nearest FROM copy, since a view can give one column two names.
func (c *checker) sourcesOf(name string, s *scope.Scope) []allowlist.Column {
	var found []allowlist.Column
	for _, use := range c.tables {
		c.Spend(len(s.Relations) + len(use.listed.sources))
		if c.Refused() || !slices.Contains(s.Relations, use.Relation) {
			continue
		}
		for column, sources := range use.listed.sources {
			if c.Rules.SameColumn(column, name) {
				found = append(found, sources...)
			}
		}
	}
	return found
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
