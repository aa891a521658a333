package scope

import "slices"

// A Shape is as much of a value's type as decides what names mean. A dialect tells its shapes
// apart by their addresses, and nil is one that is not known.
type Shape struct {
	Fields []string // of a row

	Element *Shape // of its elements, if it is an array
	Array   *Shape // of an array of such values
}

// ShapeOf returns the shape of the visible column that has a name.
func (r *Resolver) ShapeOf(name string, columns []Column) *Shape {
	r.Spend(len(columns))
	for _, col := range columns {
		if col.IsVisible() && r.Rules.SameColumn(col.Name, name) {
			return col.Shape
		}
	}
	return nil
}

// ShapeInScope returns the shape of the column that a bare name certainly means.
func (r *Resolver) ShapeInScope(name string, s *Scope) *Shape {
	for level := s; level != nil && !r.Refused(); level = level.Outer {
		found := r.FindInLevel(name, level)
		if found == FoundVisible {
			return r.shapeInLevel(name, level)
		}
		mayBeHere := found != NotFound || r.FindInLevel(Unknown.Name, level) != NotFound
		if mayBeHere {
			return nil
		}
	}
	return nil
}

// shapeInLevel takes the first match, since the server refuses a name that has two.
func (r *Resolver) shapeInLevel(name string, s *Scope) *Shape {
	for _, relation := range s.Relations {
		if !relation.Merged && r.Find(name, relation.Columns) == FoundVisible {
			return r.ShapeOf(name, relation.Columns)
		}
	}
	return nil
}

// copyShapes gives renamed columns the shapes of the old ones. If the order of those is not
// certain, all must have one shape.
func copyShapes(renamed, old []Column) {
	isOutOfOrder := func(col Column) bool { return col.Guessed || col.Unordered }
	hasOtherShape := func(col Column) bool { return col.Shape != old[0].Shape }
	if slices.ContainsFunc(old, isOutOfOrder) && slices.ContainsFunc(old, hasOtherShape) {
		return
	}
	for i := range min(len(renamed), len(old)) {
		renamed[i].Shape = old[i].Shape
	}
}
