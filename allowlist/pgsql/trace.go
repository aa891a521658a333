package pgsql

import (
	"cmp"
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
)

// An origin is a column that a query's output shows, or is computed from.
type origin struct {
	allowlist.Column
	copied bool
}

// A tracer follows one output column of a view back to the tables. It reads the definition as
// the server prints it, with stars expanded and names qualified. It ignores scopes, so where
// two things have one name it follows both, and finds too much rather than too little.
type tracer struct {
	sources []*node // the items of every FROM
	ctes    []*node
	opaque  map[name]bool // the functions that could read anything
	seen    map[step]bool
	origins []origin
}

// A step is a column that has been followed into an item of FROM.
type step struct {
	source *node
	column string
	copied bool
}

// traceQuery returns the origins of each of a query's columns.
func traceQuery(query string, columns int, opaque map[name]bool) [][]origin {
	parsed := trees.Get().(*tree)
	defer parsed.release()
	origins := make([][]origin, columns)
	statement, err := parsed.parse(query)
	if err != nil { // too deep, or newer than the parser
		for i := range origins {
			origins[i] = []origin{{Column: dialect.AnyColumn}}
		}
		return origins
	}

	t := tracer{opaque: opaque}
	walk(statement, func(n *node) {
		switch n.Key {
		case "CommonTableExpr":
			t.ctes = append(t.ctes, n)
		case "RangeVar", "RangeSubselect", "RangeFunction", "RangeTableFunc", "JsonTable":
			t.sources = append(t.sources, n)
		case "JoinExpr":
			if has(n, "alias") || has(n, "join_using_alias") {
				t.sources = append(t.sources, n)
			}
		}
	})
	for i := range origins {
		t.seen = map[step]bool{}
		t.origins = nil
		t.output(unwrap(statement), i, true)
		origins[i] = t.origins
	}
	return origins
}

// output follows one column of a SELECT, through each part of a UNION.
func (t *tracer) output(query *node, position int, copied bool) {
	if has(query, "larg") {
		t.output(field(query, "larg"), position, copied)
		t.output(field(query, "rarg"), position, copied)
		return
	}
	targets := list(query, "targetList")
	if position >= len(targets) { // VALUES
		t.expression(query, false)
		return
	}
	value := unwrap(field(unwrap(&targets[position]), "val"))
	for value.Key == "TypeCast" || value.Key == "CollateClause" {
		value = unwrap(field(value, "arg"))
	}
	t.expression(value, copied && value.Key == "ColumnRef")
	walk(value, func(n *node) {
		if n.Key == "over" && (has(n, "name") || has(n, "refname")) {
			t.expression(field(query, "windowClause"), false)
		}
	})
}

// expression follows every name in n.
func (t *tracer) expression(n *node, copied bool) {
	walk(n, func(n *node) {
		switch n.Key {
		case "FuncCall":
			function := qualified(words(list(n, "funcname")))
			function.schema = cmp.Or(function.schema, builtIn)
			if t.opaque[function] {
				t.origins = append(t.origins, origin{Column: dialect.AnyColumn})
			}
		case "ColumnRef":
			t.reference(words(list(n, "fields")), copied)
		}
	})
}

// reference follows a column, or with a star a whole row, into each item of FROM that could have it.
func (t *tracer) reference(parts []string, copied bool) {
	column := parts[len(parts)-1]
	for _, source := range t.sources {
		alias := text(field(source, "alias"), "aliasname")
		names := []string{cmp.Or(alias, text(source, "relname")), text(field(source, "join_using_alias"), "aliasname")}
		if len(parts) == 1 || slices.Contains(names, parts[len(parts)-2]) {
			t.source(source, column, copied)
		}
	}
}

// source follows a column into one item of FROM. The empty column is all of them.
func (t *tracer) source(n *node, column string, copied bool) {
	if t.seen[step{n, column, copied}] {
		return
	}
	t.seen[step{n, column, copied}] = true
	renamed := words(list(field(n, "alias"), "colnames"))
	if n.Key == "RangeSubselect" {
		t.derived(unwrap(field(n, "subquery")), renamed, column, copied)
		return
	}
	if slices.Contains(renamed, column) { // which column it is depends on their order
		column = ""
	}
	switch n.Key {
	case "RangeVar":
		t.table(n, column, copied)
	case "JoinExpr":
		t.source(unwrap(field(n, "larg")), column, copied)
		t.source(unwrap(field(n, "rarg")), column, copied)
	case "RangeTableSample":
		t.source(unwrap(field(n, "relation")), column, copied)
	default: // a function
		t.expression(n, false)
	}
}

// table follows a column into a table, or a CTE of its name.
func (t *tracer) table(n *node, column string, copied bool) {
	schema, relation := text(n, "schemaname"), text(n, "relname")
	switch {
	case schema != "":
		t.origins = append(t.origins, origin{allowlist.Column{Schema: schema, Table: relation, Name: column}, copied})
	case statistics[relation]:
		t.origins = append(t.origins, origin{dialect.AnyColumn, copied})
	}
	for _, cte := range t.ctes {
		if schema != "" || text(cte, "ctename") != relation {
			continue
		}
		query := unwrap(field(cte, "ctequery"))
		t.derived(query, words(list(cte, "aliascolnames")), column, copied)
		if column == text(field(cte, "search_clause"), "search_seq_column") || column == text(field(cte, "cycle_clause"), "cycle_path_column") {
			t.expression(query, false)
		}
	}
}

// derived follows a column into a subquery, whose first columns may be renamed.
func (t *tracer) derived(query *node, renamed []string, column string, copied bool) {
	first := query
	for has(first, "larg") {
		first = field(first, "larg")
	}
	names := renamed
	targets := list(first, "targetList")
	for i := len(renamed); i < len(targets); i++ {
		target := unwrap(&targets[i])
		implied, _ := new(checker).columnOf(unwrap(field(target, "val")))
		names = append(names, cmp.Or(text(target, "name"), implied.name))
	}
	if has(first, "valuesLists") {
		t.expression(query, false)
		return
	}
	for i, name := range names {
		if name == column || column == "" {
			t.output(query, i, copied)
		}
	}
}
