package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// fromItem checks one item of FROM, and adds its relations to s. While it runs, s holds what
// LATERAL can see.
func (c *checker) fromItem(n *syntax.Node, s *scope.Scope) {
	if c.Refused() {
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
		c.RefuseUnsupported(n.Key)
	}
}

// addRelation adds a relation to s, under the aliases that its item of FROM gives it.
func (c *checker) addRelation(s *scope.Scope, item *syntax.Node, r *scope.Relation) {
	if item.Has("alias") {
		r.Name = scope.Name{Name: item.Alias()}
		aliases := item.ColumnAliases()
		r.Columns = c.Rename(r.Columns, aliases)
		renamesTable := len(aliases) > 0 && (item.Key == "RangeVar" || item.Key == "JoinExpr")
		c.reach.AnyName = c.reach.AnyName || renamesTable
	}
	s.Relations = append(s.Relations, r)
}

// table checks a name in FROM: the nearest CTE that has it, or else a listed table.
func (c *checker) table(n *syntax.Node, s *scope.Scope) *scope.Relation {
	written := n.TableName()
	found := c.FindCTE(scope.Name(written), s)
	if found != nil {
		return &scope.Relation{Name: scope.Name(written), Columns: c.UseCTE(found)}
	}

	c.Grow(tableSize)
	name := c.policy.resolveTable(written)
	columns := c.policy.columns[name]
	if columns == nil || n.Has("catalogname") {
		dotted := n.Get("catalogname") + "." + written.Schema + "." + written.Name
		c.Refuse(dialect.NoTable(strings.TrimLeft(dotted, "."), c.policy.spelt))
	}
	table := c.Table(scope.Name(name), columns)
	c.noteTable(table, n, s)
	return table
}

// derivedTable checks a subquery in FROM. Only with LATERAL does it see the items before it.
func (c *checker) derivedTable(n *syntax.Node, s *scope.Scope) *scope.Relation {
	visible := s.Outer
	if n.Has("lateral") {
		visible = s
	}
	return &scope.Relation{Columns: c.statement(n.Child("subquery"), visible, nil)}
}

// tableSample checks TABLESAMPLE, whose arguments see no item of this FROM.
func (c *checker) tableSample(n *syntax.Node, s *scope.Scope) {
	c.requireListed(samplingKind, n.Field("method"))
	outside := &scope.Scope{Outer: s.Outer}
	c.expr(n.Field("args"), outside)
	c.expr(n.Field("repeatable"), outside)
	c.fromItem(n.Child("relation"), s)
	c.noteSample(n)
}

// tableFunctions checks one function in FROM, or several in ROWS FROM.
func (c *checker) tableFunctions(n *syntax.Node, s *scope.Scope) *scope.Relation {
	start := c.PlanSize
	c.expr(n.Field("functions"), s)
	c.expr(n.Field("coldeflist"), s)

	r := new(scope.Relation)
	entries := n.List("functions")
	for i := range entries {
		pair := entries[i].Unwrap().List("items")
		call := pair[0].Unwrap()
		ownDefinitions := pair[1].Unwrap().List("items")
		if call.Key != "FuncCall" && !n.Has("alias") { // its name is not always known, and could mask an outer one
			c.RefuseUnsupported("an expression in FROM without an alias")
		}

		name := syntax.ColumnName(call, c.subqueryNames)
		r.Name.Name = cmp.Or(r.Name.Name, name)
		if len(entries) == 1 && n.Has("alias") {
			name = n.Alias()
		}
		definitions := slices.Concat(n.List("coldeflist"), ownDefinitions)
		r.Columns = c.Append(r.Columns, c.columnsOfCall(call, name, definitions, s)...)
	}
	if n.Has("ordinality") {
		r.Columns = c.Append(r.Columns, scope.Column{Name: ordinalityColumn, Shape: plain})
	}
	r.Columns = scope.WithSize(r.Columns, c.PlanSize-start) // a call on constants is replaced by its value
	return r
}

// ordinalityColumn is the column that WITH ORDINALITY adds.
const ordinalityColumn = "ordinality"

// columnsOfCall returns the columns of a call in FROM. If it gives a scalar, that has scalarName.
func (c *checker) columnsOfCall(call *syntax.Node, scalarName string, definitions []syntax.Node, s *scope.Scope) []scope.Column {
	if len(definitions) > 0 {
		return c.definedColumns(definitions)
	}
	if call.Key != "FuncCall" {
		return columnsOfShape(c.shapeOf(call, s), scalarName)
	}
	function := call.FunctionName()
	arguments := call.List("args")
	if function == (syntax.Name{Name: "unnest"}) && len(arguments) > 1 { // which stands for a call on each
		var columns []scope.Column
		for i := range arguments {
			element := elementOf(c.shapeOf(arguments[i].Unwrap(), s))
			columns = c.Append(columns, columnsOfShape(element, function.Name)...)
		}
		return columns
	}
	return columnsOfShape(c.shapeOf(call, s), cmp.Or(scalarOutputs[function.Name], scalarName))
}

// definedColumns returns those of a list such as AS t(a integer, b text).
func (c *checker) definedColumns(definitions []syntax.Node) []scope.Column {
	columns := make([]scope.Column, len(definitions))
	for i := range definitions {
		definition := definitions[i].Unwrap()
		columns[i].Name = definition.Get("colname")
		columns[i].Shape = c.policy.shapeOfType(definition.Field("typeName").Type())
	}
	return columns
}
