// Package pgsql is the Postgres dialect for allowlist.Tables.
//
//	tables, err := pgsql.Load(ctx, db, "orders", "customers")
//	policy, err := allowlist.NewTables(pgsql.Dialect(), tables, allowlist.WithHidden("customers.email"))
//	err = policy.Verify(ctx, db)
//
// It reads queries with Postgres's own grammar, through pg_query_go, and so needs
// cgo. It links v5 of that module, or v6 on macOS or with the build tag pgquery6.
// Without cgo a program still builds, but Load and allowlist.NewTables fail and say why.
//
// Queries may leave out one schema: public if a listed table is in it, and
// otherwise that of the first table.
package pgsql

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/engine"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// Dialect returns the dialect of Postgres.
func Dialect() allowlist.Dialect { return postgres{} }

type postgres struct{}

func (postgres) Compile(listed allowlist.Catalog) (allowlist.Engine, error) {
	if err := syntax.Available(); err != nil {
		return nil, err
	}
	return engine.New(listed)
}

// Load returns the named tables and views, each written as "table" or
// "schema.table", with all of their columns visible. With no name, it returns all
// that are outside the system's schemas.
//
// Each table has its types, keys and comments, for which the role needs no grant.
//
// Each column has its Sources, so that a hidden column is hidden in partitions, parents,
// children, generated columns and views too. A view that is named here is trusted in what
// it computes, such as a masked address: only a plain copy of a column has a source.
//
// A column that is added later will be visible after the next Load. Where that is
// not wanted, write the tables out, and let Verify report the change.
func Load(ctx context.Context, db *sql.DB, names ...string) ([]allowlist.Table, error) {
	if err := syntax.Available(); err != nil {
		return nil, fmt.Errorf("pgsql: %w", err)
	}
	return catalog.Load(ctx, db, names)
}
