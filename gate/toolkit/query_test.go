package toolkit_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/sink"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const accountsScript = `
	CREATE TABLE accounts (tenant text, id bigint, note text, password text);
	INSERT INTO accounts VALUES ('acme', 9007199254740993, NULL, '` + plainPassword + `'), ('acme', 2, 'null', ''), ('globex', 3, 'x', '');`

// An accountsDatabase opens a database with the table accounts, and returns a policy that has
// tenants if asked. Either way, queries name the table "shown".
type accountsDatabase func(t *testing.T, byTenant bool) (*sql.DB, allowlist.Tables)

var shownTable = []allowlist.Table{{Name: "shown", Columns: []string{"id", "note", "password"}, Hidden: []string{"tenant"}}}

func accountsInPostgres(t *testing.T, byTenant bool) (*sql.DB, allowlist.Tables) {
	admin := pgtest.New(t, accountsScript+"ALTER TABLE accounts RENAME TO shown")
	tables := allowlist.MustTables(pgsql.Dialect(), shownTable)
	if byTenant {
		pgtest.Exec(t, admin.DB, `ALTER TABLE shown ENABLE ROW LEVEL SECURITY;
			CREATE POLICY own ON shown USING (tenant = current_setting('app.tenant', true))`)
		tables = allowlist.MustTables(pgsql.Dialect(), shownTable, allowlist.WithTenant("app.tenant"))
	}
	role, pool := admin.Role(t)
	grants, err := tables.Grants(role)
	require.NoError(t, err)
	pgtest.Exec(t, admin.DB, grants)
	return pool, tables
}

func accountsInSQLite(t *testing.T, byTenant bool) (*sql.DB, allowlist.Tables) {
	pool, err := sql.Open("sqlite3", filepath.Join(t.TempDir(), "accounts.db"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = pool.Close() })
	view := "CREATE VIEW shown AS SELECT * FROM accounts"
	var opts []allowlist.TablesOption
	if byTenant {
		view += " WHERE tenant = current_tenant() LIMIT -1 OFFSET 0"
		opts = append(opts, allowlist.WithTenant("current_tenant"))
	}
	_, err = pool.Exec(accountsScript + view)
	require.NoError(t, err)
	return pool, allowlist.MustTables(sqlite.Dialect(), shownTable, opts...)
}

func onEachDatabase(t *testing.T, test func(*testing.T, accountsDatabase)) {
	t.Run("PostgreSQL", func(t *testing.T) { test(t, accountsInPostgres) })
	t.Run("SQLite", func(t *testing.T) { test(t, accountsInSQLite) })
}

func TestQueryResults(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open accountsDatabase) {
		pool, tables := open(t, false)
		tools := toolkit.Query(sink.NewSQL(pool), tables)
		assert.Contains(t, tools[0].Description(), filepath.Base(t.Name()))
		assert.Contains(t, tools[0].Description(), "shown(id, note, password)")

		s := newSession(t, tools, redacting)
		for _, test := range []struct{ name, query, want, code string }{
			{name: "exact values", query: "SELECT id, note FROM shown ORDER BY id", want: `{"columns":["id","note"],"rows":[` + "\n[2,\"null\"],\n[3,\"x\"],\n[9007199254740993,null]]}"},
			{name: "no rows", query: "SELECT id FROM shown WHERE id < 0", want: `{"columns":["id"],"rows":[]}`},
			{name: "text that looks like rows", query: "SELECT '\"],\n[<' AS a", want: `{"columns":["a"],"rows":[` + "\n" + `["\"],\n[<"]]}`},
			{
				name: "a secret that its column gives away", query: "SELECT id, password, id FROM shown WHERE id > 3",
				want: `{"columns":["id","password","id"],"rows":[` + "\n" + `[9007199254740993,"[REDACTED:password]",9007199254740993]]}`,
			},
			{name: "a hidden column", query: "SELECT tenant FROM shown", code: sinksafe.CodeNotListed},
			{name: "a write", query: "DELETE FROM shown", code: sinksafe.CodeUnsupported},
		} {
			t.Run(test.name, func(t *testing.T) {
				result := s.call("run_query", "query", test.query)
				assert.Equal(t, test.code, result.Code, result.Content)
				if test.code == "" {
					assert.Equal(t, test.want, result.Content)
				}
			})
		}
	})
}

func TestEachDatabasesOwnValuesStayExact(t *testing.T) {
	for _, test := range []struct {
		name        string
		open        accountsDatabase
		query, want string
	}{
		{"PostgreSQL", accountsInPostgres, `SELECT 12345678901234567890.10, date '2026-03-10', 'NaN'::float8, '\xff41'::bytea, true`, `["12345678901234567890.10","2026-03-10","NaN","\\x{FF}A",true]`},
		{"SQLite", accountsInSQLite, `SELECT 0.1 + 0.2, x'ff41', CAST(x'e9' AS text)`, `[0.30000000000000004,"\\x{FF}A","\\x{E9}"]`},
	} {
		t.Run(test.name, func(t *testing.T) {
			pool, tables := test.open(t, false)
			assert.Contains(t, newSession(t, toolkit.Query(sink.NewSQL(pool), tables)).content("run_query", "query", test.query), test.want)
		})
	}
}

func TestAQueryRunsOnlyForTheConversationsTenant(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open accountsDatabase) {
		pool, tables := open(t, true)
		db := sink.NewSQL(pool)
		tools := toolkit.Query(db, tables)
		for _, test := range []struct {
			name    string
			tenants []string
			want    string
		}{
			{"one", []string{"acme"}, "[2]]"},
			{"another", []string{"globex"}, "[1]]"},
			{"none", nil, "no tenant"},
			{"an empty one", []string{""}, "no tenant"},
			{"two", []string{"acme", "globex"}, "no tenant"},
		} {
			t.Run(test.name, func(t *testing.T) {
				permits := gate.Permits(tools...)
				for _, tenant := range test.tenants {
					permits = append(permits, db.AllowTenantSelect(tables, tenant))
				}
				s := newSession(t, tools)
				s.conv = s.gate.Begin(gate.Identity{Principal: "alice"}, capability.New(permits...))
				assert.Contains(t, s.call("run_query", "query", "SELECT count(*) FROM shown").Content, test.want)
			})
		}
	})
}

func TestACutResultSaysSoAndIsStillJSON(t *testing.T) {
	const limit = 1000
	const count = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) SELECT i FROM n"
	pool, tables := accountsInSQLite(t, false)
	for _, test := range []struct {
		name, query, want string
		opts              []sink.SQLOption
	}{
		{name: "many rows", query: count, want: "has 500 rows, and only the first"},
		{name: "the sink's limit", query: count, want: "only the first 5 rows", opts: []sink.SQLOption{sink.WithMaxRows(5)}},
		{name: "both", query: count, want: "has more than 400 rows", opts: []sink.SQLOption{sink.WithMaxRows(400)}},
		{name: "a long value", query: "SELECT 7, '" + strings.Repeat("日\"\n", 900) + "' AS a, 'short'", want: `[cut]","short"]`},
		{name: "long values with secrets", query: "SELECT '" + strings.Repeat("password="+plainPassword+" ", 99) + "' AS a", want: "REDACTED"},
	} {
		t.Run(test.name, func(t *testing.T) {
			tools := toolkit.Query(sink.NewSQL(pool, test.opts...), tables, toolkit.WithMaxResultBytes(limit))
			content := newSession(t, tools, redacting).content("run_query", "query", test.query)
			assert.LessOrEqual(t, len(content), limit)
			assert.True(t, json.Valid([]byte(content)))
			assert.Contains(t, content, `"cut":`)
			assert.Contains(t, content, test.want)
			assert.NotContains(t, content, plainPassword[:3])
		})
	}
	tools := toolkit.Query(sink.NewSQL(pool), tables, toolkit.WithMaxResultBytes(limit))
	wide := newSession(t, tools).call("run_query", "query", "SELECT 1"+strings.Repeat(", 123456", 200))
	assert.Contains(t, wide.Content, "select fewer")
}

func TestALargeSchemaIsDescribedByItsOwnTool(t *testing.T) {
	var listed []allowlist.Table
	for i := range 300 {
		listed = append(listed, allowlist.Table{Name: fmt.Sprint("table_", i), Columns: []string{"id", fmt.Sprint("only_in_", i)}, Hidden: []string{"salary"}})
	}
	tables := allowlist.MustTables(sqlite.Dialect(), listed)
	tools := toolkit.Query(sink.NewSQL(nil), tables, toolkit.WithPrefix("hr_"), toolkit.WithMaxResultBytes(2000))
	assert.LessOrEqual(t, len(tools[0].Description()), 1024)
	assert.Regexp(t, `(?s)SQLite.*\ntable_0\n.*hr_describe_tables.*300 tables`, tools[0].Description())

	s := newSession(t, tools)
	lines := strings.Split(strings.Join(s.readOn(2000, "hr_describe_tables"), "\n"), "\n")
	assert.Contains(t, lines[0], "give their names")
	assert.True(t, slices.Equal(strings.Split(strings.TrimSpace(tables.ListTables()), "\n")[1:], lines[1:]))
	assert.Equal(t, "table_7(id, only_in_7)\ntable_8(id, only_in_8)", s.content("hr_describe_tables", "tables", []string{"TABLE_7", "table_8"}))
	assert.Contains(t, s.content("hr_describe_tables", "tables", []string{"table_7", "tabel_8"}), "only_in_7)\nthe table \"tabel_8\" is not available; did you mean table_8?")
	assert.Equal(t, "table_299(id, only_in_299)", s.content("hr_describe_tables", "search", "IN_299"))
	assert.True(t, s.call("hr_describe_tables", "search", "salary").IsError)
}

func TestASmallSchemaIsDescribedWhole(t *testing.T) {
	tables := allowlist.MustTables(sqlite.Dialect(), shownTable)
	tools := toolkit.Query(sink.NewSQL(nil, sink.WithMaxRows(7)), tables)
	assert.Contains(t, tools[0].Description(), "cut at 7 rows")
	assert.Contains(t, tools[0].Description(), "\nshown(id, note, password)")
	assert.Equal(t, "shown(id, note, password)", newSession(t, tools).content("describe_tables"))
}

func TestAPersonReadsAQueryAsItWasWritten(t *testing.T) {
	const query = "SELECT \"id\"\nFROM shown\nWHERE id < 3"
	pool, tables := accountsInSQLite(t, false)
	assert.Equal(t, query, questionAbout(t, toolkit.Query(sink.NewSQL(pool), tables), "query", query).Preview)
}
