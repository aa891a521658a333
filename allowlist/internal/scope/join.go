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
		keys[i].Size = r.sizeOfKey(key.Name, first, second, join.IsFull)
	}

	columns := slices.Clone(keys)
	for _, col := range slices.Concat(first, second) {
		if r.Find(col.Name, keys) != FoundVisible {
			columns = append(columns, col)
		}
	}
	return &Relation{Columns: columns}, keys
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
	isOther := func(col Column) bool { return r.Find(col.Name, listed) == NotFound }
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

// naturalKeys returns the columns that a NATURAL join certainly compares, and refuses
// if it might compare a hidden one.
func (r *Resolver) naturalKeys(first, second []Column) []Column {
	var keys []Column
	comparesHidden := unknownMayMeetHidden(first, second) || unknownMayMeetHidden(second, first)
	for _, col := range first {
		inSecond := r.Find(col.Name, second)
		hiddenInFirst := col.Hidden && inSecond != NotFound
		if hiddenInFirst || inSecond == FoundHidden {
			comparesHidden = true
		}
		if inSecond == FoundVisible && !col.Guessed {
			keys = append(keys, col)
		}
	}
	if comparesHidden {
		r.RequireNoneHidden(slices.Concat(first, second))
	}
	return keys
}

// unknownMayMeetHidden reports whether one side has columns of unknown names, and the other a hidden one.
func unknownMayMeetHidden(one, other []Column) bool {
	return slices.ContainsFunc(one, Column.IsUnknown) && AnyHidden(other)
}
