// Package catalog reads the schema of an SQLite database: which tables there are, and where each
// of their columns gets its data. It asks the application's connection only for definitions, and
// builds a replica from them, on which SQLite can be asked anything.
//
// Start at [Load]. database.go reads the tables, replica.go copies them, and details.go finds what a
// model is told of them. lineage.go finds the flows between stored columns, and views.go those into views.
package catalog

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/pool"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// Load returns the named tables, or all but the shadow tables of virtual ones, with their Sources and details.
func Load(ctx context.Context, db *sql.DB, names []string) ([]allowlist.Table, error) {
	var tables []allowlist.Table
	err := With(ctx, db, func(conn *pool.Conn, d *Database) error {
		err := reader{d, ctx, conn}.readDetails()
		if err != nil {
			return err
		}
		tables, err = d.load(names)
		return err
	})
	return tables, err
}

// With reads the schema, and passes it to use while it cannot change.
func With(ctx context.Context, db *sql.DB, use func(*pool.Conn, *Database) error) error {
	err := pool.With(ctx, db, func(conn *pool.Conn) error {
		_, release, err := Pin(ctx, conn)
		if err != nil {
			return err
		}
		defer release()
		d, err := Read(ctx, conn)
		if err != nil {
			return err
		}
		defer d.Close()
		d.Replica.SetInterrupt(ctx)
		return use(conn, d)
	})
	if err != nil {
		return fmt.Errorf("sqlite: %w", err)
	}
	return nil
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

// Problems returns one for each listed table that has drifted, or that shows a hidden column's data.
func (d *Database) Problems(listed allowlist.Catalog) (problems []error, err error) {
	if err := d.requireReadable(listed.Tables); err != nil {
		return nil, err
	}
	lineage, err := d.lineage()
	if err != nil {
		return nil, err
	}
	return append(d.Drift(listed.Tables), lineage.Exposed(listed, sqltext.SameName)...), nil
}

// Drift returns a problem for each listed table whose columns are not the policy's.
func (d *Database) Drift(listed []allowlist.Table) []error {
	problems := dialect.Drift(listed, d.tables(), sqltext.SameName)
	for _, table := range listed {
		if len(table.FullText.Columns) > 0 && !d.HasFullText(table) {
			problems = append(problems, fmt.Errorf("%s is not the full-text table that the policy has; load it again", table.Name))
		}
	}
	return problems
}

// HasFullText reports whether a listed table has the FullText that the policy gives it.
func (d *Database) HasFullText(table allowlist.Table) bool {
	live := d.find(table.Name)
	return live != nil &&
		slices.EqualFunc(live.FullText.Columns, table.FullText.Columns, sqltext.SameName) &&
		slices.EqualFunc(live.FullText.Unindexed, table.FullText.Unindexed, sqltext.SameName)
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
