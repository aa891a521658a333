package main

import (
	"fmt"
	"testing"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/sqlitetest"
	"github.com/sinksafe/sinksafe/sink"
)

const sqliteOrders = `
	CREATE TABLE orders (id INTEGER PRIMARY KEY, card TEXT, status TEXT, total REAL, note TEXT);
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
	INSERT INTO orders SELECT i, '4111', 'sent', i / 7.0, 'leave parcel ' || i || ' at the door' FROM n`

// BenchmarkSQLiteSelect checks and runs queries whose text never repeats, on a file in WAL mode
// with a hidden column. The peer sends the same text through database/sql, and keeps every value.
func BenchmarkSQLiteSelect(b *testing.B) {
	for _, driver := range sqlitetest.Bare {
		pool := driver.Open(b, sqliteOrders)
		selects := sink.NewSQL(pool)
		policy := allowlist.MustTables(sqlite.Dialect(), must.Get(sqlite.Load(b.Context(), pool)), allowlist.WithHidden("orders.card"))
		grant := capability.New(selects.AllowSelect(policy))

		ours := func(query string) (int, error) {
			result, err := selects.Select(b.Context(), grant, must.Get(policy.Check(query)))
			return len(result.Rows), err
		}
		direct := func(query string) (int, error) { return keepRows(pool.QueryContext(b.Context(), query)) }

		for _, shape := range []struct {
			name, query string // with a number that changes
			rows, batch int
		}{
			{"One", "SELECT id, status, total, note FROM orders WHERE id = 7 AND total < %d", 1, 200},
			{"Many", "SELECT id, status, total, note FROM orders WHERE total < %d", 5000, 5},
			{"Like", "SELECT id FROM orders WHERE note LIKE '%%parcel 77 at%%' AND total < %d", 1, 10},
		} {
			oursInTurn := withNewText(shape.query, shape.rows, ours)
			peerInTurn := withNewText(shape.query, shape.rows, direct)
			b.Run(driver.Name+"/"+shape.name, func(b *testing.B) { inTurns(b, shape.batch, oursInTurn, peerInTurn) })
		}
	}
}

// withNewText runs a query with another number in it each time, and checks how many rows it gives.
func withNewText(query string, want int, run func(query string) (rows int, err error)) func(int) error {
	bound := 1000
	return func(int) error {
		bound++
		rows, err := run(fmt.Sprintf(query, bound))
		if err == nil && rows != want {
			return fmt.Errorf("got %d rows", rows)
		}
		return err
	}
}
