// Package mysql is the dialect of MySQL 8 and MariaDB for allowlist.Tables.
//
//	tables, err := mysql.Load(ctx, db, "orders", "customers")
//	policy, err := allowlist.NewTables(mysql.Dialect(), tables, allowlist.WithHidden("customers.email"))
//	err = policy.Verify(ctx, db)
//
// It reads queries with TiDB's parser, and needs no cgo. It registers no driver: open the
// database with github.com/go-sql-driver/mysql.
//
// A table's Schema is its database. Queries may leave out one: the connection's own if a listed
// table has no Schema, and otherwise that of the first table.
package mysql

import (
	"context"
	"database/sql"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/engine"
)

// Dialect returns the dialect of MySQL and MariaDB.
func Dialect(opts ...Option) allowlist.Dialect {
	var d dialect
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&d)
		}
	}
	return d
}

// An Option tells [Dialect] how the server is set up.
type Option struct{ apply func(*dialect) }

// WithLowerCaseTableNames is for a server that ignores case in the names of tables and databases:
// one whose lower_case_table_names is 1 or 2, as on Windows and macOS. Verify compares it with the server.
func WithLowerCaseTableNames() Option {
	return Option{func(d *dialect) { d.lowerCaseTableNames = true }}
}

type dialect struct{ lowerCaseTableNames bool }

func (d dialect) Compile(listed allowlist.Catalog) (allowlist.Engine, error) {
	return engine.New(listed, d.lowerCaseTableNames)
}

// Load returns the named tables and views, each written as "table" or "database.table", with
// all of their columns visible. With no name, it returns all that are in the connection's database.
//
// Each column has its Sources, so that a hidden column is hidden in generated columns, MERGE tables
// and views too. A view that is named here is trusted in what it computes, such as a masked address:
// only a plain copy of a column has a source. A view is taken to hold any column if db's user may
// not read its definition, or cannot see a table that it reads.
//
// A column that is added later will be visible after the next Load. Where that is
// not wanted, write the tables out, and let Verify report the change.
func Load(ctx context.Context, db *sql.DB, names ...string) ([]allowlist.Table, error) {
	return catalog.Load(ctx, db, names)
}
