package dialect

import (
	"fmt"

	"github.com/sinksafe/sinksafe/allowlist"
)

// AnyColumn is the source of a column that could hold the data of any other.
var AnyColumn = allowlist.Column{}

// WholeTable returns the column that stands for all those of a table.
func WholeTable(schema, table string) allowlist.Column {
	return allowlist.Column{Schema: schema, Table: table}
}

// ColumnOf returns the full name of one of a table's columns.
func ColumnOf(table allowlist.Table, name string) allowlist.Column {
	return allowlist.Column{Schema: table.Schema, Table: table.Name, Name: name}
}

// A Lineage says where the columns of a database get their data. A dialect records each
// direct flow, and the Lineage follows them to find all that a hidden column reaches.
type Lineage struct {
	columns []allowlist.Column
	flows   map[allowlist.Column][]flow
	sharing map[allowlist.Column][]allowlist.Column // for a whole table, those that share rows with it
}

// A flow is one direct source of a column.
type flow struct {
	source   allowlist.Column
	computed bool // by a view
}

// NewLineage returns a lineage in which the columns of the tables have no source.
func NewLineage(tables []allowlist.Table) *Lineage {
	l := &Lineage{
		flows:   map[allowlist.Column][]flow{},
		sharing: map[allowlist.Column][]allowlist.Column{},
	}
	for _, table := range tables {
		for _, name := range table.Columns {
			column := ColumnOf(table, name)
			l.columns = append(l.columns, column)
			l.Holds(WholeTable(table.Schema, table.Name), column)
		}
	}
	return l
}

// Holds records that a column copies another, or stores what was made of it.
func (l *Lineage) Holds(column, source allowlist.Column) {
	l.flows[column] = append(l.flows[column], flow{source: source})
}

// HoldsInEach records that every column of a table holds the data of a source.
func (l *Lineage) HoldsInEach(table allowlist.Table, source allowlist.Column) {
	for _, name := range table.Columns {
		l.Holds(ColumnOf(table, name), source)
	}
}

// Computes records that a view computes a column from another.
func (l *Lineage) Computes(column, source allowlist.Column) {
	l.flows[column] = append(l.flows[column], flow{source: source, computed: true})
}

// ShareRows records that one of two whole tables shows rows of the other, under the same
// column names. It is not transitive: two partitions of one table share no row.
func (l *Lineage) ShareRows(a, b allowlist.Column) {
	l.sharing[a] = append(l.sharing[a], b)
	l.sharing[b] = append(l.sharing[b], a)
}

// Annotate fills in the Sources of the tables. With trustViews, what a view computes has none.
func (l *Lineage) Annotate(tables []allowlist.Table, trustViews bool) {
	for i := range tables {
		table := &tables[i]
		for _, name := range table.Columns {
			sources := l.sources(ColumnOf(*table, name), trustViews)
			if len(sources) == 0 {
				continue
			}
			if table.Sources == nil {
				table.Sources = map[string][]allowlist.Column{}
			}
			table.Sources[name] = sources
		}
	}
}

// Exposed returns a problem for each visible column that holds a hidden column's data.
func (l *Lineage) Exposed(policy allowlist.Catalog, same SameName) []error {
	if len(policy.Hidden) == 0 {
		return nil
	}
	const trustViews = true // the policy lists them
	var problems []error
	for _, column := range l.columns {
		hidden, found := firstAmong(policy.Hidden, l.sources(column, trustViews), same)
		if !found {
			continue
		}
		table, isListed := Find(policy.Tables, column.Schema, column.Table, same)
		if isListed && same.In(table.Columns, column.Name) {
			problems = append(problems, fmt.Errorf("%s shows the data of the hidden column %s; hide it too", dotted(column), dotted(hidden)))
		}
	}
	return problems
}

// sources returns the other columns whose data a column holds, directly or through others.
func (l *Lineage) sources(column allowlist.Column, trustViews bool) []allowlist.Column {
	var found []allowlist.Column
	seen := map[allowlist.Column]bool{column: true}
	followed := map[allowlist.Column]bool{}

	var follow func(allowlist.Column)
	follow = func(start allowlist.Column) {
		if followed[start] {
			return
		}
		followed[start] = true
		for _, reached := range l.withShared(start) {
			if !seen[reached] {
				seen[reached] = true
				found = append(found, reached)
			}
			for _, flow := range l.flows[reached] {
				isTrusted := flow.computed && trustViews
				if !isTrusted {
					follow(flow.source)
				}
			}
		}
	}
	follow(column)
	return found
}

// withShared returns a column, and those of its name in the tables that share rows with its own.
func (l *Lineage) withShared(column allowlist.Column) []allowlist.Column {
	all := []allowlist.Column{column}
	for _, shared := range l.sharing[WholeTable(column.Schema, column.Table)] {
		shared.Name = column.Name
		all = append(all, shared)
	}
	return all
}

// firstAmong returns the first hidden column that is among the sources, and reports whether there is one.
func firstAmong(hidden, sources []allowlist.Column, same SameName) (allowlist.Column, bool) {
	for _, column := range hidden {
		for _, source := range sources {
			if source == AnyColumn || sameColumn(source, column, same) {
				return column, true
			}
		}
	}
	return allowlist.Column{}, false
}

func sameColumn(a, b allowlist.Column, same SameName) bool {
	return same(a.Name, b.Name) && same(a.Table, b.Table) && same(a.Schema, b.Schema)
}

func dotted(c allowlist.Column) string { return c.Schema + "." + c.Table + "." + c.Name }
