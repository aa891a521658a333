package pgsql_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

const tenantViews = payments + `
	CREATE VIEW invoker WITH (security_invoker) AS TABLE orders;
	CREATE VIEW nested WITH (security_invoker) AS TABLE invoker;
	CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM orders WHERE tenant = current_setting('app.tenant', true);
	GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC;`

func tenantPolicy(t *testing.T, db *pgtest.Database, tables ...string) allowlist.Tables {
	return allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), db.DB, tables...)), allowlist.WithTenant("app.tenant"))
}

func TestNoQueryRunsWithoutIsolation(t *testing.T) {
	for _, row := range []struct{ name, table, change, problem string }{
		{"row security is switched off", "orders", "ALTER TABLE orders DISABLE ROW LEVEL SECURITY", "public.orders has no row security"},
		{"the role bypasses it", "orders", "ALTER ROLE $role BYPASSRLS", "bypasses row security"},
		{"the role is a superuser", "orders", "ALTER ROLE $role SUPERUSER", "bypasses row security"},
		{"the role owns the table", "orders", "ALTER TABLE orders OWNER TO $role", "bypasses row security"},
		{"a second policy passes every row", "orders", "CREATE POLICY everyone ON orders FOR SELECT USING (true)", "USING (true) on public.orders"},
		{"a view runs as its owner", "invoker", "ALTER VIEW invoker RESET (security_invoker)", "public.invoker has no row security"},
		{"a view beneath runs as its owner", "nested", "ALTER VIEW invoker RESET (security_invoker)", "public.invoker has no row security"},
		{"the table beneath two views has none", "nested", "ALTER TABLE orders DISABLE ROW LEVEL SECURITY", "public.orders has no row security"},
		{"a view is no barrier", "barrier", "ALTER VIEW barrier RESET (security_barrier)", "public.barrier has no row security"},

		{"the owner is bound too", "orders", "ALTER TABLE orders OWNER TO $role, FORCE ROW LEVEL SECURITY", ""},
		{"another role sees every row", "orders", "CREATE POLICY everyone ON orders TO pg_monitor USING (true)", ""},
		{"the tenant's policy is restrictive", "orders", `CREATE POLICY everyone ON orders USING (true);
			CREATE POLICY mine ON orders AS RESTRICTIVE USING (tenant = current_setting('app.tenant'))`, ""},
		{"a barrier does the work", "barrier", "ALTER TABLE orders DISABLE ROW LEVEL SECURITY", ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			db := pgtest.New(t, tenantViews)
			role, pool := db.Role(t)
			p, query := tenantPolicy(t, db, row.table), "SELECT id FROM "+row.table
			require.Equal(t, [][]any{{int64(1)}}, must.Get(selectFor(t, "a", pool, p, query)).Rows)

			pgtest.Exec(t, db.DB, strings.ReplaceAll(row.change, "$role", role))
			result, err := selectFor(t, "a", pool, p, query)
			if row.problem == "" {
				require.NoError(t, err)
				assert.Equal(t, [][]any{{int64(1)}}, result.Rows)
				return
			}
			assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeUnavailable).Detail, row.problem)
			assert.ErrorContains(t, p.Verify(t.Context(), pool), row.problem)
			testenv.Refused(t, errOf(selectFor(t, "a", pool, p, "SELECT 1 / 0")), sinksafe.CodeUnavailable)
		})
	}
}

func TestIsolationIsJudgedForEachPool(t *testing.T) {
	db := pgtest.New(t, payments)
	_, bound := db.Role(t)
	p := tenantPolicy(t, db)
	require.NoError(t, p.Verify(t.Context(), bound))
	testenv.Refused(t, errOf(selectFor(t, "a", db.DB, p, "TABLE orders")), sinksafe.CodeUnavailable)
	assert.Len(t, must.Get(selectFor(t, "a", bound, p, "TABLE orders")).Rows, 1)
}

func TestATableThatAllTenantsShare(t *testing.T) {
	db := pgtest.New(t, payments+"ALTER POLICY own ON orders USING (true)")
	_, pool := db.Role(t)
	assert.Len(t, must.Get(selectFor(t, "a", pool, tenantPolicy(t, db), "TABLE orders")).Rows, 2)
}

func TestAQueryThatWaitsForAMigrationIsJudgedAfterIt(t *testing.T) {
	db := pgtest.New(t, payments)
	_, pool := db.Role(t)
	p := tenantPolicy(t, db)
	migration := must.Get(db.Begin())
	defer migration.Rollback() //nolint:errcheck // it is committed unless the test fails
	must.Get(migration.Exec("ALTER TABLE orders DISABLE ROW LEVEL SECURITY"))

	outcome := make(chan error, 1)
	go func() { outcome <- errOf(selectFor(t, "a", pool, p, "TABLE orders")) }()
	require.Eventually(t, func() bool {
		return len(sqltest.Direct(t, db.DB, "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'orders'::regclass").Rows) > 0
	}, time.Minute, 5*time.Millisecond)
	require.NoError(t, migration.Commit())
	testenv.Refused(t, <-outcome, sinksafe.CodeUnavailable)
}
