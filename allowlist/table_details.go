package allowlist

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/sqlwords"
)

// ColumnDetails is what a model is told of a column, beyond its name.
type ColumnDetails struct {
	Type    string // as a cast would write it
	NotNull bool
	Values  []string // of an enum, in their order
	Comment string

	// On Postgres, a type with no schema is built in or in public. Values and Fields are also
	// those of an array's elements, and of a domain's base.
	Base   string   // of a domain, or an array of one: the same without the domains
	Fields []string // of a composite type, in their order

	// Invisible is set for a column that * leaves out, which MySQL and MariaDB can have.
	Invisible bool
}

// FullText is the layout of a full-text table. For any other table it is empty.
type FullText struct {
	Columns   []string // in the table's order, with the hidden ones
	Unindexed []string // those that are stored, but neither searched nor ranked by
}

// A ForeignKey says that some columns of a table refer to as many of another.
type ForeignKey struct {
	Columns    []string
	To         TableName
	References []string
}

// withoutHiddenDetails returns the listed tables with no key, comment or other detail that names
// a hidden column or an unlisted table. Those that were given include the tables that were left out.
func withoutHiddenDetails(listed, given []Table) []Table {
	secrets := newSecretNames(listed, given)
	cleaned := slices.Clone(listed)
	for i, table := range listed {
		cleaned[i].Details = secrets.visibleDetails(table)
		cleaned[i].Comment = secrets.visibleComment(table, table.Comment)
		cleaned[i].PrimaryKey = visibleKey(table, table.PrimaryKey)
		cleaned[i].ForeignKeys = secrets.visibleForeignKeys(table)
		cleaned[i].FullTextIndexes = visibleIndexes(table)
		cleaned[i].PartitionOf = secrets.visibleParent(table)
	}
	return cleaned
}

// secretNames tells what a description may name from what it may not.
type secretNames struct {
	listed     map[string][]Table // by name; several schemas can have one
	everywhere sqlwords.Set       // the names that only hidden columns and unlisted tables have
	byTable    []hiddenNames
}

// hiddenNames is one table's name, and those of its hidden columns.
type hiddenNames struct {
	owner          TableName
	table, columns sqlwords.Set
}

func newSecretNames(listed, given []Table) secretNames {
	s := secretNames{listed: map[string][]Table{}}
	isVisible := map[string]bool{}
	for _, table := range listed {
		s.listed[table.Name] = append(s.listed[table.Name], table)
		isVisible[table.Name] = true
		for _, name := range table.Columns {
			isVisible[name] = true
		}
		if len(table.Hidden) > 0 {
			owner := TableName{table.Schema, table.Name}
			s.byTable = append(s.byTable, hiddenNames{owner, sqlwords.NewSet(table.Name), sqlwords.NewSet(table.Hidden...)})
		}
	}

	var secret []string
	for _, table := range slices.Concat(listed, given) {
		for _, name := range table.knownNames() {
			if name != "" && !isVisible[name] {
				secret = append(secret, name)
			}
		}
	}
	s.everywhere = sqlwords.NewSet(secret...)
	return s
}

// knownNames returns the names of a table, of its columns, and of the tables that it is tied to.
func (t *Table) knownNames() []string {
	names := slices.Concat([]string{t.Name, t.PartitionOf.Name}, t.Columns, t.Hidden)
	for _, key := range t.ForeignKeys {
		names = append(names, key.To.Name)
	}
	return names
}

// visibleComment returns a comment on a table or on one of its columns, or nothing if it names
// something hidden. A name that is also visible somewhere counts only along with its table.
func (s secretNames) visibleComment(on Table, comment string) string {
	if comment == "" || s.everywhere.In(comment) {
		return ""
	}
	for _, hidden := range s.byTable {
		isOwn := hidden.owner == TableName{on.Schema, on.Name}
		isAboutTable := isOwn || hidden.table.In(comment)
		if isAboutTable && hidden.columns.In(comment) {
			return ""
		}
	}
	return comment
}

func (s secretNames) visibleDetails(table Table) map[string]ColumnDetails {
	if table.Details == nil {
		return nil
	}
	visible := map[string]ColumnDetails{}
	for _, name := range table.Columns {
		details := table.Details[name]
		details.Values = slices.Clone(details.Values)
		details.Fields = slices.Clone(details.Fields)
		details.Comment = s.visibleComment(table, details.Comment)
		visible[name] = details
	}
	return visible
}

// visibleKey returns a copy of a key, or nil unless all of its columns are visible. A part of a key
// is not unique, and would mislead.
func visibleKey(table Table, key []string) []string {
	for _, name := range key {
		if !slices.Contains(table.Columns, name) {
			return nil
		}
	}
	return slices.Clone(key)
}

func visibleIndexes(table Table) [][]string {
	var visible [][]string
	for _, index := range table.FullTextIndexes {
		if columns := visibleKey(table, index); len(columns) > 0 {
			visible = append(visible, columns)
		}
	}
	return visible
}

func (s secretNames) visibleForeignKeys(table Table) []ForeignKey {
	var visible []ForeignKey
	for _, key := range table.ForeignKeys {
		target, isListed := s.find(key.To, table)
		columns := visibleKey(table, key.Columns)
		references := visibleKey(target, key.References)
		if isListed && len(columns) > 0 && len(references) > 0 {
			visible = append(visible, ForeignKey{columns, key.To, references})
		}
	}
	return visible
}

func (s secretNames) visibleParent(table Table) TableName {
	if _, isListed := s.find(table.PartitionOf, table); !isListed {
		return TableName{}
	}
	return table.PartitionOf
}

// find returns the listed table that another refers to. A name with no schema is in that other's.
func (s secretNames) find(name TableName, from Table) (Table, bool) {
	if name.Schema == "" {
		name.Schema = from.Schema
	}
	for _, table := range s.listed[name.Name] {
		if table.Schema == name.Schema {
			return table, true
		}
	}
	return Table{}, false
}
