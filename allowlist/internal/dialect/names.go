// Package dialect holds what the SQL dialects share, so that they say and decide the same things.
//
// refusals.go has what a model is told, and advice.go adds how to go on, from the tables in
// spellings.go. outline.go describes tables, and tables.go compares them
// with a database's. lineage.go follows a column's data into other columns; start there at [Lineage].
package dialect

import (
	"slices"
	"strings"
)

// SameName reports whether a database takes two names for one.
type SameName func(a, b string) bool

// In reports whether a name is among some names.
func (same SameName) In(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return same(name, other) })
}

// Without returns the names that are not among the others.
func (same SameName) Without(names, others []string) []string {
	var rest []string
	for _, name := range names {
		if !same.In(others, name) {
			rest = append(rest, name)
		}
	}
	return rest
}

// Quote returns name as a quoted identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Map returns what convert makes of each name.
func Map(names []string, convert func(string) string) []string {
	converted := make([]string, len(names))
	for i, name := range names {
		converted[i] = convert(name)
	}
	return converted
}

// AppendNew appends an item unless the list already has it.
func AppendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Words returns the set of the words in a list.
func Words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
