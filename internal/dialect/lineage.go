package dialect

import (
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
)

// AnyColumn is the source of a column that could hold the data of any other.
var AnyColumn = allowlist.Column{}

// WholeTable returns the column that stands for all those of a table.
func WholeTable(schema, table string) allowlist.Column {
	return allowlist.Column{Schema: schema, Table: table}
}

// A Lineage says where the columns of a database get their data.
type Lineage struct {
	columns []allowlist.Column
	flows   map[allowlist.Column][]flow
	kin     map[allowlist.Column][]allowlist.Column // between whole tables
}

type flow struct {
	from     allowlist.Column
	computed bool // by a view
}

// NewLineage returns a lineage in which the columns of the tables have no source.
func NewLineage(tables []allowlist.Table) *Lineage {
	l := &Lineage{flows: map[allowlist.Column][]flow{}, kin: map[allowlist.Column][]allowlist.Column{}}
	for _, t := range tables {
		for _, name := range t.Columns {
			column := allowlist.Column{Schema: t.Schema, Table: t.Name, Name: name}
			l.columns = append(l.columns, column)
			l.Holds(WholeTable(t.Schema, t.Name), column)
		}
	}
	return l
}

// Holds records that a column copies another, or stores what was made of it.
func (l *Lineage) Holds(column, source allowlist.Column) {
	l.flows[column] = append(l.flows[column], flow{from: source})
}

// Computes records that a view computes a column from another.
func (l *Lineage) Computes(column, source allowlist.Column) {
	l.flows[column] = append(l.flows[column], flow{from: source, computed: true})
}

// ShareRows records that one of two whole tables shows rows of the other, under the same
// column names. It is not transitive: two partitions of one table share no row.
func (l *Lineage) ShareRows(a, b allowlist.Column) {
	l.kin[a] = append(l.kin[a], b)
	l.kin[b] = append(l.kin[b], a)
}

// sources returns the other columns whose data a column holds, at any remove.
func (l *Lineage) sources(column allowlist.Column, trustViews bool) []allowlist.Column {
	var found []allowlist.Column
	listed := map[allowlist.Column]bool{column: true}
	followed := map[allowlist.Column]bool{}
	var follow func(allowlist.Column)
	follow = func(start allowlist.Column) {
		if followed[start] {
			return
		}
		followed[start] = true
		for _, same := range l.withKin(start) {
			if !listed[same] {
				listed[same] = true
				found = append(found, same)
			}
			for _, f := range l.flows[same] {
				if !f.computed || !trustViews {
					follow(f.from)
				}
			}
		}
	}
	follow(column)
	return found
}

// withKin returns a column, and its namesakes in the tables that share rows with its own.
func (l *Lineage) withKin(column allowlist.Column) []allowlist.Column {
	all := []allowlist.Column{column}
	for _, namesake := range l.kin[WholeTable(column.Schema, column.Table)] {
		namesake.Name = column.Name
		all = append(all, namesake)
	}
	return all
}

// Annotate fills in the Sources of the tables. With trustViews, what a view computes has none.
func (l *Lineage) Annotate(tables []allowlist.Table, trustViews bool) {
	for i := range tables {
		t := &tables[i]
		for _, name := range t.Columns {
			sources := l.sources(allowlist.Column{Schema: t.Schema, Table: t.Name, Name: name}, trustViews)
			if len(sources) == 0 {
				continue
			}
			if t.Sources == nil {
				t.Sources = map[string][]allowlist.Column{}
			}
			t.Sources[name] = sources
		}
	}
}

// Exposed returns a problem for each visible column that holds a hidden column's data.
func (l *Lineage) Exposed(c allowlist.Catalog, same func(a, b string) bool) []error {
	var problems []error
	for _, column := range l.columns {
		if len(c.Hidden) == 0 || !isVisible(c.Tables, column, same) {
			continue
		}
		sources := l.sources(column, true)
		i := slices.IndexFunc(c.Hidden, func(hidden allowlist.Column) bool {
			return slices.ContainsFunc(sources, func(source allowlist.Column) bool {
				return source == AnyColumn || same(source.Name, hidden.Name) && same(source.Table, hidden.Table) && same(source.Schema, hidden.Schema)
			})
		})
		if i >= 0 {
			problems = append(problems, fmt.Errorf("%s shows the data of the hidden column %s; hide it too", dotted(column), dotted(c.Hidden[i])))
		}
	}
	return problems
}

func isVisible(tables []allowlist.Table, column allowlist.Column, same func(a, b string) bool) bool {
	for _, t := range tables {
		if same(t.Name, column.Table) && same(t.Schema, column.Schema) {
			return slices.ContainsFunc(t.Columns, func(name string) bool { return same(name, column.Name) })
		}
	}
	return false
}

func dotted(c allowlist.Column) string { return c.Schema + "." + c.Table + "." + c.Name }
