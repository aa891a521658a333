package main

import (
	"database/sql"
	"fmt"
	"testing"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/sink"
)

const postgresOrders = `
	CREATE TABLE orders (id integer PRIMARY KEY, tenant text, status text, total numeric(10, 2), placed timestamptz);
	INSERT INTO orders SELECT n, 'a', 'sent', n / 7.0, timestamptz '2026-01-01Z' + n * interval '1 hour' FROM generate_series(1, 5000) n;
	CREATE TABLE tenant_orders (LIKE orders INCLUDING ALL);
	INSERT INTO tenant_orders TABLE orders;
	ALTER TABLE tenant_orders ENABLE ROW LEVEL SECURITY;
	CREATE POLICY own ON tenant_orders USING (tenant = current_setting('app.tenant', true));
	GRANT SELECT ON orders, tenant_orders TO PUBLIC;
	ANALYZE`

// BenchmarkPostgresSelect checks and runs queries whose text never repeats, over a Unix socket.
//
// The peer sends the same text through database/sql with pgx's defaults, and keeps every value.
// So pgx prepares each query, runs it, and closes an old one once its cache is full. For a tenant,
// the peer does that in a transaction which first sets the tenant.
func BenchmarkPostgresSelect(b *testing.B) {
	db := pgtest.New(b, postgresOrders)
	_, pool := db.Role(b)
	_, peerPool := db.Role(b)
	selects := sink.NewSQL(pool)
	plain := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(b.Context(), pool, "orders")))
	byTenant := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(b.Context(), pool, "tenant_orders")), allowlist.WithTenant("app.tenant"))
	grant := capability.New(selects.AllowSelect(plain), selects.AllowTenantSelect(byTenant, "a"))

	direct := func(query string) (int, error) { return keepRows(peerPool.QueryContext(b.Context(), query)) }
	directForTenant := func(query string) (int, error) {
		tx := must.Get(peerPool.BeginTx(b.Context(), &sql.TxOptions{ReadOnly: true}))
		defer tx.Rollback() //nolint:errcheck // it only read
		must.Get(tx.ExecContext(b.Context(), "SELECT set_config('app.tenant', $1, true)", "a"))
		return keepRows(tx.QueryContext(b.Context(), query))
	}

	for _, shape := range []struct {
		name, query string // with a number that changes
		rows, batch int
		policy      allowlist.Tables
		peer        func(query string) (rows int, err error)
	}{
		{"One", "SELECT id, status, total, placed FROM orders WHERE id = 7 AND total < %d", 1, 100, plain, direct},
		{"Call", "SELECT upper(status), round(total), placed FROM orders WHERE id = 7 AND total < %d", 1, 100, plain, direct},
		{"Many", "SELECT id, status, total, placed FROM orders WHERE total < %d", 5000, 5, plain, direct},
		{"Tenant", "SELECT id, status, total, placed FROM tenant_orders WHERE id = 7 AND total < %d", 1, 100, byTenant, directForTenant},
	} {
		ours := func(query string) (int, error) {
			result, err := selects.Select(b.Context(), grant, must.Get(shape.policy.Check(query)))
			return len(result.Rows), err
		}
		withNewText := func(run func(string) (int, error)) func(int) error {
			bound := 1000
			return func(int) error {
				bound++
				rows, err := run(fmt.Sprintf(shape.query, bound))
				if err == nil && rows != shape.rows {
					return fmt.Errorf("got %d rows", rows)
				}
				return err
			}
		}
		oursInTurn, peerInTurn := withNewText(ours), withNewText(shape.peer)
		b.Run(shape.name, func(b *testing.B) { inTurns(b, shape.batch, oursInTurn, peerInTurn) })
	}
}

// keepRows reads the values of a result, as a tool that is to marshal them must, and counts its rows.
func keepRows(rows *sql.Rows, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	var kept [][]any
	targets := make([]any, len(must.Get(rows.Columns())))
	for rows.Next() {
		row := make([]any, len(targets))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return 0, err
		}
		kept = append(kept, row)
	}
	return len(kept), rows.Err()
}
