package scope

// A Finding is what a name matches. Of several, the greatest counts.
type Finding uint8

// The findings, from the least to the greatest.
const (
	NotFound Finding = iota
	FoundGuessed
	FoundVisible
	FoundHidden
)

// Find looks for a name among some columns.
func (r *Resolver) Find(name string, columns []Column) Finding {
	r.Spend(1 + len(columns))
	if r.Refused() {
		return NotFound
	}
	found := NotFound
	anyVisible := false
	for _, col := range columns {
		if r.matches(col, name) {
			found = max(found, col.finding())
			anyVisible = anyVisible || col.IsVisible()
		}
	}
	if found == FoundHidden && anyVisible && r.MayRewrite {
		r.maskRivals(name, columns)
		return FoundVisible
	}
	return found
}

// matches reports whether the server could take a name for a column.
func (r *Resolver) matches(col Column, name string) bool {
	return r.Rules.SameColumn(col.Name, name) && !col.isGone()
}

func (col Column) finding() Finding {
	switch {
	case col.Hidden:
		return FoundHidden
	case col.Guessed:
		return FoundGuessed
	}
	return FoundVisible
}

// FindInLevel looks for an unqualified column at one level.
func (r *Resolver) FindInLevel(name string, s *Scope) Finding {
	r.Spend(1 + len(s.Relations))
	if r.Refused() {
		return NotFound
	}
	found := NotFound
	for _, relation := range s.Relations {
		if relation.Merged {
			continue
		}
		here := r.Find(name, relation.Columns)
		isSystemColumn := here == NotFound && relation.IsTable && r.Rules.SameColumn.In(r.Rules.SystemColumns, name)
		if isSystemColumn {
			return FoundHidden
		}
		found = max(found, here)
	}
	if found == FoundHidden { // another relation may have a visible one
		return r.Find(name, r.Star(s.Relations))
	}
	return found
}

// FindNearest looks for an unqualified column from one level outwards, up to the first that certainly has it.
func (r *Resolver) FindNearest(name string, s *Scope) Finding {
	found := NotFound
	for level := s; level != nil && found < FoundVisible && !r.Refused(); level = level.Outer {
		found = max(found, r.FindInLevel(name, level))
	}
	return found
}

// FindRelation returns the nearest relation that has a name, or nil.
func (r *Resolver) FindRelation(name Name, s *Scope) *Relation {
	for level := s; level != nil; level = level.Outer {
		r.Spend(1 + len(level.Relations))
		if r.Refused() {
			return nil
		}
		for _, relation := range level.Relations {
			if r.IsNamed(relation, name) {
				return relation
			}
		}
	}
	return nil
}

// IsNamed reports whether a qualifier can mean a relation.
func (r *Resolver) IsNamed(relation *Relation, name Name) bool {
	schemaFits := name.Schema == "" || r.Rules.SameRelation(name.Schema, relation.Name.Schema)
	return schemaFits && r.Rules.SameRelation(name.Name, relation.Name.Name)
}

// Star returns the columns that * reaches, hidden ones too.
func (r *Resolver) Star(relations []*Relation) []Column {
	r.Spend(len(relations))
	if r.Refused() {
		return nil
	}
	var columns []Column
	for _, relation := range relations {
		if relation.Merged {
			continue
		}
		start := len(columns)
		columns = r.Append(columns, relation.Columns...)
		for i := start; i < len(columns); i++ {
			if !columns[i].Hidden && !relation.isMerger {
				columns[i].owner = relation
			}
		}
	}
	return columns
}

// InScope returns the columns of every level, from the nearest outwards.
func (r *Resolver) InScope(s *Scope) []Column {
	var columns []Column
	for level := s; level != nil; level = level.Outer {
		columns = append(columns, r.Star(level.Relations)...)
	}
	return columns
}
