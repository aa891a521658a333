package mysql_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func TestAnEngineRunsNothingOutsideTheSink(t *testing.T) {
	engine := must.Get(mysql.Dialect().Compile(allowlist.Catalog{Tables: sqltest.Tables()}))
	forged := allowlist.Run{Query: "SELECT id FROM notes", MaxRows: 10, MaxBytes: 1000, Timeout: time.Minute}
	_, err := engine.Run(t.Context(), nil, forged, func([]any) bool { return assert.Fail(t, "a row was read") })
	testenv.Refused(t, err, sinksafe.CodeNotGranted)
}

const writers = `
	CREATE TABLE plain (n int) ENGINE=MyISAM;
	CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM notes; RETURN 1; END;
	CREATE FUNCTION add_plain() RETURNS int DETERMINISTIC BEGIN INSERT INTO plain VALUES (1); RETURN 1; END;
	CREATE FUNCTION remember() RETURNS int DETERMINISTIC BEGIN SET @left = 1, SESSION div_precision_increment = 9; RETURN 1; END;
	CREATE FUNCTION unlock_and_wipe() RETURNS int DETERMINISTIC BEGIN SET SESSION TRANSACTION READ WRITE; RETURN wipe(); END;
	CREATE FUNCTION set_global() RETURNS int DETERMINISTIC BEGIN SET GLOBAL max_connections = 99; RETURN 1; END;
	CREATE PROCEDURE wipe_all() DELETE FROM notes;`

func TestTheSinkHoldsWithoutTheCheck(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, sqltest.Script+writers)
		file := filepath.Join(filepath.Dir(db.Config.Addr), db.Name) // where the server may write
		trusting := allowlist.MustTables(sqltest.Unchecked(mysql.Dialect()), sqltest.Tables(), allowlist.WithFunctions("wipe", "unlock_and_wipe", "add_plain", "remember"))
		mysqltest.Exec(t, db.DB, "CREATE FUNCTION dump() RETURNS int DETERMINISTIC BEGIN SELECT 1 INTO OUTFILE '"+file+"'; RETURN 1; END")
		const contents = `SELECT (SELECT group_concat(id, body ORDER BY id) FROM notes), (SELECT count(*) FROM plain), @@global.max_connections,
			(SELECT count(*) FROM information_schema.tables WHERE table_schema = database()), @left, @@div_precision_increment, is_free_lock(database())`

		for _, parameters := range []string{"", "multiStatements=true&interpolateParams=true", "autocommit=0", "multiStatements=true&charset=gbk&sql_mode='NO_BACKSLASH_ESCAPES'"} {
			pool := poolOfOne(t, db, parameters)
			before := sqltest.Direct(t, pool, contents)
			for _, query := range []string{
				"DELETE FROM notes", "UPDATE notes SET body = ''", "INSERT INTO plain VALUES (1)", "REPLACE plain VALUES (1)", "TRUNCATE notes",
				"CREATE TABLE t (n int)", "CREATE TEMPORARY TABLE notes (n int)", "DROP TABLE notes", "ALTER TABLE notes DROP body", "RENAME TABLE notes TO t",
				"SET GLOBAL max_connections = 99", "SET div_precision_increment = 9", "SET TRANSACTION READ WRITE", "USE mysql", "LOCK TABLES notes READ",
				"CALL wipe_all()", "DO wipe()", "WITH c AS (SELECT 1) DELETE FROM notes", "EXPLAIN ANALYZE DELETE FROM notes", "FLUSH TABLES",
				"SELECT wipe()", "SELECT unlock_and_wipe()", "SELECT add_plain()", "SELECT id FROM notes FOR UPDATE", "SELECT @left := 1", "SELECT 1 INTO @left",
				"SELECT 1 INTO OUTFILE '" + file + "'", "(SELECT 1) UNION SELECT 2 INTO DUMPFILE '" + file + "'", "SELECT 1. INTO OUTFILE '" + file + "'",
				"SELECT 1 /*! INTO OUTFILE '" + file + "' */", "SELECT 1; DELETE FROM notes", "SELECT 1; SET SESSION TRANSACTION READ WRITE; DELETE FROM notes",
				"SELECT set_global()", "SELECT `SET_GLOBAL` /* */ ()", "SELECT sét_global()", "SELECT dump()", "SELECT " + db.Name + ".dump()",
			} {
				assert.Error(t, errorOf(sqltest.Select(t, pool, trusting, query)), query)
			}
			for _, query := range []string{
				"SELECT remember(), get_lock(database(), 0)",
				`SELECT '\'; SET SESSION TRANSACTION READ WRITE; DELETE FROM notes; -- '`,  // two statements under NO_BACKSLASH_ESCAPES
				`SELECT '中\'; SET SESSION TRANSACTION READ WRITE; DELETE FROM notes; -- '`, // and in gbk
			} {
				assert.NoError(t, errorOf(sqltest.Select(t, pool, trusting, query)), query)
			}
			assert.EventuallyWithT(t, func(c *assert.CollectT) { // a closed connection's lock goes a moment later
				assert.Equal(c, before, sqltest.Direct(t, pool, contents))
			}, 10*time.Second, 10*time.Millisecond, parameters)
			assert.NoFileExists(t, file)
			require.NoError(t, pool.Close())
		}
	})
}

func TestACheckedQueryKeepsItsConnection(t *testing.T) {
	const state = "SELECT connection_id(), @@sql_mode, @@character_set_client, @@sql_select_limit, @@autocommit, @@group_concat_max_len"
	policy := allowlist.MustTables(mysql.Dialect(), sqltest.Tables())
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		pool := poolOfOne(t, server.New(t, sqltest.Script), "multiStatements=true&charset=gbk&sql_mode='ANSI'")
		before := sqltest.Direct(t, pool, state)

		result, err := sqltest.Select(t, pool, policy, "SELECT * FROM notes WHERE id = 1; -- the first")
		require.NoError(t, err)
		assert.Equal(t, sink.Result{Columns: []string{"id", "body"}, Rows: [][]any{{int64(1), "red;blue"}}}, result)
		testenv.Refused(t, errorOf(sqltest.Select(t, pool, policy, "SELECT (SELECT id FROM notes)")), sinksafe.CodeQueryFailed)

		assert.Equal(t, before, sqltest.Direct(t, pool, state))
		mysqltest.Exec(t, pool, "DELETE FROM notes")
	})
}

func TestTheSessionCannotChangeWhatAQueryMeans(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, sqltest.Script)
		other := server.New(t, "CREATE TABLE notes AS SELECT 2 AS id, 'other' AS body")
		policy := allowlist.MustTables(sqltest.Unchecked(mysql.Dialect()), loadTables(t, db.DB))
		const query = `SELECT body, "secret", '\' AS a, secret, ', 0 || 1, NOT 1 BETWEEN -5 AND 5, '', '茶😀' FROM notes WHERE id = 2`

		modes := "ANSI,NO_BACKSLASH_ESCAPES,HIGH_NOT_PRECEDENCE"
		if server.IsMariaDB() {
			modes += ",ORACLE,EMPTY_STRING_IS_NULL"
		}
		for _, setup := range []string{
			"SET sql_mode = '" + modes + "'", "SET NAMES gbk", "SET NAMES latin1", "SET character_set_results = utf16", "SET character_set_results = NULL",
			"SET sql_select_limit = 0", "USE " + other.Name,
		} {
			pool := poolOfOne(t, db, "")
			mysqltest.Exec(t, pool, setup)
			result, err := sqltest.Select(t, pool, policy, query)
			require.NoError(t, err, setup)
			assert.Equal(t, [][]any{{"b", "secret", "' AS a, secret, ", int64(1), int64(0), "", "茶😀"}}, result.Rows, setup)
		}
	})
}

const (
	digits = `CREATE TABLE digits (n int); INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);`

	// endless has 10^12 rows.
	endless = " FROM digits a, digits b, digits c, digits d, digits e, digits f, digits g, digits h, digits i, digits j, digits k, digits l"
	slow    = "SELECT sum(a.n + l.n)" + endless
)

// running counts the statements that other connections are running in a database.
func running(t *testing.T, db *mysqltest.Database) int64 {
	const query = "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND info LIKE '%digits l%' AND id <> connection_id()"
	return sqltest.Direct(t, db.DB, query).Rows[0][0].(int64)
}

func requireStopped(t *testing.T, db *mysqltest.Database) {
	t.Helper()
	require.Eventually(t, func() bool { return running(t, db) == 0 }, 20*time.Second, 10*time.Millisecond)
}

func TestALongResultIsCutAndStopped(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, digits)
		pool := poolOfOne(t, db, "")
		for _, test := range []struct {
			name, query string
			limit       sink.SQLOption
			rows        int
			truncated   bool
		}{
			{"just within the limit", "SELECT n FROM digits; -- all", sink.WithMaxRows(10), 10, false},
			{"no rows", "SELECT n FROM digits WHERE FALSE", sink.WithMaxRows(10), 0, false},
			{"one row more", "SELECT n FROM digits", sink.WithMaxRows(9), 9, true},
			{"endless rows", "SELECT a.n" + endless, sink.WithMaxRows(2), 2, true},
			{"a LIMIT of its own", "SELECT a.n" + endless + " LIMIT 1000000000000", sink.WithMaxRows(2), 2, true},
			{"too many bytes", "SELECT repeat('x', 100000)" + endless, sink.WithMaxResultBytes(250_000), 2, true},
		} {
			result, err := sqltest.Select(t, pool, sinkAlone, test.query, test.limit, sink.WithTimeout(time.Hour))
			require.NoError(t, err, test.name)
			assert.Len(t, result.Rows, test.rows, test.name)
			assert.Equal(t, test.truncated, result.Truncated, test.name)
			requireStopped(t, db)
		}
		testenv.Refused(t, errorOf(sqltest.Select(t, pool, sinkAlone, "SELECT repeat('x', 3000000)", sink.WithMaxResultBytes(1000))), sinksafe.CodeTooLarge)
	})
}

func TestAResultThatTheServerCutsIsNeverGivenAsWhole(t *testing.T) {
	const series = "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < %d) SELECT count(*) FROM r"
	const concat = "SELECT length(group_concat(repeat('x', %d) SEPARATOR '')) FROM digits"
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, digits)
		pool := poolOfOne(t, db, "")
		policy := allowlist.MustTables(mysql.Dialect(), loadTables(t, pool))
		run := func(format string, n int) (sink.Result, error) {
			return sqltest.Select(t, pool, policy, fmt.Sprintf(format, n), sink.WithMaxResultBytes(1000))
		}
		testenv.Refused(t, errorOf(run(series, 5000)), sinksafe.CodeQueryFailed)
		assert.Equal(t, [][]any{{int64(900)}}, must.Get(run(series, 900)).Rows)
		testenv.Refused(t, errorOf(run(concat, 200_000)), sinksafe.CodeQueryFailed)
		assert.Equal(t, [][]any{{int64(5000)}}, must.Get(run(concat, 500)).Rows)

		result, err := sqltest.Select(t, pool, policy, "WITH RECURSIVE r AS (SELECT 1) SELECT a.n"+endless+" LIMIT 1000000000000", sink.WithMaxRows(2))
		require.NoError(t, err)
		assert.True(t, result.Truncated)
	})
}

func TestAModelLearnsWhatMariaDBLacks(t *testing.T) {
	policy := allowlist.MustTables(mysql.Dialect(), sqltest.Tables())
	db := mysqltest.MariaDB.New(t, sqltest.Script)
	for query, want := range map[string]string{
		"SELECT body->>'$.a' FROM notes":                           "MariaDB has no -> or ->>; use json_value",
		"SELECT 1 FROM notes, LATERAL (SELECT body) d":             "MariaDB has no LATERAL",
		"SELECT json_value(body, '$' RETURNING SIGNED) FROM notes": "use CAST",
	} {
		assert.ErrorContains(t, errorOf(sqltest.Select(t, db.DB, policy, query)), want)
	}
}

func TestTheServerTimesAQueryOut(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, digits)
		err := errorOf(sqltest.Select(t, db.DB, sinkAlone, slow, sink.WithTimeout(200*time.Millisecond)))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.EqualError(t, err, "the query took too long; make it read fewer rows")
		requireStopped(t, db)

		err = errorOf(sqltest.Select(t, db.DB, sinkAlone, "SELECT sleep(60)", sink.WithTimeout(200*time.Millisecond)))
		require.ErrorIs(t, err, context.DeadlineExceeded, "MySQL returns a row for an interrupted sleep")
	})
}

func TestACancelledQueryStopsOnTheServer(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, digits)
		_, pool := grantedUser(t, db, allowlist.MustTables(mysql.Dialect(), loadTables(t, db.DB)))
		pool.SetMaxOpenConns(1)
		selector := sink.NewSQL(pool, sink.WithTimeout(time.Hour))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()

		done := make(chan error)
		go func() {
			done <- errorOf(selector.Select(ctx, capability.New(selector.AllowSelect(sinkAlone)), must.Get(sinkAlone.Check(slow))))
		}()
		require.Eventually(t, func() bool { return running(t, db) == 1 }, time.Minute, 10*time.Millisecond)
		cancel()
		require.ErrorIs(t, <-done, context.Canceled)
		requireStopped(t, db)
		assert.Len(t, must.Get(sqltest.Select(t, pool, sinkAlone, "SELECT n FROM digits")).Rows, 10)
	})
}

func TestErrorsAreFitForTheModel(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, sqltest.Script+`
			CREATE TABLE payroll (salary bigint); INSERT INTO payroll VALUES (987654);
			CREATE VIEW bands AS SELECT salary DIV 1000 AS band FROM payroll`)
		policy := allowlist.MustTables(sqltest.Unchecked(mysql.Dialect()), loadTables(t, db.DB, "notes", "tags", "bands"), allowlist.WithHidden("notes.secret"))
		user, pool := grantedUser(t, db, policy)

		for query, want := range map[string]string{
			"SELECT id FROM notes, tags":                    "'id'",
			"SELECT nothing":                                "Unknown column 'nothing'",
			"SELECT (SELECT id FROM notes)":                 "more than 1 row",
			"SELECT id FROM notes WHERE count(*) > 1":       "group function",
			"SELECT id FROM notes WHERE rank() OVER () > 1": "indow function",
			"SELECT id FROM notes UNION SELECT 1, 2":        "different number of columns",
			"SELECT lower(body, 1) FROM notes":              "'lower'",
			"SELECT body REGEXP '(' FROM notes":             "paren",
			"SELECT band * 9223372036854775807 FROM bands":  "out of range",
			"SELECT body COLLATE latin1_bin FROM notes":     "COLLATION 'latin1_bin'",
		} {
			refusal := testenv.Refused(t, errorOf(sqltest.Select(t, pool, policy, query)), sinksafe.CodeQueryFailed, query)
			assert.Contains(t, refusal.Error(), want)
			for _, private := range []string{"payroll", "salary", "987654", "secret", db.Name, user, "localhost"} {
				assert.NotContains(t, refusal.Error(), private)
			}
		}
		for _, query := range []string{"SELECT secret FROM notes", "SELECT * FROM payroll", "SELECT * FROM mysql.user", "SELECT stored_one()"} {
			assert.EqualError(t, errorOf(sqltest.Select(t, pool, policy, query)), "the database could not run the query", query)
		}
		_, stranger := db.User(t)
		assert.EqualError(t, errorOf(sqltest.Select(t, stranger, policy, "SELECT 1")), "the database could not run the query")
	})
}
