package sqlite_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/sqlitetest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func TestNoQueryRunsWithoutIsolation(t *testing.T) {
	sqlitetest.Each(t, sqlitetest.Bare, func(t *testing.T, d sqlitetest.Driver) {
		const (
			filtered = "SELECT item FROM orders WHERE tenant = current_tenant()"
			barrier  = filtered + " LIMIT -1 OFFSET 0"
		)
		mine := allowlist.MustTables(sqlite.Dialect(), []allowlist.Table{{Name: "mine", Columns: []string{"item"}}}, allowlist.WithTenant("current_tenant"))
		query := must.Get(mine.Check("SELECT item FROM mine"))
		for _, row := range []struct{ name, replacement, problem string }{
			{"a table", "CREATE TABLE mine AS SELECT item FROM orders", "mine does not use current_tenant()"},
			{"a view with no filter", "CREATE VIEW mine AS SELECT item FROM orders /* current_tenant() */ LIMIT -1 OFFSET 0", "mine does not use current_tenant()"},
			{"a view with no barrier", "CREATE VIEW mine AS " + filtered, "the view mine must end in"},
			{"a barrier in a comment", "CREATE VIEW mine AS " + filtered + " /* OFFSET 0 */ AND 1", "the view mine must end in"},
			{"a barrier beneath the filter", "CREATE VIEW mine AS SELECT item FROM (SELECT * FROM orders LIMIT -1 OFFSET 0) WHERE tenant = current_tenant()", "the view mine must end in"},
			{"a view beneath with no barrier", "CREATE VIEW own AS " + filtered + "; CREATE VIEW mine AS SELECT * FROM own", "the view own must end in"},

			{"a barrier in a subquery", "CREATE VIEW mine AS SELECT * FROM (" + barrier + ")", ""},
			{"a barrier in a view beneath", "CREATE VIEW own AS " + barrier + "; CREATE VIEW mine AS SELECT * FROM own", ""},
			{"another view with no barrier", "CREATE VIEW other AS " + filtered + "; CREATE VIEW mine AS " + barrier + " -- mine\n", ""},
		} {
			t.Run(row.name, func(t *testing.T) {
				db := d.Open(t, "CREATE TABLE orders (tenant, item); INSERT INTO orders VALUES ('a', 1), ('b', 2); CREATE VIEW mine AS "+barrier)
				s := sink.NewSQL(db)
				grant := capability.New(s.AllowTenantSelect(mine, "a"))
				require.NoError(t, errOf(s.Select(t.Context(), grant, query)))

				must.Get(db.Exec("DROP VIEW mine; " + row.replacement))
				result, err := s.Select(t.Context(), grant, query)
				if row.problem == "" {
					require.NoError(t, err)
					assert.Equal(t, [][]any{{int64(1)}}, result.Rows)
					assert.NoError(t, mine.Verify(t.Context(), db))
					return
				}
				assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeUnavailable).Detail, row.problem)
				assert.ErrorContains(t, mine.Verify(t.Context(), db), row.problem)
			})
		}
	})
}

func TestTenantsThroughAView(t *testing.T) {
	sqlitetest.Each(t, sqlitetest.All, func(t *testing.T, d sqlitetest.Driver) {
		db := d.Open(t, `
		CREATE TABLE orders (tenant, item); INSERT INTO orders VALUES ('a', '1'), ('b', 'not JSON');
		CREATE VIEW mine AS WITH own AS (SELECT item FROM orders WHERE tenant = current_tenant()) SELECT * FROM own LIMIT -1 OFFSET 0`)
		mine := allowlist.MustTables(sqlite.Dialect(), []allowlist.Table{{Name: "Mine", Columns: []string{"ITEM"}}}, allowlist.WithTenant("current_tenant"))
		require.NoError(t, mine.Verify(t.Context(), db))
		s := sink.NewSQL(db)
		rows := func(tenant, query string) [][]any {
			return must.Get(s.Select(t.Context(), capability.New(s.AllowTenantSelect(mine, tenant)), must.Get(mine.Check(query)))).Rows
		}
		assert.Equal(t, [][]any{{"1"}}, rows("a", "SELECT * FROM mine WHERE json(item) IS NOT NULL"))
		assert.Equal(t, [][]any{{"not JSON"}}, rows("b", "SELECT * FROM mine"))
		assert.Equal(t, [][]any{{int64(0)}}, rows("c", "SELECT count(*) FROM mine"))
		assert.Equal(t, [][]any{{"1"}}, rows("a", "SELECT main.mine.item FROM MAIN.'mine'; -- all"))
		assert.Equal(t, [][]any{{"1"}}, rows("a", "WITH orders AS (SELECT 'a' AS tenant, 'x' AS item), own AS (SELECT 'x') SELECT * FROM mine"))
		assert.Empty(t, rows("a' OR '1' = '1", "SELECT * FROM mine"))
		assert.Equal(t, [][]any{{int64(1)}}, rows("a", "SELECT 1"))
		testenv.Refused(t, errOf(mine.Check("WITH mine AS (SELECT item FROM orders) SELECT * FROM mine")), sinksafe.CodeNotListed)

		var left sql.NullString
		_ = db.QueryRow("SELECT current_tenant()").Scan(&left)
		assert.False(t, left.Valid)
		require.NoError(t, mine.Verify(t.Context(), db))

		must.Get(db.Exec("CREATE VIEW bare AS SELECT item FROM orders WHERE tenant = current_tenant()"))
		err := allowlist.MustTables(sqlite.Dialect(), must.Get(sqlite.Load(t.Context(), db)), allowlist.WithTenant("current_tenant")).Verify(t.Context(), db)
		assert.EqualError(t, err, "orders does not use current_tenant(), so every tenant sees all of it\n"+
			"the view bare must end in LIMIT -1 OFFSET 0, or an error can show other tenants' values")
	})
}
