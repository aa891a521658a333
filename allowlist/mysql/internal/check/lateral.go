package check

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// derived checks a subquery in FROM, and returns its columns. Only a LATERAL one sees the items before
// it, as does the stand-in for a JSON_TABLE. Which of those a server lets it see does not matter: a name
// from outside its own FROM is in doubt.
func (c *checker) derived(query ast.Node, from *fromClause, s *scope.Scope) []scope.Column {
	lateral, isLateral := c.takeLateral(query)
	if !isLateral {
		return c.query(query, s.Outer, nil)
	}
	before := c.queries + c.aggregates + 1 // for the subquery itself
	columns := c.query(query, &scope.Scope{Outer: s.Outer, Relations: s.Relations}, nil)
	if lateral.JSONColumns == nil {
		return columns
	}

	if c.queries+c.aggregates > before { // they can crash MariaDB
		c.Refuse(refuse.New(sinksafe.CodeUnsupported, "JSON_TABLE cannot take a subquery, an aggregate or a window; compute the document in a WITH"))
	}
	from.jsonTables++
	return scope.Named(lateral.JSONColumns)
}

// takeLateral reports whether a subquery is a lateral one, and notes that this one is in FROM.
func (c *checker) takeLateral(query ast.Node) (syntax.Lateral, bool) {
	if len(c.standIns.Laterals) == 0 {
		return syntax.Lateral{}, false
	}
	fields := resultFields(query)
	if len(fields) == 0 {
		return syntax.Lateral{}, false
	}
	offset := c.tokens.SelectBefore(fields[0].Offset)
	lateral, isLateral := c.standIns.Laterals[offset]
	delete(c.standIns.Laterals, offset)
	return lateral, isLateral
}

// settleStandIns checks that what the tree lacks meant what it was taken for.
func (c *checker) settleStandIns() {
	if len(c.standIns.Laterals) > 0 {
		c.RefuseUnsupported("JSON_TABLE or LATERAL outside FROM")
	}
	for _, name := range c.standIns.DroppedNames {
		c.settle([]doubt{{name: name}}, c.tables)
	}
}
