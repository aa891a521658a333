package scope

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// A query may reach a hidden column without naming it, as by a whole row or NATURAL. It then means
// what it would on a view of the visible columns, so the table is masked: its name is replaced by
// (SELECT visible FROM table) AS table.
//
// A check that may rewrite only notes what to change. The changed text gets a check of its own,
// which may not, so that nothing here can let a hidden column through.

// Table returns the relation for one use of a listed table.
func (r *Resolver) Table(name Name, columns []Column) *Relation {
	table := &Relation{Name: name, Columns: columns, IsTable: true}
	if AnyHidden(columns) {
		table.Columns = r.Append(nil, columns...)
		for i := range table.Columns {
			table.Columns[i].owner = table
		}
	}
	return table
}

// WithoutHidden checks a use of columns that does not name them, and returns those that it gets.
// It masks the table of each hidden one, or refuses if the query may not be rewritten.
func (r *Resolver) WithoutHidden(columns []Column) []Column {
	r.Spend(len(columns))
	for _, col := range columns {
		r.mask(col, columns)
	}
	return r.dropHidden(columns)
}

// MaskTable masks a table, or refuses if the query may not be rewritten.
func (r *Resolver) MaskTable(table *Relation) { r.maskTable(table, table.Columns) }

// mask masks the table of a column, if that is hidden. A refusal offers the choices.
func (r *Resolver) mask(col Column, choices []Column) {
	if col.isHidden() {
		r.maskTable(col.owner, choices)
	}
}

func (r *Resolver) maskTable(table *Relation, choices []Column) {
	switch {
	case r.Refused():
	case r.MayRewrite:
		table.Masked = true
	default:
		r.Refuse(dialect.NoWholeRow(r.suggestions(choices)))
	}
}

// maskRivals masks the tables in which a visible column's name is hidden, where the server would
// find the name ambiguous.
func (r *Resolver) maskRivals(name string, columns []Column) {
	for _, col := range columns {
		if r.matches(col, name) {
			r.mask(col, columns)
		}
	}
}

// dropHidden returns the columns that a star shows.
func (r *Resolver) dropHidden(columns []Column) []Column {
	isLeftOut := func(col Column) bool { return col.Hidden || col.Invisible }
	if !slices.ContainsFunc(columns, isLeftOut) {
		return columns
	}
	return slices.DeleteFunc(r.Append(nil, columns...), isLeftOut)
}

// Mask returns what to write before a masked table's name. A closing bracket goes after it.
func (r *Resolver) Mask(visible []string) string {
	return "(SELECT " + strings.Join(dialect.Map(visible, r.Rules.Spell), ", ") + " FROM "
}
