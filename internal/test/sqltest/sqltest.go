package sqltest

import (
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/sink"
)

// Script makes the tables that Tables lists, and one that it does not.
const Script = `
	CREATE TABLE notes (id integer, secret text, body text);
	CREATE TABLE tags (id integer, tag text, update_at timestamp);
	CREATE TABLE hints (secret text, hint text);
	CREATE TABLE drafts (id integer, body text);
	INSERT INTO notes VALUES (1, 'a', 'red;blue'), (2, 'b', 'b'), (3, 'b', 'a');
	INSERT INTO tags VALUES (1, 'a', '2026-01-02'), (2, 'b', NULL);
	INSERT INTO hints VALUES ('a', 'b'), ('c', 'a');
	INSERT INTO drafts VALUES (1, 'a');`

// Tables hides notes.secret, while hints has a visible column of that name.
func Tables() []allowlist.Table {
	return []allowlist.Table{
		{Name: "notes", Columns: []string{"id", "body"}, Hidden: []string{"secret"}},
		{Name: "tags", Columns: []string{"id", "tag", "update_at"}},
		{Name: "hints", Columns: []string{"hint", "secret"}}, // not in the table's order
	}
}

// Unchecked returns a dialect whose check accepts anything, to test the sink alone.
func Unchecked(d allowlist.Dialect) allowlist.Dialect { return unchecked{Dialect: d} }

type unchecked struct {
	allowlist.Dialect
	allowlist.Engine
}

func (u unchecked) Compile(c allowlist.Catalog) (allowlist.Engine, error) {
	engine, err := u.Dialect.Compile(c)
	return unchecked{Dialect: u.Dialect, Engine: engine}, err
}

func (unchecked) Check(string) error { return nil }

// Select checks a query, which must pass, and runs it through a new sink.
func Select(t testing.TB, pool *sql.DB, policy allowlist.Tables, query string, opts ...sink.SQLOption) (sink.Result, error) {
	t.Helper()
	proof, err := policy.Check(query)
	require.NoError(t, err, query)
	db := sink.NewSQL(pool, opts...)
	return db.Select(t.Context(), capability.New(db.AllowSelect(policy)), proof)
}

// Direct runs a query with no guard. Bytes come back as text, and other values as a sink.Result has them.
func Direct(t testing.TB, pool *sql.DB, query string) sink.Result {
	t.Helper()
	rows, err := pool.QueryContext(t.Context(), query)
	require.NoError(t, err, query)
	defer rows.Close()
	result := sink.Result{Rows: [][]any{}}
	result.Columns, err = rows.Columns()
	require.NoError(t, err)
	types, err := rows.ColumnTypes()
	require.NoError(t, err)
	for rows.Next() {
		row := make([]any, len(result.Columns))
		targets := make([]any, len(result.Columns))
		for i := range row {
			targets[i] = &row[i]
		}
		require.NoError(t, rows.Scan(targets...))
		for i, value := range row {
			row[i] = plain(types[i].DatabaseTypeName(), value)
		}
		result.Rows = append(result.Rows, row)
	}
	require.NoError(t, rows.Err(), query)
	return result
}

// plain undoes what database/sql adds to a value: a zone, a time of day, or a real's extra digits.
func plain(typeName string, value any) any {
	switch v := value.(type) {
	case []byte:
		return string(v)
	case float64:
		if typeName == "FLOAT4" {
			return must.Get(strconv.ParseFloat(fmt.Sprint(float32(v)), 64))
		}
	case time.Time:
		switch typeName {
		case "DATE":
			return v.Format(time.DateOnly)
		case "TIMESTAMP":
			return strings.TrimSuffix(v.Format(time.RFC3339Nano), "Z")
		}
		return v.UTC()
	}
	return value
}
