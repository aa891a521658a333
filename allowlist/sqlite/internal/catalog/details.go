package catalog

import (
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/pool"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// readDetails fills in what a model is told of each relation. A view's come from the tables'.
func (r reader) readDetails() error {
	for _, step := range []func(*relation) error{r.describeTable, r.describeView} {
		if err := r.each(step); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) describeTable(table *relation) error {
	if table.isView {
		return nil
	}
	enums := table.definition.Enums()
	comment, comments := table.definition.Comments()
	table.Comment = comment
	table.PrimaryKey = namesOf(primaryKeyOf(table.declared))
	table.Details = map[string]allowlist.ColumnDetails{}
	for _, column := range table.declared {
		if column.isArgument {
			continue
		}
		folded := sqltext.Fold(column.name)
		table.Details[column.name] = allowlist.ColumnDetails{
			Type:    column.kind,
			NotNull: column.notNull,
			Values:  enums[folded],
			Comment: comments[folded],
		}
	}
	return r.readForeignKeys(table)
}

// describeView gives each column that copies a table's the type and the values of that one. A join
// can make it null, and of a compound SQLite gives the origin in just one part.
func (r reader) describeView(view *relation) error {
	if !view.isView {
		return nil
	}
	shape, err := r.shapeOf(view)
	if err != nil {
		return err
	}
	view.Comment = view.definition.ViewComment()
	view.Details = map[string]allowlist.ColumnDetails{}
	for i, name := range view.Columns {
		origin := view.origins[i]
		table := r.find(origin.Table)
		if table != nil && !shape.isCompound {
			copied := table.Details[origin.Name]
			view.Details[name] = allowlist.ColumnDetails{Type: copied.Type, Values: copied.Values}
		}
	}
	return nil
}

// The columns of PRAGMA foreign_key_list, which has a row for each column of each key.
const (
	keyPart      = 1
	keyTable     = 2
	keyColumn    = 3
	keyReference = 4
)

func (r reader) readForeignKeys(table *relation) error {
	records, err := r.conn.ReadAll(r.ctx, "PRAGMA main.foreign_key_list("+sqltext.QuoteText(table.Name)+")")
	if err != nil {
		return err
	}
	for len(records) > 0 {
		parts := 1
		for parts < len(records) && records[parts].Int(keyPart) > 0 {
			parts++
		}
		if key, isSound := r.foreignKey(records[:parts]); isSound {
			table.ForeignKeys = append(table.ForeignKeys, key)
		}
		records = records[parts:]
	}
	slices.Reverse(table.ForeignKeys) // SQLite lists the last one first
	return nil
}

// foreignKey spells a key's target as the catalogue does. It reports false if there is no such
// target, which SQLite allows.
func (d *Database) foreignKey(parts []pool.Record) (allowlist.ForeignKey, bool) {
	target := d.find(parts[0].Text(keyTable))
	if target == nil {
		return allowlist.ForeignKey{}, false
	}
	key := allowlist.ForeignKey{To: allowlist.TableName{Schema: target.Schema, Name: target.Name}}
	for _, part := range parts {
		key.Columns = append(key.Columns, part.Text(keyColumn))
		for _, name := range target.Columns {
			if sqltext.SameName(name, part.Text(keyReference)) {
				key.References = append(key.References, name)
			}
		}
	}
	namesNoColumn := parts[0].Text(keyReference) == ""
	if namesNoColumn {
		key.References = namesOf(primaryKeyOf(target.declared))
	}
	return key, len(key.References) == len(key.Columns)
}

func namesOf(columns []declaredColumn) []string {
	var names []string
	for _, column := range columns {
		names = append(names, column.name)
	}
	return names
}
