package sqlite_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/test/sqlitetest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func TestAnEngineRunsNothingOutsideTheSink(t *testing.T) {
	db := sqlitetest.Ncruces.Open(t, sqltest.Script)
	const query = "SELECT id FROM notes"
	engine := must.Get(sqlite.Dialect().Compile(allowlist.Catalog{Tables: sqltest.Tables()}))
	forged := allowlist.Run{Query: query, MaxRows: 10, MaxBytes: 1000, Timeout: time.Minute}
	_, err := engine.Run(t.Context(), db, forged, func([]any) bool { return assert.Fail(t, "a row was read") })
	testenv.Refused(t, err, sinksafe.CodeNotGranted)

	assert.Len(t, must.Get(sqltest.Select(t, db, policy, query)).Rows, 3)
}

func TestTheSinkHoldsWithoutTheCheck(t *testing.T) {
	sqlitetest.Each(t, sqlitetest.All, func(t *testing.T, d sqlitetest.Driver) {
		t.Chdir(t.TempDir())
		db := d.Open(t, sqltest.Script+"ALTER TABLE tags ADD token; CREATE TEMP TABLE hints (hint)")
		unchecked := allowlist.MustTables(sqltest.Unchecked(sqlite.Dialect()), sqltest.Tables())
		for _, query := range []string{
			"COMMIT; CREATE TABLE t(n int)", "SELECT 1; CREATE TABLE t(n int)", "DELETE FROM notes RETURNING id", "BEGIN", "REINDEX", "PRAGMA query_only = 1",
			"VACUUM INTO 'copy'", "VACUUM INTO (SELECT 'copy')", "ATTACH 'new' AS a", "SELECT secret FROM notes", "SELECT body FROM drafts", "SELECT zeroblob(1)",
			"SELECT * FROM tags", "SELECT hint FROM hints", "WITH a AS (SELECT 1) DELETE FROM notes", "SELECT 1) DELETE FROM notes /*", "SELECT 1); DELETE FROM notes; --",
		} {
			assert.NotEmpty(t, sinksafe.Code(errOf(sqltest.Select(t, db, unchecked, query))), query)
		}
		assert.Empty(t, must.Get(os.ReadDir(".")))

		// The connection is as it was.
		must.Get(db.Exec("CREATE TABLE t AS SELECT zeroblob(5000000), secret FROM notes"))
		assert.Len(t, must.Get(sqltest.Select(t, db, unchecked, "SELECT id FROM notes")).Rows, 3)
		assert.Equal(t, [][]any{{int64(3)}}, sqltest.Direct(t, db, "SELECT count(*) FROM t").Rows)
	})
}

func TestResultsAndLimits(t *testing.T) {
	sqlitetest.Each(t, sqlitetest.All, func(t *testing.T, d sqlitetest.Driver) {
		db := d.Open(t, sqltest.Script)
		const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT "
		assert.Equal(t, sink.Result{Columns: []string{"i"}, Rows: [][]any{{int64(1)}}, Truncated: true, Note: refuse.MoreRows(1)}, must.Get(sqltest.Select(t, db, policy, endless+"i FROM n", sink.WithMaxRows(1))))
		for _, query := range []string{endless + "i FROM n LIMIT -1", endless + "i FROM n UNION ALL VALUES (0)", endless + "(SELECT i LIMIT 1) FROM n; -- all"} {
			assert.Equal(t, [][]any{{int64(1)}}, must.Get(sqltest.Select(t, db, policy, query, sink.WithMaxRows(1))).Rows, query)
		}
		assert.Equal(t, [][]any{{"+Inf", []byte("a"), nil, "2026-01-02"}}, must.Get(sqltest.Select(t, db, policy, "SELECT 1e999, x'61', NULL, update_at FROM tags LIMIT 1")).Rows)
		assert.Equal(t, [][]any{{[]byte{}}}, must.Get(sqltest.Select(t, db, policy, "SELECT x''")).Rows, "not null")
		require.ErrorIs(t, errOf(sqltest.Select(t, db, policy, endless+"count(*) FROM n", sink.WithTimeout(50*time.Millisecond))), context.DeadlineExceeded)
		lateSpin := endless + "i FROM n WHERE i = 1"
		require.ErrorIs(t, errOf(sqltest.Select(t, db, policy, lateSpin, sink.WithTimeout(50*time.Millisecond))), context.DeadlineExceeded)
		for query, code := range map[string]string{
			"SELECT json('{')": sinksafe.CodeQueryFailed, "SELECT 1 LIMIT 'a'": sinksafe.CodeQueryFailed,
			"WITH RECURSIVE s(v) AS (SELECT 'a' UNION ALL SELECT v || v FROM s) SELECT count(*) FROM s":                         sinksafe.CodeTooLarge,
			"SELECT 1" + strings.Repeat(", printf('%.*c', 4000000, 'a')", 100):                                                  sinksafe.CodeTooLarge,
			"WITH c(x) AS MATERIALIZED (SELECT printf('%.*c', 2000000, 'a')) SELECT 1" + strings.Repeat(", x", 100) + " FROM c": sinksafe.CodeTooLarge,
		} {
			testenv.Refused(t, errOf(sqltest.Select(t, db, policy, query)), code, "%.80s", query)
		}
		assert.Len(t, must.Get(sqltest.Select(t, db, policy, "SELECT id FROM notes")).Rows, 3, "the connection and its data are still there")
	})
}

func TestLoadDescribeAndVerify(t *testing.T) {
	sqlitetest.Each(t, sqlitetest.All, func(t *testing.T, d sqlitetest.Driver) {
		db := d.Open(t, sqltest.Script+`CREATE TABLE "order" ("a ""b", c AS (1))`)
		p := allowlist.MustTables(sqlite.Dialect(), must.Get(sqlite.Load(t.Context(), db, "NOTES", "order")), allowlist.WithHidden("notes.secret"), allowlist.WithFunctions("ZeroBlob"))
		assert.Contains(t, p.Describe(), "\nnotes(id INTEGER, body TEXT)\n\"order\"(\"a \"\"b\", c)\n")
		require.NoError(t, errOf(sqltest.Select(t, db, p, `SELECT zeroblob(1), * FROM "order"`)))
		require.NoError(t, p.Verify(t.Context(), db))
		must.Get(db.Exec("ALTER TABLE notes ADD token"))
		require.ErrorContains(t, p.Verify(t.Context(), db), "neither lists nor hides: token")
		require.Error(t, errOf(p.Grants("reader")))

		for _, table := range []allowlist.Table{
			{Name: "NOTES", Columns: []string{"secret"}}, {Name: "a", Columns: []string{"b"}, Hidden: []string{"B"}}, {Schema: "temp", Name: "a", Columns: []string{"b"}},
		} {
			assert.Error(t, errOf(allowlist.NewTables(sqlite.Dialect(), append(sqltest.Tables(), table))), table)
		}
	})
}
