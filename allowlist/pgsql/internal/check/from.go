package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// fromItem checks one item of FROM, and adds its relations to s. While it runs, s holds what
// LATERAL can see.
func (c *checker) fromItem(n *syntax.Node, s *scope) {
	if c.refused() {
		return
	}
	switch n.Key {
	case "RangeVar":
		c.addRelation(s, n, c.table(n, s))
	case "RangeSubselect":
		c.addRelation(s, n, c.derivedTable(n, s))
	case "RangeFunction":
		c.addRelation(s, n, c.tableFunctions(n, s))
	case "RangeTableSample":
		c.tableSample(n, s)
	case "JoinExpr":
		c.join(n, s)
	default:
		c.refuseUnsupported(n.Key)
	}
}

// addRelation adds a relation to s, under the aliases that its item of FROM gives it.
func (c *checker) addRelation(s *scope, item *syntax.Node, r relation) {
	if item.Has("alias") {
		r.name = syntax.Name{Name: item.Alias()}
		r.columns = c.rename(r.columns, item.ColumnAliases())
	}
	s.relations = append(s.relations, r)
}

// rename applies a list of column aliases. They go by position, which a policy
// does not know, so after a partial list any of the old names may remain.
func (c *checker) rename(columns []column, aliases []string) []column {
	if len(aliases) == 0 {
		return columns
	}
	c.requireNoneHidden(columns)
	renamed := withSize(columnsNamed(aliases), largestSize(columns))
	mayBePartial := len(aliases) < len(columns) || anyGuessed(columns)
	if mayBePartial {
		for _, old := range columns {
			renamed = c.appendColumns(renamed, column{name: old.name, guessed: true, size: old.size})
		}
	}
	return renamed
}

// table checks a name in FROM: the nearest CTE that has it, or else a listed table.
func (c *checker) table(n *syntax.Node, s *scope) relation {
	written := n.TableName()
	found := c.findCTE(written, s)
	if found != nil {
		columns := c.columnsOfCTE(found)
		c.grow(found.inlinedSize)
		c.addBranches(found.branches)
		return relation{name: written, columns: columns}
	}

	c.grow(tableSize)
	name := c.policy.resolveTable(written)
	columns := c.policy.columns[name]
	if columns == nil || n.Has("catalogname") {
		dotted := n.Get("catalogname") + "." + written.Schema + "." + written.Name
		c.refuse(dialect.NoTable(strings.TrimLeft(dotted, "."), c.policy.spelt))
	}
	return relation{name: name, columns: columns, isTable: true}
}

// derivedTable checks a subquery in FROM. Only with LATERAL does it see the items before it.
func (c *checker) derivedTable(n *syntax.Node, s *scope) relation {
	visible := s.outer
	if n.Has("lateral") {
		visible = s
	}
	return relation{columns: c.statement(n.Child("subquery"), visible, nil)}
}

// tableSample checks TABLESAMPLE, whose arguments see no item of this FROM.
func (c *checker) tableSample(n *syntax.Node, s *scope) {
	c.requireListed("sampling method", samplingMethods, n.Field("method"))
	outside := &scope{outer: s.outer}
	c.expr(n.Field("args"), outside)
	c.expr(n.Field("repeatable"), outside)
	c.fromItem(n.Child("relation"), s)
}

// tableFunctions checks one function in FROM, or several in ROWS FROM.
func (c *checker) tableFunctions(n *syntax.Node, s *scope) relation {
	start := c.planSize
	c.expr(n.Field("functions"), s)
	c.expr(n.Field("coldeflist"), s)

	var r relation
	entries := n.List("functions")
	for i := range entries {
		pair := entries[i].Unwrap().List("items")
		call := pair[0].Unwrap()
		ownDefinitions := pair[1].Unwrap().List("items")
		if call.Key != "FuncCall" && !n.Has("alias") { // its name is not always known, and could mask an outer one
			c.refuseUnsupported("an expression in FROM without an alias")
		}

		name := syntax.ColumnName(call, c.subqueryNames)
		r.name.Name = cmp.Or(r.name.Name, name)
		if len(entries) == 1 && n.Has("alias") {
			name = n.Alias()
		}
		definitions := slices.Concat(n.List("coldeflist"), ownDefinitions)
		r.columns = c.appendColumns(r.columns, columnsOfCall(call, name, definitions)...)
	}
	if n.Has("ordinality") {
		r.columns = c.appendColumns(r.columns, column{name: ordinalityColumn})
	}
	r.columns = withSize(r.columns, c.planSize-start) // a call on constants is replaced by its value
	return r
}

// ordinalityColumn is the column that WITH ORDINALITY adds.
const ordinalityColumn = "ordinality"

// columnsOfCall returns the columns of a call in FROM. If it gives a scalar, that has scalarName.
func columnsOfCall(call *syntax.Node, scalarName string, definitions []syntax.Node) []column {
	if len(definitions) > 0 {
		columns := make([]column, len(definitions))
		for i := range definitions {
			columns[i].name = definitions[i].Unwrap().Get("colname")
		}
		return columns
	}
	outputs, known := knownOutputs(call)
	switch {
	case !known:
		return []column{{name: scalarName, guessed: true}, unknownColumns}
	case outputs == nil:
		return []column{{name: scalarName}}
	}
	return columnsNamed(outputs)
}
