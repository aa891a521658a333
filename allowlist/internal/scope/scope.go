// Package scope resolves the names in a query by the rules that Postgres and MySQL share. A
// dialect walks its own parser's tree, and calls a [Resolver] that has its [Rules].
//
//	scope.go     levels, relations and columns
//	resolver.go  the first refusal, and the budget of work
//	find.go      what a name means
//	join.go      USING and NATURAL
//	cte.go       WITH
//	star.go      a list of the visible columns in place of a star
//	mask.go      a subquery of them in place of a table
//	splice.go    making those changes to the text
//	shape.go     whether a column holds rows
//	plansize.go  the bound on what the planner will make of the query
//	refusals.go  what a model is told of a name
package scope

import "slices"

// A Scope is one level of names.
type Scope struct {
	Outer     *Scope
	Relations []*Relation
	Aliases   []Column // the select list, while a clause that sees it is checked
	IsWith    bool     // the level of a WITH clause
	IsGrouped bool     // by a GROUP BY

	ctes []*CTE
}

// A Name is that of a relation. Its Schema may be empty.
type Name struct{ Schema, Name string }

// A Relation is something in FROM.
type Relation struct {
	Name    Name // with a schema only for a table that has no alias
	Columns []Column
	IsTable bool // so it has system columns too
	Merged  bool // by USING or NATURAL, so that only a qualified name reaches its columns

	Masked      bool // see mask.go
	NeedsSchema bool // somewhere, to tell it from another of its name; a mask has none

	isMerger bool // it stands for both sides of USING or NATURAL
}

// A Column is one of a relation, or of a query's output.
type Column struct {
	Name      string
	Hidden    bool
	Invisible bool // to a star, though a query may name it
	// A guessed column may not exist: that depends on types, or on the order of a table's
	// columns. The server would then read its name as something further out, or as a
	// function, so those readings must be safe too.
	Guessed bool
	// An unordered column is one of a table whose order only the server knows.
	Unordered bool
	Size      int // of the expression that the planner puts in place of each use
	Shape     *Shape

	owner *Relation // the table of a hidden column, and the side of a join that has a visible one
}

// Unknown stands for any number of columns with any names.
var Unknown = Column{Guessed: true}

// IsVisible reports whether the column certainly exists, and may be used.
func (col Column) IsVisible() bool { return !col.Hidden && !col.Guessed }

// IsUnknown reports whether the column is [Unknown].
func (col Column) IsUnknown() bool { return col.Guessed && col.Name == Unknown.Name }

// isGone reports whether the column is one that a mask leaves out.
func (col Column) isGone() bool { return col.Hidden && col.owner != nil && col.owner.Masked }

// isHidden reports whether the server would find the column, though no query may use it.
func (col Column) isHidden() bool { return col.Hidden && !col.isGone() }

// AnyHidden reports whether one of the columns is hidden.
func AnyHidden(columns []Column) bool { return slices.ContainsFunc(columns, Column.isHidden) }

// AnyGuessed reports whether one of the columns is guessed.
func AnyGuessed(columns []Column) bool {
	return slices.ContainsFunc(columns, func(col Column) bool { return col.Guessed })
}

// Named returns a visible column for each name.
func Named(names []string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

// TableColumns returns the columns of a listed table. Queries share them, so they must not change.
func TableColumns(visible, hidden []string) []Column {
	columns := Named(visible)
	for i := range columns {
		columns[i].Unordered = len(hidden) == 0 // see allowlist.Table
	}
	for _, name := range hidden {
		columns = append(columns, Column{Name: name, Hidden: true})
	}
	return slices.Clip(columns)
}

// Rename applies a list of column aliases. They go by position, so after a partial list on columns
// whose order is not certain, any of the old names may remain.
func (r *Resolver) Rename(columns []Column, aliases []string) []Column {
	if len(aliases) == 0 {
		return columns
	}
	columns = r.WithoutHidden(columns)
	renamed := WithSize(Named(aliases), LargestSize(columns))
	copyShapes(renamed, columns)
	if !AnyGuessed(columns) {
		if len(aliases) >= len(columns) {
			return renamed
		}
		if !slices.ContainsFunc(columns, func(col Column) bool { return col.Unordered }) {
			return r.Append(renamed, columns[len(aliases):]...)
		}
	}
	for _, old := range columns {
		renamed = r.Append(renamed, Column{Name: old.Name, Guessed: true, Size: old.Size})
	}
	return renamed
}
