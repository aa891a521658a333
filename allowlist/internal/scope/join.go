package scope

import "slices"

// A Join is one with USING or NATURAL.
type Join struct {
	First, Second []*Relation // in the order in which * shows them
	Using         []string    // empty if it is NATURAL
	IsFull        bool
}

// Merge checks a join, and returns the relation that stands for both its sides. That starts with
// the keys, which it returns too.
func (r *Resolver) Merge(join Join) (merged *Relation, keys []Column) {
	first := r.Star(join.First)
	second := r.Star(join.Second)
	for _, side := range slices.Concat(join.First, join.Second) {
		side.Merged = true
	}

	if len(join.Using) == 0 {
		keys = r.naturalKeys(first, second)
	} else {
		keys = r.usingKeys(join.Using, first, second)
	}
	for i, key := range keys {
		keys[i].owner = nil // it is of both sides
		keys[i].Size = r.sizeOfKey(key.Name, first, second, join.IsFull)
	}

	columns := slices.Clone(keys)
	for _, col := range slices.Concat(first, second) {
		if r.Find(col.Name, keys) != FoundVisible {
			columns = append(columns, col)
		}
	}
	return &Relation{Columns: columns, isMerger: true}, keys
}

// sizeOfKey counts a join's comparison of a key, and returns the size of the merged column.
func (r *Resolver) sizeOfKey(name string, first, second []Column, isFull bool) int {
	firstSize := r.SizeOf(name, first)
	secondSize := r.SizeOf(name, second)
	r.Grow(firstSize + secondSize)
	if isFull { // it shows both sides
		return firstSize + secondSize
	}
	return max(firstSize, secondSize)
}

// usingKeys returns the columns that USING compares.
func (r *Resolver) usingKeys(names []string, first, second []Column) []Column {
	for _, name := range names {
		r.requireKey(name, first)
		r.requireKey(name, second)
	}
	listed := Named(names)
	if !r.Rules.KeysInTableOrder {
		return listed
	}
	isOther := func(col Column) bool { return col.Hidden || r.Find(col.Name, listed) == NotFound }
	return slices.DeleteFunc(slices.Clone(first), isOther)
}

// requireKey checks a name in USING against one side. A guessed column is enough, since
// the server looks for that name nowhere else.
func (r *Resolver) requireKey(name string, side []Column) {
	found := r.Find(name, side)
	if found == FoundHidden || found == NotFound {
		r.RefuseColumn(name, side)
	}
}

// naturalKeys returns the columns that a NATURAL join certainly compares.
func (r *Resolver) naturalKeys(first, second []Column) []Column {
	both := slices.Concat(first, second)
	r.maskCompared(first, second, both)
	r.maskCompared(second, first, both)

	var keys []Column
	for _, col := range first {
		if col.IsVisible() && r.Find(col.Name, second) == FoundVisible {
			keys = append(keys, col)
		}
	}
	return keys
}

// maskCompared masks each table on one side that has a hidden column which NATURAL might compare.
func (r *Resolver) maskCompared(side, other, both []Column) {
	for _, col := range side {
		if col.isHidden() && r.countNamed(col.Name, other) > 0 {
			r.mask(col, both)
		}
	}
}
