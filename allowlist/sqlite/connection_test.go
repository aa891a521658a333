package sqlite_test

import (
	"context"
	"database/sql"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	modernc "modernc.org/sqlite"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/sqlitetest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

const spin = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n WHERE instr(i, i + 1)"

func TestImportingRegistersNoDriver(t *testing.T) {
	sqlitetest.Mattn.Open(t, "") // it needs cgo
	output, err := exec.CommandContext(t.Context(), "go", "run", "./testdata/withmattn").CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, "[sqlite3] [name] [[Ann]]\n", string(output))

	imports := string(must.Get(exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()))
	for _, driver := range []string{"modernc.org/", "github.com/mattn/", "ncruces/go-sqlite3/driver"} {
		assert.NotContains(t, imports, driver)
	}
}

func TestValuesAreAsTheyAreStored(t *testing.T) {
	const script = `
		CREATE TABLE events (day DATE, at TIMESTAMP, seen DATETIME, done BOOLEAN, note);
		INSERT INTO events VALUES
			('2026-03-10', '2026-03-10 18:30:00.500', '2026-03-10T18:30:00+09:00', 1, '2026-03-10T18:30:00Z'),
			('soon', 1773167400, 2461110.5, 2, '2026-03-10'),
			(x'00', '', NULL, 'true', 't' || char(0) || 'é');
		CREATE VIEW recent AS SELECT * FROM events;
		CREATE TABLE sizes (n INTEGER, r REAL, s TEXT); INSERT INTO sizes VALUES (1, 2, '03')`
	reference := sqlitetest.NewReference(t, script)
	sqlitetest.Each(t, sqlitetest.All, func(t *testing.T, d sqlitetest.Driver) {
		db := d.Open(t, script)
		p := allowlist.MustTables(sqlite.Dialect(), must.Get(sqlite.Load(t.Context(), db)))
		for _, query := range []string{
			"SELECT * FROM events",
			"SELECT * FROM recent ORDER BY done DESC",
			"SELECT at, at, (SELECT max(day) FROM events), date('2026-03-10') FROM events UNION SELECT 1, 2, 3, 4",
			"SELECT note FROM events",
			"SELECT (SELECT done FROM recent), s FROM sizes",
			"WITH sizes(n) AS (SELECT day FROM events) SELECT n FROM sizes",
			"SELECT * FROM events a JOIN events b USING (day, at, seen, done)",
			"SELECT n, r, s FROM sizes UNION ALL SELECT '007', 5, 6 UNION ALL SELECT 2.0, '8', 9.5",
			"SELECT r, n FROM sizes UNION ALL SELECT n, r FROM sizes ORDER BY 1",
			"SELECT r FROM sizes UNION ALL VALUES (9007199254740993)",
			"WITH c AS (SELECT n FROM sizes UNION SELECT 4)SELECT n FROM c UNION SELECT 2.0 EXCEPT SELECT 1 ORDER BY n DESC LIMIT 5;",
			"SELECT 'b' COLLATE NOCASE AS x UNION SELECT 'C' UNION SELECT 'a' ORDER BY x",
			"SELECT 'b' COLLATE NOCASE, 1 UNION SELECT 'C', 2 ORDER BY 1, 2 COLLATE BINARY",
			"SELECT 'b' COLLATE NOCASE, 1 UNION ALL SELECT 'C', 2 ORDER BY 1, 2 COLLATE BINARY",
			"SELECT r FROM sizes UNION SELECT n FROM sizes ORDER BY r COLLATE NOCASE",
			"SELECT * FROM (SELECT r FROM sizes UNION ALL SELECT 9007199254740993)",
			"WITH c AS (SELECT n FROM sizes UNION ALL SELECT 2.0) SELECT * FROM c",
			"SELECT CAST(r AS numeric), (SELECT r FROM sizes UNION SELECT n FROM sizes) FROM sizes",
			"SELECT day" + strings.Repeat(", note", 100) + " FROM events ORDER BY note",
		} {
			assert.Equal(t, must.Get(reference.Query(query)), must.Get(sqltest.Select(t, db, p, query)), query)
		}
	})
}

// onDriver calls use with the driver's own connection, in a pool of one.
func onDriver(t *testing.T, db *sql.DB, use func(conn any)) {
	conn := must.Get(db.Conn(t.Context()))
	defer conn.Close()
	require.NoError(t, conn.Raw(func(raw any) error {
		use(raw)
		return nil
	}))
}

type ncrucesConn interface{ Raw() *sqlite3.Conn }

// denyDrafts installs an authorizer of the application's, unless a wrapper is in the way. It reports whether it did.
func denyDrafts(t *testing.T, db *sql.DB) (installed bool) {
	verdict := func(table string) int {
		if table == "drafts" {
			return int(sqlite3.AUTH_DENY)
		}
		return int(sqlite3.AUTH_OK)
	}
	onDriver(t, db, func(conn any) {
		installed = true
		switch conn := conn.(type) {
		case ncrucesConn:
			require.NoError(t, conn.Raw().SetAuthorizer(func(_ sqlite3.AuthorizerActionCode, table, _, _, _ string) sqlite3.AuthorizerReturnCode {
				return sqlite3.AuthorizerReturnCode(verdict(table))
			}))
		case modernc.AuthorizerRegisterer:
			require.NoError(t, conn.RegisterAuthorizer(func(_ modernc.AuthorizerActionCode, table, _, _, _ string) modernc.AuthorizerReturnCode {
				return modernc.AuthorizerReturnCode(verdict(table))
			}))
		case interface {
			RegisterAuthorizer(func(int, string, string, string) int)
		}:
			conn.RegisterAuthorizer(func(_ int, table, _, _ string) int { return verdict(table) })
		default:
			installed = false
		}
	})
	return installed
}

// stateOf returns what an application could notice of its connection.
func stateOf(t *testing.T, db *sql.DB) []any {
	var state []any
	for _, query := range []string{
		"PRAGMA query_only", "PRAGMA cache_size", "PRAGMA database_list",
		"SELECT length(zeroblob(5000000) || 'a'), 'a' LIKE printf('%.*c', 2000, 'b')", "SELECT count(*) FROM tags",
	} {
		state = append(state, sqltest.Direct(t, db, query))
	}
	for _, statement := range []string{"SELECT id FROM drafts", `SELECT "text"`, "SELECT sinksafe_clock()"} {
		state = append(state, errOf(db.Exec(statement)) == nil)
	}
	return state
}

// panicking is a dialect whose engine panics at the first row.
type panicking struct {
	allowlist.Dialect
	allowlist.Engine
}

func (p panicking) Compile(c allowlist.Catalog) (allowlist.Engine, error) {
	engine, err := p.Dialect.Compile(c)
	return panicking{p.Dialect, engine}, err
}

func (p panicking) Run(ctx context.Context, db *sql.DB, r allowlist.Run, _ func([]any) bool) ([]string, error) {
	return p.Engine.Run(ctx, db, r, func([]any) bool { panic("at a row") })
}

func TestTheConnectionIsLeftAsItWasFound(t *testing.T) {
	for _, setting := range []string{"PRAGMA cache_size = 77", "PRAGMA query_only = on", "BEGIN; DELETE FROM tags"} {
		t.Run(setting, func(t *testing.T) {
			sqlitetest.Each(t, sqlitetest.All, func(t *testing.T, d sqlitetest.Driver) {
				db := d.Open(t, sqltest.Script+setting)
				isDenied := denyDrafts(t, db)
				before := stateOf(t, db)
				assert.Equal(t, isDenied, errOf(db.Exec("SELECT id FROM drafts")) != nil)

				for name, use := range uses(t, db) {
					use()
					assert.Equal(t, before, stateOf(t, db), "after %s", name)
				}
				assert.Equal(t, strings.HasPrefix(setting, "BEGIN"), errOf(db.Exec("COMMIT")) == nil)
			})
		})
	}
}

// uses returns each way in which the library can be done with a connection.
func uses(t *testing.T, db *sql.DB) map[string]func() {
	return map[string]func(){
		"Load":   func() { assert.NoError(t, errOf(sqlite.Load(t.Context(), db, "notes"))) },
		"Verify": func() { assert.NoError(t, policy.Verify(t.Context(), db)) },
		"a result": func() {
			assert.NoError(t, errOf(sqltest.Select(t, db, policy, `SELECT * FROM notes WHERE body = "a"`)))
		},
		"a cut result": func() {
			assert.True(t, must.Get(sqltest.Select(t, db, policy, "SELECT id FROM notes", sink.WithMaxRows(1))).Truncated)
		},
		"an error": func() { assert.Error(t, errOf(sqltest.Select(t, db, policy, "SELECT json(body) FROM notes"))) },
		"a timeout": func() {
			assert.ErrorIs(t, errOf(sqltest.Select(t, db, policy, spin, sink.WithTimeout(20*time.Millisecond))), context.DeadlineExceeded)
		},
		"a cancel": func() {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(20*time.Millisecond, cancel)
			s := sink.NewSQL(db)
			assert.ErrorIs(t, errOf(s.Select(ctx, capability.New(s.AllowSelect(policy)), must.Get(policy.Check(spin)))), context.Canceled)
		},
		"a panic": func() {
			p := allowlist.MustTables(panicking{Dialect: sqlite.Dialect()}, sqltest.Tables())
			assert.Error(t, errOf(sqltest.Select(t, db, p, "SELECT id FROM notes")))
		},
	}
}

func TestAFunctionThatTheApplicationReplacedMustBeNamed(t *testing.T) {
	replace := func(t *testing.T, db *sql.DB, name string) {
		onDriver(t, db, func(conn any) {
			switch conn := conn.(type) {
			case ncrucesConn:
				require.NoError(t, conn.Raw().CreateFunction(name, 1, 0, func(call sqlite3.Context, _ ...sqlite3.Value) { call.ResultText("theirs") }))
			case interface{ RegisterFunc(string, any, bool) error }:
				require.NoError(t, conn.RegisterFunc(name, func(any) string { return "theirs" }, false))
			}
		})
	}
	sqlitetest.Each(t, []sqlitetest.Driver{sqlitetest.Ncruces, sqlitetest.Mattn}, func(t *testing.T, d sqlitetest.Driver) {
		db := d.Open(t, sqltest.Script+"PRAGMA case_sensitive_like = on")
		replace(t, db, "UPPER")
		refusal := testenv.Refused(t, errOf(sqltest.Select(t, db, policy, "SELECT upper(body) FROM notes")), sinksafe.CodeNotListed)
		assert.Contains(t, refusal.Detail, "WithFunctions")
		assert.NoError(t, errOf(sqltest.Select(t, db, policy, "SELECT lower(body) FROM notes WHERE body LIKE 'a'")))
		naming := allowlist.MustTables(sqlite.Dialect(), sqltest.Tables(), allowlist.WithFunctions("upper"))
		assert.Equal(t, [][]any{{"theirs"}}, must.Get(sqltest.Select(t, db, naming, "SELECT upper(1)")).Rows)

		replace(t, db, "length")
		assert.ErrorContains(t, policy.Verify(t.Context(), db), "its own length")
		testenv.Refused(t, errOf(sqltest.Select(t, db, policy, "SELECT instr(body, body) FROM notes")), sinksafe.CodeUnavailable)
	})
}

func TestAnOldSQLiteFailsAtStartUpAndClosed(t *testing.T) {
	db := sqlitetest.Ncruces.Open(t, sqltest.Script)
	onDriver(t, db, func(conn any) {
		old := func(call sqlite3.Context, _ ...sqlite3.Value) { call.ResultText("3.31.1") }
		require.NoError(t, conn.(ncrucesConn).Raw().CreateFunction("sqlite_version", 0, 0, old))
	})
	assert.ErrorContains(t, policy.Verify(t.Context(), db), "the driver has SQLite 3.31.1, and 3.38 or later is needed")
	assert.EqualError(t, errOf(sqltest.Select(t, db, policy, "SELECT 1")), "the database could not run the query")
}

func TestAChangedSchemaIsNoticed(t *testing.T) {
	const query = "SELECT body AS token FROM notes WHERE token = 'a'"
	sqlitetest.Each(t, sqlitetest.Bare, func(t *testing.T, d sqlitetest.Driver) {
		file := filepath.Join(t.TempDir(), "shared.db")
		ours := d.OpenFile(t, file)
		theirs := d.OpenFile(t, file)
		must.Get(theirs.Exec("PRAGMA journal_mode = wal;" + sqltest.Script))
		p := allowlist.MustTables(sqlite.Dialect(), must.Get(sqlite.Load(t.Context(), ours, "notes", "tags")))
		require.Len(t, must.Get(sqltest.Select(t, ours, p, query)).Rows, 1)

		must.Get(ours.Exec("CREATE TEMP TABLE tags (tag)"))
		testenv.Refused(t, errOf(sqltest.Select(t, ours, p, "SELECT tag FROM tags")), sinksafe.CodeNotListed)

		must.Get(theirs.Exec("ALTER TABLE notes ADD token"))
		testenv.Refused(t, errOf(sqltest.Select(t, ours, p, query)), sinksafe.CodeNotListed)
		testenv.Refused(t, errOf(sqltest.Select(t, ours, p, "SELECT * FROM notes")), sinksafe.CodeNotListed)
		assert.Len(t, must.Get(sqltest.Select(t, ours, p, "SELECT id FROM notes")).Rows, 3)
	})
}

func TestManyQueriesShareAPoolBesideAWriter(t *testing.T) {
	sqlitetest.Each(t, sqlitetest.Bare, func(t *testing.T, d sqlitetest.Driver) {
		file := filepath.Join(t.TempDir(), "shared.db")
		writer := d.OpenFile(t, file)
		must.Get(writer.Exec("PRAGMA journal_mode = wal;" + sqltest.Script + "BEGIN IMMEDIATE; DELETE FROM notes"))
		for _, size := range []int{1, 4} {
			db := d.OpenFile(t, file)
			db.SetMaxOpenConns(size)
			db.SetMaxIdleConns(size)
			var wg sync.WaitGroup
			for range 16 {
				wg.Go(func() {
					result, err := sqltest.Select(t, db, policy, "SELECT * FROM notes, hints")
					assert.NoError(t, err)
					assert.Len(t, result.Rows, 6)
				})
			}
			wg.Wait()
		}
	})
}
