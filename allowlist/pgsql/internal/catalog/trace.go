package catalog

import (
	"cmp"
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// An origin is a column from which a query's output gets its data.
type origin struct {
	column allowlist.Column
	use    use
}

// A use is what a query does with a column on the way to its output.
type use uint8

const (
	computed use = iota
	copied       // with at most a cast or a collation
)

// allColumns stands for a whole row, in place of a column's name.
const allColumns = syntax.Star

// A tracer follows one output column of a view back to the tables. It reads the definition as
// the server prints it, with stars expanded and names qualified. It ignores scopes, so where
// two things have one name it follows both, and finds too much rather than too little.
type tracer struct {
	fromItems []*syntax.Node // of every FROM
	ctes      []*syntax.Node
	opaque    map[syntax.Name]bool // the functions that could read anything

	seen    map[step]bool
	origins []origin
}

// A step is a column that has been followed into an item of FROM.
type step struct {
	item   *syntax.Node
	column string
	use    use
}

// traceQuery returns the origins of each of a query's columns.
func traceQuery(query string, columns int, opaque map[syntax.Name]bool) [][]origin {
	origins := make([][]origin, columns)
	tree, err := syntax.Parse(query)
	if err != nil { // it is too deep, or newer than the parser
		for i := range origins {
			origins[i] = []origin{{dialect.AnyColumn, computed}}
		}
		return origins
	}
	defer tree.Release()

	fromItems, ctes := findSources(tree.Statement)
	for position := range origins {
		t := tracer{fromItems: fromItems, ctes: ctes, opaque: opaque, seen: map[step]bool{}}
		t.output(tree.Statement, position, copied)
		origins[position] = t.origins
	}
	return origins
}

// findSources returns all that a name in a statement can refer to, at any depth.
func findSources(statement *syntax.Node) (fromItems, ctes []*syntax.Node) {
	statement.Walk(func(n *syntax.Node) {
		switch n.Key {
		case "CommonTableExpr":
			ctes = append(ctes, n)
		case "RangeVar", "RangeSubselect", "RangeFunction", "RangeTableFunc", "JsonTable":
			fromItems = append(fromItems, n)
		case "JoinExpr":
			if n.Has("alias") || n.Has("join_using_alias") {
				fromItems = append(fromItems, n)
			}
		}
	})
	return fromItems, ctes
}

// output follows one column of a SELECT, through each part of a UNION.
func (t *tracer) output(query *syntax.Node, position int, how use) {
	if query.IsSetOperation() {
		t.output(query.Field("larg"), position, how)
		t.output(query.Field("rarg"), position, how)
		return
	}
	targets := query.List("targetList")
	if position >= len(targets) { // it is a VALUES
		t.expression(query, computed)
		return
	}

	value := targets[position].Unwrap().Child("val")
	for value.Key == "TypeCast" || value.Key == "CollateClause" {
		value = value.Child("arg")
	}
	if value.Key != "ColumnRef" {
		how = computed
	}
	t.expression(value, how)
	value.Walk(func(n *syntax.Node) {
		usesNamedWindow := n.Key == "over" && (n.Has("name") || n.Has("refname"))
		if usesNamedWindow {
			t.expression(query.Field("windowClause"), computed)
		}
	})
}

// expression follows every name in expr.
func (t *tracer) expression(expr *syntax.Node, how use) {
	expr.Walk(func(n *syntax.Node) {
		switch n.Key {
		case "FuncCall":
			function := n.FunctionName()
			function.Schema = cmp.Or(function.Schema, syntax.BuiltInSchema)
			if t.opaque[function] {
				t.origins = append(t.origins, origin{dialect.AnyColumn, computed})
			}
		case "ColumnRef":
			t.reference(n.Field("fields").Names(), how)
		}
	})
}

// reference follows a column, or with a star a whole row, into each item of FROM that could have it.
func (t *tracer) reference(parts []string, how use) {
	column := parts[len(parts)-1]
	isBare := len(parts) == 1
	for _, item := range t.fromItems {
		if isBare || isCalled(item, parts[len(parts)-2]) {
			t.fromItem(item, column, how)
		}
	}
}

// isCalled reports whether a qualifier is the name of an item of FROM.
func isCalled(item *syntax.Node, qualifier string) bool {
	name := cmp.Or(item.Alias(), item.Get("relname"))
	usingAlias := item.Field("join_using_alias").Get("aliasname")
	return qualifier == name || qualifier == usingAlias
}

// fromItem follows a column into one item of FROM.
func (t *tracer) fromItem(item *syntax.Node, column string, how use) {
	this := step{item, column, how}
	if t.seen[this] {
		return
	}
	t.seen[this] = true

	aliases := item.ColumnAliases()
	if item.Key == "RangeSubselect" {
		t.subquery(item.Child("subquery"), aliases, column, how)
		return
	}
	if slices.Contains(aliases, column) { // which column it is depends on their order
		column = allColumns
	}
	switch item.Key {
	case "RangeVar":
		t.table(item.TableName(), column, how)
	case "JoinExpr":
		t.fromItem(item.Child("larg"), column, how)
		t.fromItem(item.Child("rarg"), column, how)
	case "RangeTableSample":
		t.fromItem(item.Child("relation"), column, how)
	default: // a function
		t.expression(item, computed)
	}
}

// table follows a column into a table. A name with no schema is the system's, or a CTE's.
func (t *tracer) table(name syntax.Name, column string, how use) {
	if name.Schema != "" {
		source := allowlist.Column{Schema: name.Schema, Table: name.Name, Name: column}
		t.origins = append(t.origins, origin{source, how})
		return
	}
	if statistics[name.Name] {
		t.origins = append(t.origins, origin{dialect.AnyColumn, how})
	}
	for _, cte := range t.ctes {
		if cte.Get("ctename") == name.Name {
			t.cte(cte, column, how)
		}
	}
}

// cte follows a column into a CTE. Those that SEARCH and CYCLE add are made of the others.
func (t *tracer) cte(cte *syntax.Node, column string, how use) {
	query := cte.Child("ctequery")
	t.subquery(query, cte.Field("aliascolnames").Names(), column, how)

	sequence := cte.Field("search_clause").Get("search_seq_column")
	path := cte.Field("cycle_clause").Get("cycle_path_column")
	if column == allColumns || column == sequence || column == path {
		t.expression(query, computed)
	}
}

// subquery follows a column into a subquery, whose first columns may have aliases.
func (t *tracer) subquery(query *syntax.Node, aliases []string, column string, how use) {
	first := query // which names the columns
	for first.IsSetOperation() {
		first = first.Field("larg")
	}
	if first.Has("valuesLists") {
		t.expression(query, computed)
		return
	}
	for position, name := range outputNames(first, aliases) {
		if name == column || column == allColumns {
			t.output(query, position, how)
		}
	}
}

// outputNames returns the names of a SELECT's columns, of which the first may have aliases.
func outputNames(query *syntax.Node, aliases []string) []string {
	names := slices.Clone(aliases)
	targets := query.List("targetList")
	for i := len(aliases); i < len(targets); i++ {
		target := targets[i].Unwrap()
		implied := syntax.ColumnName(target.Child("val"), nil)
		names = append(names, cmp.Or(target.Get("name"), implied))
	}
	return names
}
