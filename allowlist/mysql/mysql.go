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
func Load(ctx context.Context, db *sql.DB, names ...string) ([]allowlist.Table, error) {
	return catalog.Load(ctx, db, names)
}
