package main

import (
	"fmt"
	"testing"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/sink"
)

const mysqlOrders = `
	CREATE TABLE orders (id int PRIMARY KEY, status varchar(20), total decimal(10, 2), placed datetime);
	INSERT INTO orders
	WITH RECURSIVE hundred (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM hundred WHERE n < 99),
		numbers (n) AS (SELECT a.n * 100 + b.n FROM hundred a, hundred b WHERE a.n < 50)
	SELECT n, 'sent', n / 7, '2026-01-01' + INTERVAL n HOUR FROM numbers`

// BenchmarkMySQLSelect checks and runs a query over a Unix socket. The peer sends the same text
// through database/sql, in one round trip, and keeps every value.
func BenchmarkMySQLSelect(b *testing.B) {
	for name, server := range map[string]*mysqltest.Server{"MySQL": mysqltest.MySQL, "MariaDB": mysqltest.MariaDB} {
		db := server.New(b, mysqlOrders)
		policy := allowlist.MustTables(mysql.Dialect(), must.Get(mysql.Load(b.Context(), db.DB)))
		selects := sink.NewSQL(mysqltest.Open(b, db.Config))
		grant := capability.New(selects.AllowSelect(policy))
		peerPool := mysqltest.Open(b, db.Config)

		for _, shape := range []struct {
			name, query string
			rows, batch int
		}{
			{"One", "SELECT id, status, total, placed FROM orders WHERE id = 7", 1, 100},
			{"Many", "SELECT id, status, total, placed FROM orders", 5000, 5},
		} {
			checkCount := func(rows int, err error) error {
				if err == nil && rows != shape.rows {
					return fmt.Errorf("got %d rows", rows)
				}
				return err
			}
			ours := func(int) error {
				result, err := selects.Select(b.Context(), grant, must.Get(policy.Check(shape.query)))
				return checkCount(len(result.Rows), err)
			}
			peer := func(int) error { return checkCount(keepRows(peerPool.QueryContext(b.Context(), shape.query))) }
			b.Run(name+"/"+shape.name, func(b *testing.B) { inTurns(b, shape.batch, ours, peer) })
		}
	}
}
