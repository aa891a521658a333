// Package sqlite is the SQLite dialect for allowlist.Tables. It needs no cgo.
//
//	tables, err := sqlite.Load(ctx, db, "orders", "customers")
//	policy, err := allowlist.NewTables(sqlite.Dialect(), tables, allowlist.WithHidden("customers.email"))
//	err = policy.Verify(ctx, db)
//
// The check has SQLite itself compile the query against empty copies of the listed
// tables. Text in double quotes is a name. Only where it names no column, and is compared
// with one, is it a string, as models expect of status = "paid".
//
// The database may be opened with modernc.org/sqlite, github.com/mattn/go-sqlite3 or
// github.com/ncruces/go-sqlite3/driver, also behind a wrapper. This package registers no
// driver, and leaves each connection as it found it. docs/sql.md says what each driver allows.
package sqlite

import (
	"context"
	"database/sql"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/engine"
)

// Dialect returns the dialect of SQLite.
func Dialect() allowlist.Dialect { return sqlite{} }

type sqlite struct{}

func (sqlite) Compile(listed allowlist.Catalog) (allowlist.Engine, error) {
	return engine.New(listed)
}

// Load returns the named tables and views, with all of their columns visible. With
// no name, it returns all but SQLite's own and the shadow tables of virtual tables.
//
// It fills in types, keys, the values of a CHECK (column IN (…)), the comments in each
// CREATE statement, and the layout of each FTS5 table.
//
// Each column has its Sources, so that a hidden column is hidden in full-text indexes,
// generated columns and views too. A view that is named here is trusted in what it
// computes, such as a masked address: only a plain copy of a column has a source.
//
// A column that is added later will be visible after the next Load. Where that is
// not wanted, write the tables out, and let Verify report the change.
func Load(ctx context.Context, db *sql.DB, names ...string) ([]allowlist.Table, error) {
	return catalog.Load(ctx, db, names)
}
