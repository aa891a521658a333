package sqlitetest

import (
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/sink"
)

// A Reference is SQLite with no guard and no driver, so it gives values as they are stored.
type Reference struct{ conn *sqlite3.Conn }

// NewReference runs a script on a new database in memory, which takes text in double quotes as most builds do.
func NewReference(t testing.TB, script string) Reference {
	t.Helper()
	conn, err := sqlite3.Open(":memory:")
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, fts5.Register(conn))
	for _, setting := range []sqlite3.DBConfig{sqlite3.DBCONFIG_DQS_DML, sqlite3.DBCONFIG_DQS_DDL} {
		_, err = conn.Config(setting, true)
		require.NoError(t, err)
	}
	require.NoError(t, conn.Exec("PRAGMA foreign_keys = off; PRAGMA trusted_schema = on;"+script))
	return Reference{conn}
}

// Query returns all the rows of a query.
func (r Reference) Query(query string) (sink.Result, error) {
	stmt, _, err := r.conn.Prepare(query)
	if err != nil {
		return sink.Result{}, err
	}
	defer stmt.Close()
	result := sink.Result{Rows: [][]any{}}
	for i := range stmt.ColumnCount() {
		result.Columns = append(result.Columns, stmt.ColumnName(i))
	}
	for stmt.Step() {
		row := make([]any, len(result.Columns))
		if err := stmt.Columns(row...); err != nil {
			return sink.Result{}, err
		}
		for i, value := range row {
			if blob, isBlob := value.([]byte); isBlob && blob == nil {
				row[i] = []byte{}
			}
		}
		result.Rows = append(result.Rows, row)
	}
	if err := stmt.Err(); err != nil {
		return sink.Result{}, err
	}
	return result, nil
}
