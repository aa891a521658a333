package scope

import (
	"slices"
	"strings"
)

// A Star is * or relation.*, where it stands for a list of columns.
type Star struct {
	Scope    *Scope
	Relation *Relation // nil for *
}

// Expand returns the visible columns of a star. If it reaches a hidden one, list is what to write in
// its place; where no list has the same meaning, the tables are masked instead, and list is empty.
func (r *Resolver) Expand(star Star) (columns []Column, list string) {
	relations := []*Relation{star.Relation}
	if star.Relation == nil {
		isMerged := func(relation *Relation) bool { return relation.Merged }
		relations = slices.DeleteFunc(slices.Clone(star.Scope.Relations), isMerged)
	}
	r.Spend(len(star.Scope.Relations))
	for _, relation := range relations {
		columns = r.Append(columns, relation.Columns...)
	}

	if r.MayRewrite && AnyHidden(columns) {
		list = r.listOf(relations, star)
	}
	if list == "" {
		return r.UseAll(columns), ""
	}
	return r.UseAll(r.dropHidden(columns)), list
}

// UseAll checks a use of all the columns, as by a whole row, and returns those that it gets.
func (r *Resolver) UseAll(columns []Column) []Column {
	columns = r.WithoutHidden(columns)
	for _, col := range columns {
		r.Grow(1 + col.Size)
	}
	return columns
}

// listOf writes out a star, or returns "" if a part of it has no certain name.
func (r *Resolver) listOf(relations []*Relation, star Star) string {
	var items []string
	for _, relation := range relations {
		items = append(items, r.itemsOf(relation, star)...)
	}
	if slices.Contains(items, "") {
		return ""
	}
	return strings.Join(items, ", ")
}

// itemsOf writes out one relation's part of a star. An item that cannot be written is "".
func (r *Resolver) itemsOf(relation *Relation, star Star) []string {
	hasName := relation.Name.Name != ""
	if hasName && !AnyHidden(relation.Columns) {
		return []string{r.Qualifier(relation, star.Scope) + ".*"}
	}

	// Only the server knows the order of a join's columns, so masks suit it better. But a
	// GROUP BY of a primary key needs the real table.
	if !relation.IsTable && !star.Scope.IsGrouped {
		return []string{""}
	}
	var items []string
	for _, col := range r.dropHidden(relation.Columns) {
		items = append(items, r.itemOf(col, relation, star))
	}
	return items
}

// itemOf returns a name that means just one column of a relation, or "".
func (r *Resolver) itemOf(col Column, relation *Relation, star Star) string {
	owner := relation
	if relation.isMerger {
		owner = col.owner
	}
	hasQualifier := owner != nil && owner.Name.Name != ""
	isAlone := star.Relation == nil && len(star.Scope.Relations) == 1

	switch {
	case hasQualifier && !isAlone && r.isOnly(col, owner.Columns):
		return r.Qualifier(owner, star.Scope) + "." + r.Rules.Spell(col.Name)
	case star.Relation == nil && r.isOnlyInLevel(col, star.Scope):
		return r.Rules.Spell(col.Name)
	}
	return ""
}

// isOnly reports whether a column certainly exists, and no other of the columns may have its name.
func (r *Resolver) isOnly(col Column, columns []Column) bool {
	return col.IsVisible() && r.countNamed(col.Name, columns) == 1
}

func (r *Resolver) isOnlyInLevel(col Column, s *Scope) bool {
	count := 0
	for _, relation := range s.Relations {
		if !relation.Merged {
			count += r.countNamed(col.Name, relation.Columns)
		}
	}
	return col.IsVisible() && count == 1
}

// countNamed returns how many of the columns may have a name.
func (r *Resolver) countNamed(name string, columns []Column) int {
	r.Spend(1 + len(columns))
	if r.Refused() {
		return 0
	}
	count := 0
	for _, col := range columns {
		if col.IsUnknown() || r.matches(col, name) {
			count++
		}
	}
	return count
}

// Qualifier returns the shortest text that names a relation in a scope.
func (r *Resolver) Qualifier(relation *Relation, s *Scope) string {
	r.NoteQualifier(relation, s)
	name := r.Rules.Spell(relation.Name.Name)
	if relation.NeedsSchema {
		return r.Rules.Spell(relation.Name.Schema) + "." + name
	}
	return name
}

// NoteQualifier notes whether a table needs its schema in a scope, since its name alone could mean another.
func (r *Resolver) NoteQualifier(relation *Relation, s *Scope) {
	if relation.Name.Schema == "" {
		return
	}
	isNamesake := func(other *Relation) bool {
		return other != relation && r.IsNamed(other, Name{Name: relation.Name.Name})
	}
	for level := s; level != nil && !r.Refused(); level = level.Outer {
		r.Spend(1 + len(level.Relations))
		if slices.ContainsFunc(level.Relations, isNamesake) {
			relation.NeedsSchema = true
		}
		if slices.Contains(level.Relations, relation) {
			return
		}
	}
}
