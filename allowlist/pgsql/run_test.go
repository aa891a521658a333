package pgsql_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

const session = `SELECT pg_backend_pid(), current_setting('search_path'), current_setting('statement_timeout'), current_user::text,
	current_setting('transaction_read_only'), coalesce(current_setting('app.tenant', true), ''),
	(SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_cursors WHERE name <> '')`

func TestAnEngineRunsNothingOutsideTheSink(t *testing.T) {
	db := pgtest.New(t, sqltest.Script).DB
	const query = "SELECT id FROM notes"
	engine := must.Get(pgsql.Dialect().Compile(allowlist.Catalog{Tables: sqltest.Tables()}))
	forged := allowlist.Run{Query: query, MaxRows: 10, MaxBytes: 1000, Timeout: time.Minute}
	_, err := engine.Run(t.Context(), db, forged, func([]any) bool { return assert.Fail(t, "a row was read") })
	testenv.Refused(t, err, sinksafe.CodeNotGranted)

	assert.Len(t, must.Get(sqltest.Select(t, db, policy, query)).Rows, 3)
}

func TestTheSinkHoldsWithoutTheCheck(t *testing.T) {
	db := pgtest.New(t, sqltest.Script+"CREATE SEQUENCE s")
	db.SetMaxOpenConns(1)
	unchecked := allowlist.MustTables(sqltest.Unchecked(pgsql.Dialect()), sqltest.Tables())
	before := sqltest.Direct(t, db.DB, session)
	for _, query := range []string{
		"COMMIT; CREATE TABLE t(n int)", "SELECT 1; COMMIT; CREATE TABLE t(n int)", "CREATE TABLE t(n int)", "SELECT 1 INTO t", "SET search_path = ''", "PREPARE p AS SELECT 1",
		"WITH d AS (DELETE FROM notes RETURNING id) TABLE d", "SELECT id FROM notes FOR UPDATE", "SELECT nextval('s')", "COPY notes TO STDOUT",
	} {
		assert.Error(t, errOf(sqltest.Select(t, db.DB, unchecked, query)), query)
	}
	require.NoError(t, errOf(sqltest.Select(t, db.DB, unchecked, "SELECT set_config('app.tenant', 'x', false)")))
	assert.Equal(t, before, sqltest.Direct(t, db.DB, session))
	assert.Equal(t, [][]any{{nil, int64(3)}}, sqltest.Direct(t, db.DB, "SELECT to_regclass('t'), count(*) FROM notes").Rows)
}

func TestTheSessionCannotChangeWhatAQueryMeans(t *testing.T) {
	db := pgtest.New(t, sqltest.Script)
	db.SetMaxOpenConns(1)
	pgtest.Exec(t, db.DB, `
		CREATE SCHEMA other; CREATE TABLE other.notes AS SELECT 'other' AS body; CREATE TEMP TABLE notes AS SELECT 'temporary' AS body;
		SET search_path = other, public; SET standard_conforming_strings = off`)
	result, err := sqltest.Select(t, db.DB, policy, `SELECT body, '\' AS a, ' AS b, secret FROM notes --' AS c FROM notes WHERE id = 2`)
	require.NoError(t, err)
	assert.Equal(t, [][]any{{"b", `\`, " AS b, secret FROM notes --"}}, result.Rows)
}

func TestResultsAndLimits(t *testing.T) {
	db := pgtest.New(t, sqltest.Script)
	db.SetMaxOpenConns(1)
	marshalled := func(query string, opts ...sink.SQLOption) string {
		return string(must.Get(json.Marshal(must.Get(sqltest.Select(t, db.DB, policy, query, opts...)))))
	}
	before := sqltest.Direct(t, db.DB, session)
	assert.JSONEq(t, `{"columns":["id"],"rows":[],"truncated":false}`, marshalled("SELECT id FROM notes WHERE false"))
	assert.JSONEq(t, `{"columns":["id"],"rows":[[1],[2],[3]],"truncated":false}`, marshalled("SELECT id FROM notes", sink.WithMaxRows(3)))
	assert.JSONEq(t, `{"columns":["n"],"rows":[[1],[2]],"truncated":true,"note":"`+refuse.MoreRows(2)+`"}`, marshalled("SELECT generate_series(1, 1e12::int8) n -- all", sink.WithMaxRows(2)))
	assert.JSONEq(t, `{"columns":["id"],"rows":[[1],[2]],"truncated":true,"note":"`+refuse.MoreRows(2)+`"}`, marshalled("SELECT id FROM notes", sink.WithMaxResultBytes(16)))
	assert.Contains(t, marshalled(`SELECT 0.10, 'NaN'::float8, '{"a": 1}'::jsonb, 'a'::bytea, ARRAY[1], NULL, DATE '12026-01-02', 'infinity'::date, INTERVAL '1 day'`),
		`[["0.10","NaN","{\"a\": 1}","YQ==","{1}",null,"12026-01-02","infinity","1 day"]]`)

	err := errOf(sqltest.Select(t, db.DB, policy, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n", sink.WithTimeout(200*time.Millisecond)))
	require.ErrorIs(t, err, context.DeadlineExceeded)
	for query, want := range map[string]string{"SELECT 1 / (id - 1) FROM notes": "division by zero", "SELECT body, count(*) FROM notes": "GROUP BY"} {
		assert.Contains(t, testenv.Refused(t, errOf(sqltest.Select(t, db.DB, policy, query)), sinksafe.CodeQueryFailed).Error(), want)
	}
	assert.Equal(t, before, sqltest.Direct(t, db.DB, session), "the engine stopped each, on the same connection")

	for _, query := range []string{"SELECT repeat('x', 30000000)", "SELECT repeat('x', 30000000)::int"} {
		testenv.Refused(t, errOf(sqltest.Select(t, db.DB, policy, query)), sinksafe.CodeTooLarge)
	}
	marshalled("SELECT 1")
	assert.Len(t, sqltest.Direct(t, db.DB, "SELECT repeat('x', 30000000)").Rows, 1, "the limit is lifted")

	_, stranger := db.Role(t)
	assert.EqualError(t, errOf(sqltest.Select(t, stranger, policy, "TABLE tags")), "the database could not run the query")
}

const tenants = `
	CREATE TABLE orders (tenant text, id int);
	INSERT INTO orders SELECT t, generate_series(1, 20) FROM unnest(ARRAY['a', 'o''b']) t;
	ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
	CREATE POLICY own ON orders USING (tenant = current_setting('app.tenant', true));`

func TestNoRowCrossesBetweenTenants(t *testing.T) {
	db := pgtest.New(t, tenants)
	orders := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), db.DB, "orders")), allowlist.WithTenant("app.tenant"))
	pool := reader(t, db, orders)
	pool.SetMaxOpenConns(3)
	pool.SetMaxIdleConns(3)
	require.NoError(t, orders.Verify(t.Context(), pool))
	s := sink.NewSQL(pool)
	query, failing := must.Get(orders.Check("SELECT tenant, count(*) FROM orders GROUP BY 1")), must.Get(orders.Check("SELECT tenant::int FROM orders"))

	var wg sync.WaitGroup
	for i := range 16 {
		tenant := []string{"a", "o'b"}[i%2]
		wg.Go(func() {
			grant := capability.New(s.AllowTenantSelect(orders, tenant))
			for range 25 {
				result, err := s.Select(t.Context(), grant, query)
				assert.NoError(t, err)
				assert.Equal(t, [][]any{{tenant, int64(20)}}, result.Rows)
				assert.ErrorContains(t, errOf(s.Select(t.Context(), grant, failing)), fmt.Sprintf("%q", tenant))
				var left int
				assert.NoError(t, pool.QueryRow("SELECT count(*) FROM orders").Scan(&left))
				assert.Zero(t, left, "no tenant stays on a connection")
			}
		})
	}
	wg.Wait()

	a, b := s.AllowTenantSelect(orders, "a"), s.AllowTenantSelect(orders, "o'b")
	for i, grant := range []capability.Grant{
		capability.New(s.AllowSelect(orders)), capability.New(s.AllowTenantSelect(orders, "")), capability.New(a, b), capability.New(a).Narrow(b),
	} {
		testenv.Refused(t, errOf(s.Select(t.Context(), grant, query)), sinksafe.CodeNotGranted, i)
	}
	assert.NoError(t, errOf(s.Select(t.Context(), capability.New(a, b).Narrow(b), query)))
	testenv.Refused(t, errOf(s.Select(t.Context(), capability.New(s.AllowTenantSelect(policy, "a")), must.Get(policy.Check("SELECT 1")))), sinksafe.CodeNotGranted)
}

func TestVerify(t *testing.T) {
	for _, row := range []struct{ name, change, want string }{
		{"a superuser", "ALTER ROLE $role SUPERUSER", "the role is a superuser"},
		{"BYPASSRLS", "ALTER ROLE $role BYPASSRLS", "the role bypasses row security"},
		{"a member of a powerful role", "GRANT pg_read_server_files TO $role", "can become pg_read_server_files"},
		{"a write", "GRANT UPDATE (tag) ON tags TO $role", "can write to public.tags"},
		{"CREATE on a schema", "GRANT CREATE ON SCHEMA public TO $role", "can create tables in public"},
		{"a grant on a hidden column", "GRANT SELECT ON notes TO $role", "more of public.notes than the policy lists: secret"},
		{"a grant on an unlisted table", "GRANT SELECT (id) ON drafts TO PUBLIC", "more of public.drafts than the policy lists: id"},
		{"a missing grant", "REVOKE SELECT (tag) ON tags FROM $role", "cannot read these columns of public.tags: tag"},
		{"a new column", "ALTER TABLE tags ADD token text", "neither lists nor hides: token"},
		{"a dropped column", "ALTER TABLE notes DROP secret", "lacks columns that the policy has: secret"},
		{"a dropped table", "DROP TABLE hints", "public.hints does not exist"},
		{"the owner of a table with row security", "ALTER TABLE tags ENABLE ROW LEVEL SECURITY, OWNER TO $role", "bypasses row security on public.tags"},
	} {
		t.Run(row.name, func(t *testing.T) {
			db := pgtest.New(t, sqltest.Script+"REVOKE CREATE ON SCHEMA public FROM PUBLIC")
			role, pool := db.Role(t)
			pgtest.Exec(t, db.DB, must.Get(policy.Grants(role)))
			require.NoError(t, policy.Verify(t.Context(), pool))
			pgtest.Exec(t, db.DB, strings.ReplaceAll(row.change, "$role", role))
			assert.ErrorContains(t, policy.Verify(t.Context(), pool), row.want)
		})
	}

	db := pgtest.New(t, sqltest.Script)
	byTenant := allowlist.MustTables(pgsql.Dialect(), sqltest.Tables(), allowlist.WithTenant("app.tenant"))
	assert.ErrorContains(t, byTenant.Verify(t.Context(), reader(t, db, byTenant)), "public.notes has no row security")
	assert.ErrorContains(t, errOf(pgsql.Load(t.Context(), db.DB, "public.notes", "absent")), `no table "absent"`)

	db = pgtest.New(t, tenants+`REVOKE CREATE ON SCHEMA public FROM PUBLIC;
		CREATE VIEW owners WITH (security_barrier) AS TABLE orders;
		CREATE VIEW invokers WITH (security_invoker) AS TABLE orders;
		CREATE VIEW filtered WITH (security_barrier) AS SELECT * FROM orders WHERE tenant = current_setting('app.tenant', true)`)
	verify := func(names ...string) error {
		p := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), db.DB, names...)), allowlist.WithTenant("app.tenant"))
		return p.Verify(t.Context(), reader(t, db, p))
	}
	assert.ErrorContains(t, verify("owners"), "public.owners has no row security")
	assert.ErrorContains(t, verify("invokers"), "cannot read public.invokers")
	assert.NoError(t, verify("filtered", "invokers", "orders"))
}

func TestGrantsKeepOddNamesAsNames(t *testing.T) {
	db := pgtest.New(t, `CREATE SCHEMA "a b"; CREATE TABLE "a b"."x""; --" ("select" int, "Ünï" int, "left" int); REVOKE CREATE ON SCHEMA public FROM PUBLIC`)
	odd := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), db.DB)))
	pool := reader(t, db, odd)
	require.NoError(t, odd.Verify(t.Context(), pool))
	assert.NoError(t, errOf(sqltest.Select(t, pool, odd, `SELECT * FROM "x""; --"`)))
}

func TestAResultThatIsCutShortComputesLittleMore(t *testing.T) {
	db := pgtest.New(t, sqltest.Script)
	const failsLate = "SELECT 1000 / (1000 - n) FROM generate_series(1, 2000) n"
	assert.True(t, must.Get(sqltest.Select(t, db.DB, policy, failsLate, sink.WithMaxResultBytes(8*100))).Truncated)
	testenv.Refused(t, errOf(sqltest.Select(t, db.DB, policy, failsLate)), sinksafe.CodeQueryFailed)

	for _, n := range []int{0, 1, 299, 300, 301} {
		result := must.Get(sqltest.Select(t, db.DB, policy, fmt.Sprintf("SELECT n FROM generate_series(1, %d) n", n), sink.WithMaxRows(300)))
		assert.Len(t, result.Rows, min(n, 300))
		assert.Equal(t, n > 300, result.Truncated)
	}
}
