package session_test

import (
	"context"
	"database/sql"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
)

func poolOfOne(t *testing.T, db *mysqltest.Database) *sql.DB {
	config := db.Config.Clone()
	config.ParseTime = true
	pool := mysqltest.Open(t, config)
	pool.SetMaxOpenConns(1)
	return pool
}

// snapshot has the connection's id and database, and each of its variables that the clock does not change.
func snapshot(t *testing.T, pool *sql.DB) [][]any {
	const variables = `SHOW SESSION VARIABLES WHERE variable_name NOT IN ('timestamp', 'statement_id', 'warning_count', 'error_count', 'gtid_binlog_pos')`
	rows := sqltest.Direct(t, pool, "SELECT connection_id(), database(), @tenant IS NULL LIMIT 1").Rows
	return append(rows, sqltest.Direct(t, pool, variables).Rows...)
}

func TestTheConnectionIsLeftAsItWasFound(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "CREATE TABLE t (n int); INSERT INTO t VALUES (1), (2), (3)")
		other := server.New(t, "")
		setup := session.Setup{Database: db.Name, Timeout: time.Minute, MaxRows: 100, KeepsWarnings: true, Variable: "tenant", Value: "o'b"}
		works := map[string]func(*session.Session) error{
			"a query":       func(s *session.Session) error { return s.Exec(t.Context(), "SELECT n FROM t") },
			"a mistake":     func(s *session.Session) error { return s.Exec(t.Context(), "SELECT (SELECT n FROM t)") },
			"a transaction": func(s *session.Session) error { return s.Begin(t.Context()) },
		}

		for _, change := range []string{
			"DO 0", "SET NAMES gbk", "SET NAMES utf8mb4 COLLATE utf8mb4_bin", "SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'", "SET sql_mode = ''",
			"SET sql_auto_is_null = 1, max_error_count = 3",
			"SET character_set_results = NULL, autocommit = 0, sql_select_limit = 5000, completion_type = 'RELEASE'",
			"SET /*M! max_statement_time = 100.5 */ /*!80000 max_execution_time = 100500 */", "USE " + other.Name,
		} {
			pool := poolOfOne(t, db)
			mysqltest.Exec(t, pool, change)
			before := snapshot(t, pool)
			for name, work := range works {
				err := session.Do(t.Context(), pool, setup, work)
				assert.Equal(t, name == "a mistake", err != nil, "%s: %v", name, err)
				require.Equal(t, before, snapshot(t, pool), "%s after %s", name, change)
			}

			var today time.Time
			assert.NoError(t, pool.QueryRow("SELECT current_date").Scan(&today), "parseTime is back")
			mysqltest.Exec(t, pool, "DELETE FROM "+db.Name+".t WHERE n = 0")
			require.NoError(t, pool.Close())
		}
	})
}

func TestAResultThatIsCutNearItsEndKeepsTheConnection(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		pool := poolOfOne(t, server.New(t, ""))
		cut := func(s *session.Session) error {
			_, err := s.Query(t.Context(), "SELECT 1 UNION SELECT 2", 100, func([]any) bool { return false })
			return err
		}
		assert.EventuallyWithT(t, func(c *assert.CollectT) { // a busy machine can outlast the session's patience
			before := snapshot(t, pool)
			assert.NoError(c, session.Do(t.Context(), pool, session.Setup{}, cut))
			assert.Equal(c, before, snapshot(t, pool))
		}, time.Minute, time.Millisecond)
	})
}

func TestAConnectionThatCannotBePutBackIsDiscarded(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "CREATE TABLE t (n int)")
		for name, statements := range map[string][]string{
			"it is in a transaction":  {"BEGIN", "INSERT INTO t VALUES (1)"},
			"it has the variable":     {"SET @tenant = 5"},
			"it has no database left": {"CREATE DATABASE " + db.Name + "_", "USE " + db.Name + "_", "DROP DATABASE " + db.Name + "_"},
		} {
			pool := poolOfOne(t, db)
			for _, statement := range statements {
				mysqltest.Exec(t, pool, statement)
			}
			before := sqltest.Direct(t, pool, "SELECT connection_id()")

			err := session.Do(t.Context(), pool, session.Setup{Database: db.Name, Variable: "tenant", Value: "a"}, func(s *session.Session) error {
				assert.Error(t, s.Exec(t.Context(), "INSERT INTO t VALUES (2)"), name)
				rows, err := s.Texts(t.Context(), "SELECT count(*), @tenant FROM t")
				assert.Equal(t, [][]string{{"0", "a"}}, rows, name)
				return err
			})
			require.NoError(t, err, name)
			assert.NotEqual(t, before, sqltest.Direct(t, pool, "SELECT connection_id()"), name)
		}
	})
}

func TestTheServerItselfEndsAStatementAtTheTimeout(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "CREATE TABLE t (n int); INSERT INTO t VALUES (1), (2)")
		err := session.Do(context.Background(), db.DB, session.Setup{Timeout: 200 * time.Millisecond}, func(s *session.Session) error {
			return s.Exec(context.Background(), "SELECT n FROM t WHERE sleep(600) = 0")
		})
		assert.Contains(t, []int{1969, 3024}, session.ErrorNumber(err), err)
	})
}
