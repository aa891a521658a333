package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
)

// Load returns the named tables and views, with all of their columns visible. With
// no name, it returns all but SQLite's own and the shadow tables of virtual tables.
//
// Each column has its Sources, so that a hidden column is hidden in full-text indexes,
// generated columns and views too. A view that is named here is trusted in what it
// computes, such as a masked address: only a plain copy of a column has a source.
//
// A column that is added later will be visible after the next Load. Where that is
// not wanted, write the tables out, and let Verify report the change.
func Load(ctx context.Context, db *sql.DB, names ...string) ([]allowlist.Table, error) {
	var tables []allowlist.Table
	err := withDatabase(ctx, db, func(d *database) (err error) {
		tables, err = d.load(names)
		return err
	})
	return tables, err
}

func (d *database) load(names []string) ([]allowlist.Table, error) {
	tables, err := dialect.Pick(d.tables(), names, same)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		tables = slices.DeleteFunc(tables, func(t allowlist.Table) bool { return d.ownerOf(t.Name) != nil })
	}
	if err := d.readable(tables); err != nil {
		return nil, err
	}
	lineage, err := d.lineage()
	if err != nil {
		return nil, err
	}
	lineage.Annotate(tables, len(names) > 0)
	return tables, nil
}

// readable returns an error if one of the tables is a broken view, or lacks its module.
func (d *database) readable(tables []allowlist.Table) error {
	for _, t := range tables {
		if o := d.find(t.Name); o != nil && o.err != nil {
			return o.err
		}
	}
	return nil
}

func (e *engine) Verify(ctx context.Context, db *sql.DB) error {
	var problems []error
	err := withDatabase(ctx, db, func(d *database) (err error) {
		problems, err = e.verify(d)
		return err
	})
	return errors.Join(err, errors.Join(problems...))
}

func (e *engine) verify(d *database) ([]error, error) {
	if err := d.readable(e.Tables); err != nil {
		return nil, err
	}
	lineage, err := d.lineage()
	if err != nil {
		return nil, err
	}
	problems := slices.Concat(dialect.Drift(e.Tables, d.tables(), same), lineage.Exposed(e.Catalog, same))
	if e.Tenant == "" {
		return problems, nil
	}
	shared, err := e.verifyTenancy(d.conn)
	return append(problems, shared...), err
}
