package sqltest

import (
	"context"
	"database/sql"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	_ "github.com/ncruces/go-sqlite3/driver"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func onEachEngine(t *testing.T, test func(*testing.T, *sql.DB)) {
	const script = `CREATE TABLE notes (id bigint PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'c'), (2, 'b'), (3, 'a')`
	t.Run("postgres", func(t *testing.T) { test(t, pgtest.New(t, script).DB) })
	t.Run("sqlite", func(t *testing.T) {
		db, err := sql.Open("sqlite3", filepath.Join(t.TempDir(), "notes.db"))
		require.NoError(t, err)
		defer db.Close()
		pgtest.Exec(t, db, script)
		test(t, db)
	})
}

func column(t *testing.T, db *sink.SQL, q param.SQL, args ...any) (values []string) {
	t.Helper()
	stmt, err := q.Bind(args...)
	require.NoError(t, err)
	rows, err := db.Query(t.Context(), capability.New(db.AllowQuery(q)), stmt)
	require.NoError(t, err)
	defer rows.Close()
	for rows.Next() {
		runtime.GC() // the timeout's cleanup must not end rows that are in use
		var value string
		require.NoError(t, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(t, rows.Err())
	return values
}

func exec(t *testing.T, db *sink.SQL, q param.SQL, args ...any) error {
	t.Helper()
	stmt, err := q.Bind(args...)
	require.NoError(t, err)
	_, err = db.Exec(t.Context(), capability.New(db.AllowExec(q)), stmt)
	return err
}

var (
	add  = param.MustSQL("INSERT INTO notes VALUES ($1, $2)")
	byID = param.MustSQL("SELECT body FROM notes WHERE id = $1")
)

func TestValuesStayData(t *testing.T) {
	onEachEngine(t, func(t *testing.T, pool *sql.DB) {
		db := sink.NewSQL(pool)
		find := param.MustSQL("SELECT body FROM notes WHERE body = $1")
		for i, text := range []string{"O'Brien", "x' OR '1'='1", "'); DROP TABLE notes; --", `\'`, "$1 ? {}", "茶"} {
			id := 9100000000000001 + int64(i)
			require.NoError(t, exec(t, db, add, id, text))
			assert.Equal(t, []string{text}, column(t, db, find, text))
			assert.Equal(t, []string{text}, column(t, db, byID, id))
		}
	})
}

func TestListsAndIdentifiers(t *testing.T) {
	onEachEngine(t, func(t *testing.T, pool *sql.DB) {
		sorts := allowlist.MustMap(map[string]string{"newest": "id DESC", "oldest": "id"})
		q := param.MustSQL("SELECT body FROM notes WHERE id IN ($1) AND body <> $2 ORDER BY {}", sorts)
		db := sink.NewSQL(pool)
		assert.Equal(t, []string{"a", "c"}, column(t, db, q, "newest", []int{1, 2, 3}, "b"))
		assert.Equal(t, []string{"c", "b"}, column(t, db, q, "oldest", []int{1, 2}, "a"))
	})
}

func TestTransaction(t *testing.T) {
	onEachEngine(t, func(t *testing.T, pool *sql.DB) {
		db := sink.NewSQL(pool)
		grant := capability.New(db.AllowExec(add))
		tx, err := pool.BeginTx(t.Context(), nil)
		require.NoError(t, err)
		stmt, err := add.Bind(4, "d")
		require.NoError(t, err)
		_, err = db.In(tx).Exec(t.Context(), grant, stmt)
		require.NoError(t, err)
		assert.Equal(t, []string{"d"}, column(t, db.In(tx), byID, 4))
		require.NoError(t, tx.Rollback())
		assert.Empty(t, column(t, db, byID, 4))
	})
}

func TestTimeout(t *testing.T) {
	onEachEngine(t, func(t *testing.T, pool *sql.DB) {
		endless := param.MustSQL("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n")
		db := sink.NewSQL(pool, sink.WithTimeout(50*time.Millisecond))
		require.ErrorIs(t, exec(t, db, endless), context.DeadlineExceeded)

		stmt, err := endless.Bind()
		require.NoError(t, err)
		rows, err := db.Query(t.Context(), capability.New(db.AllowQuery(endless)), stmt)
		if err == nil { // an engine may start work only when the first row is read
			defer rows.Close()
			assert.False(t, rows.Next())
			err = rows.Err()
		}
		require.Error(t, err)
	})
}
