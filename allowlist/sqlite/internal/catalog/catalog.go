// Package catalog reads the schema of an SQLite database: which tables there are, and where each
// of their columns gets its data.
//
// Start at [Load]. database.go reads the tables, lineage.go finds the flows between stored
// columns, and views.go those into views.
package catalog

import (
	"context"
	"database/sql"
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// Load returns the named tables, or all but the shadow tables of virtual ones, with their Sources.
func Load(ctx context.Context, db *sql.DB, names []string) ([]allowlist.Table, error) {
	var tables []allowlist.Table
	err := With(ctx, db, func(d *Database) error {
		var err error
		tables, err = d.load(names)
		return err
	})
	return tables, err
}

func (d *Database) load(names []string) ([]allowlist.Table, error) {
	tables, err := dialect.Pick(d.tables(), names, sqltext.SameName)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		isShadow := func(table allowlist.Table) bool { return d.ownerOf(table.Name) != nil }
		tables = slices.DeleteFunc(tables, isShadow)
	}
	if err := d.requireReadable(tables); err != nil {
		return nil, err
	}
	lineage, err := d.lineage()
	if err != nil {
		return nil, err
	}
	trustViews := len(names) > 0
	lineage.Annotate(tables, trustViews)
	return tables, nil
}

// Drift returns a problem for each listed table whose columns are not the policy's, or show a
// hidden column's data.
func (d *Database) Drift(listed allowlist.Catalog) (problems []error, err error) {
	if err := d.requireReadable(listed.Tables); err != nil {
		return nil, err
	}
	lineage, err := d.lineage()
	if err != nil {
		return nil, err
	}
	drifted := dialect.Drift(listed.Tables, d.tables(), sqltext.SameName)
	exposed := lineage.Exposed(listed, sqltext.SameName)
	return append(drifted, exposed...), nil
}

// requireReadable returns the error of the first table that SQLite cannot read, such as a broken
// view or a virtual table whose module is not registered.
func (d *Database) requireReadable(tables []allowlist.Table) error {
	for _, table := range tables {
		found := d.find(table.Name)
		if found != nil && found.err != nil {
			return found.err
		}
	}
	return nil
}
