package pgsql_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

// A plainConn has only what every driver has. A tracedConn also passes any argument on, as a
// tracing wrapper does. Neither gives up its pgx.Conn.
type (
	plainConn interface {
		driver.Conn
		driver.ConnBeginTx
		driver.QueryerContext
		driver.ExecerContext
		driver.SessionResetter
	}
	tracedConn interface {
		plainConn
		driver.NamedValueChecker
	}
)

type wrapper struct {
	driver.Connector
	wrap func(*stdlib.Conn) driver.Conn
}

func (w wrapper) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := w.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return w.wrap(conn.(*stdlib.Conn)), nil
}

// eachDriver runs a test with each way in which an application may have opened its pool.
func eachDriver(t *testing.T, test func(t *testing.T, open func(*pgx.ConnConfig) *sql.DB)) {
	native := func(c *stdlib.Conn) driver.Conn { return c }
	for _, row := range []struct {
		name string
		mode pgx.QueryExecMode
		wrap func(*stdlib.Conn) driver.Conn
	}{
		{"pgx caching statements", pgx.QueryExecModeCacheStatement, native},
		{"pgx caching descriptions", pgx.QueryExecModeCacheDescribe, native},
		{"pgx with the simple protocol", pgx.QueryExecModeSimpleProtocol, native},
		{"pgx in a tracing wrapper", pgx.QueryExecModeCacheStatement, func(c *stdlib.Conn) driver.Conn { return struct{ tracedConn }{c} }},
		{"another driver", pgx.QueryExecModeExec, func(c *stdlib.Conn) driver.Conn { return struct{ plainConn }{c} }},
	} {
		t.Run(row.name, func(t *testing.T) {
			test(t, func(config *pgx.ConnConfig) *sql.DB {
				config = config.Copy()
				config.DefaultQueryExecMode = row.mode
				pool := sql.OpenDB(wrapper{stdlib.GetConnector(*config), row.wrap})
				t.Cleanup(func() { _ = pool.Close() })
				return pool
			})
		})
	}
}

func selectFor(t *testing.T, tenant string, pool *sql.DB, p allowlist.Tables, query string) (sink.Result, error) {
	db := sink.NewSQL(pool)
	return db.Select(t.Context(), capability.New(db.AllowTenantSelect(p, tenant)), must.Get(p.Check(query)))
}

const payments = `
	CREATE TABLE orders (tenant text, id int, status text, cents int);
	INSERT INTO orders VALUES ('a', 1, 'paid', 100), ('b', 2, 'open', 200);
	ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
	CREATE POLICY own ON orders USING (tenant = current_setting('app.tenant', true));
	GRANT SELECT ON orders TO PUBLIC;
	REVOKE CREATE ON SCHEMA public FROM PUBLIC;`

func TestClientsShareAConnectionThroughPgBouncer(t *testing.T) {
	eachDriver(t, func(t *testing.T, open func(*pgx.ConnConfig) *sql.DB) {
		db := pgtest.New(t, payments)
		pooled := pgtest.PgBouncer(t, db.Login(t))
		orders := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), db.DB)), allowlist.WithTenant("app.tenant"))
		var wg sync.WaitGroup
		for _, client := range []struct {
			tenant, column string
			want           []any
		}{
			{"a", "id", []any{int64(1), int64(100)}},
			{"a", "status", []any{"paid", int64(100)}},
			{"b", "status", []any{"open", int64(200)}},
		} {
			pool := open(pooled)
			wg.Go(func() {
				assert.NoError(t, errOf(pgsql.Load(t.Context(), pool)))
				assert.NoError(t, orders.Verify(t.Context(), pool))
				for range 10 {
					got, err := selectFor(t, client.tenant, pool, orders, "SELECT "+client.column+", cents FROM orders")
					assert.NoError(t, err)
					assert.Equal(t, sink.Result{Columns: []string{client.column, "cents"}, Rows: [][]any{client.want}}, got)
					assert.Equal(t, sinksafe.CodeQueryFailed, sinksafe.Code(errOf(selectFor(t, client.tenant, pool, orders, "SELECT status::int FROM orders"))))
				}
			})
		}
		wg.Wait()

		pooled.DefaultQueryExecMode = pgx.QueryExecModeExec
		left := sqltest.Direct(t, pgtest.Open(t, pooled), "SELECT count(*), (SELECT count(*) FROM pg_prepared_statements), current_setting('search_path') FROM orders")
		assert.Equal(t, [][]any{{int64(0), int64(0), `"$user", public`}}, left.Rows)
	})
}

// logged matches the server's line for a message of the extended protocol, and gives the statement's name.
var logged = regexp.MustCompile(`\b(?:parse|bind|execute) (\S+): `)

func TestTheServerLogsNoNamedStatementAndNoCursor(t *testing.T) {
	eachDriver(t, func(t *testing.T, open func(*pgx.ConnConfig) *sql.DB) {
		db := pgtest.New(t, payments)
		config := db.Login(t)
		pgtest.Exec(t, db.DB, fmt.Sprintf("ALTER ROLE %s SET log_min_duration_statement = 0; ALTER ROLE %[1]s SET client_min_messages = log", config.User))
		var lines []string
		config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { lines = append(lines, notice.Message) }
		pool := open(config)

		orders := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), pool)), allowlist.WithTenant("app.tenant"))
		require.NoError(t, orders.Verify(t.Context(), pool))
		require.NoError(t, errOf(selectFor(t, "a", pool, orders, "SELECT sum(cents) FROM orders")))

		names := map[string]bool{}
		for _, line := range lines {
			assert.NotRegexp(t, `\b(DECLARE|FETCH|PREPARE)\b`, line)
			if match := logged.FindStringSubmatch(line); match != nil {
				names[match[1]] = true
			}
		}
		assert.Equal(t, map[string]bool{"<unnamed>": true}, names)
	})
}

func TestValuesAreWhatTheServerMeans(t *testing.T) {
	db := pgtest.New(t, "CREATE DOMAIN day AS date")
	config := db.Config.Copy()
	config.RuntimeParams = map[string]string{"TimeZone": "Asia/Kolkata", "DateStyle": "German, DMY", "extra_float_digits": "-3", "bytea_output": "escape"}
	withDomain := allowlist.MustTables(pgsql.Dialect(), sqltest.Tables(), allowlist.WithFunctions("day"))
	const noon = "timestamptz '2026-03-10 09:30:00Z'"
	eachDriver(t, func(t *testing.T, open func(*pgx.ConnConfig) *sql.DB) {
		pool := open(config)
		for _, row := range []struct{ name, value, want string }{
			{"a local time", noon + " AT TIME ZONE 'Asia/Tokyo'", `"2026-03-10T18:30:00"`},
			{"a fraction of a second", "timestamp '2026-03-10 18:30:00.25'", `"2026-03-10T18:30:00.25"`},
			{"an instant", noon, `"2026-03-10T15:00:00+05:30"`},
			{"a date", "date '2026-03-10'", `"2026-03-10"`},
			{"a date in the session's order", "date '03/04/2026'", `"2026-04-03"`},
			{"a domain", "'2026-03-10'::day", `"2026-03-10"`},
			{"an endless date", "date 'infinity'", `"infinity"`},
			{"an endless instant", "timestamptz '-infinity'", `"-infinity"`},
			{"a time", "time '24:00'", `"24:00:00"`},
			{"a time with a zone", "timetz '18:30+09'", `"18:30:00+09"`},
			{"an interval", "interval '1 month 2 hours'", `"1 mon 02:00:00"`},
			{"dates", "ARRAY[date '2026-03-10', NULL]", `"{2026-03-10,NULL}"`},
			{"instants", "ARRAY[" + noon + "]", `"{\"2026-03-10 15:00:00+05:30\"}"`},
			{"a real", "0.1::real", `0.1`},
			{"reals", "ARRAY[0.1::real]", `"{0.1}"`},
			{"a double", "0.1::float8 + 0.2::float8", `0.30000000000000004`},
			{"a decimal", "12345678901234567890.10", `"12345678901234567890.10"`},
			{"a decimal that is no number", "'NaN'::numeric", `"NaN"`},
			{"a real that is no number", "'NaN'::real", `"NaN"`},
			{"an endless real", "'-Infinity'::real", `"-Inf"`},
			{"the least integer", "-9223372036854775807 - 1", `-9223372036854775808`},
			{"truth", "1 < 2", `true`},
			{"bytes", `'\x00ff'::bytea`, `"AP8="`},
			{"no bytes", `''::bytea`, `""`},
			{"no text", `''`, `""`},
			{"null", `NULL::date`, `null`},
		} {
			result, err := sqltest.Select(t, pool, withDomain, "SELECT "+row.value)
			require.NoError(t, err, row.name)
			assert.Equal(t, row.want, string(must.Get(json.Marshal(result.Rows[0][0]))), row.name)
		}
	})

	result := must.Get(sqltest.Select(t, pgtest.Open(t, config), policy, "SELECT timestamptz '1800-01-01Z', date '0044-03-15 BC'"))
	assert.Equal(t, [][]any{{"1800-01-01T05:53:28+05:53:28", "0044-03-15 BC"}}, result.Rows, "RFC 3339 cannot say these")
}

func TestReadingStopsSoonAfterALimit(t *testing.T) {
	db := pgtest.New(t, "")
	eachDriver(t, func(t *testing.T, open func(*pgx.ConnConfig) *sql.DB) {
		pool := open(db.Config)
		pool.SetMaxOpenConns(1)
		for name, limit := range map[string]sink.SQLOption{"rows": sink.WithMaxRows(3), "bytes": sink.WithMaxResultBytes(300_000)} {
			const terabytes = "SELECT repeat('x', 100000), generate_series(1, 1e12::int8);"
			result, err := sqltest.Select(t, pool, policy, terabytes, sink.WithMaxRows(1<<29), sink.WithTimeout(time.Hour), limit)
			require.NoError(t, err, name)
			assert.True(t, result.Truncated, name)
			assert.NoError(t, errOf(sqltest.Select(t, pool, policy, "; SELECT ';' /* ; */ ;; -- the pool still works")), name)
		}
	})
}

const extensions = `
	CREATE SCHEMA extensions; GRANT USAGE ON SCHEMA extensions TO PUBLIC;
	CREATE EXTENSION citext SCHEMA extensions; CREATE EXTENSION pg_trgm SCHEMA extensions;
	CREATE TABLE people (nick extensions.citext, city varchar); INSERT INTO people VALUES ('Ida', 'Oslo'), ('IDA', 'Oslo'), ('bob', 'Rome');
	CREATE TABLE extensions.people AS SELECT 'unlisted' AS nick;
	CREATE FUNCTION extensions.upper(text) RETURNS text RETURN 'unlisted';
	CREATE FUNCTION extensions.reverse(varchar) RETURNS text RETURN 'its own';
	GRANT SELECT ON people, extensions.people TO PUBLIC;`

func TestTheRolesSearchPath(t *testing.T) {
	db := pgtest.New(t, extensions)
	people := func(functions ...string) allowlist.Tables {
		tables := must.Get(pgsql.Load(t.Context(), db.DB, "public.people"))
		return allowlist.MustTables(pgsql.Dialect(), tables, allowlist.WithFunctions(functions...))
	}
	withPath := func(path string) *sql.DB {
		config := db.Login(t)
		config.RuntimeParams = map[string]string{"search_path": path}
		return pgtest.Open(t, config)
	}

	t.Run("gives extensions their operators", func(t *testing.T) {
		pool := withPath(`"$user", public, extensions`)
		for _, query := range []string{
			"SELECT city FROM people WHERE nick = 'ida'",
			"SELECT city FROM people WHERE nick LIKE 'id%' AND nick IN ('ida', 'eve')",
			"SELECT strpos(nick, 'DA'), replace(nick, 'i', 'x') FROM people",
			"SELECT max(nick), count(DISTINCT nick) FROM people",
			"SELECT similarity(city, 'Osl') FROM people WHERE city % 'Osl'",
		} {
			got, err := sqltest.Select(t, pool, people("similarity"), query)
			assert.NoError(t, err, query)
			assert.NotEmpty(t, got.Rows, query)
			assert.Equal(t, sqltest.Direct(t, pool, query), got, query)
		}
	})
	t.Run("may be empty", func(t *testing.T) {
		for _, path := range []string{"", " ", `""`} {
			assert.NoError(t, errOf(sqltest.Select(t, withPath(path), people(), "SELECT city FROM people")), path)
		}
	})
	t.Run("redirects no name", func(t *testing.T) {
		pool := withPath("extensions, public, pg_catalog")
		const query = "SELECT upper(nick::text) FROM people WHERE nick = 'BOB'"
		assert.Equal(t, [][]any{{"BOB"}}, must.Get(sqltest.Select(t, pool, people(), query)).Rows)

		const overloaded = "SELECT reverse(city) FROM people LIMIT 1"
		testenv.Refused(t, errOf(sqltest.Select(t, pool, people(), overloaded)), sinksafe.CodeNotListed)
		assert.Equal(t, [][]any{{"olsO"}}, must.Get(sqltest.Select(t, pool, people(), "SELECT pg_catalog.reverse(city) FROM people LIMIT 1")).Rows)
		for _, listed := range []string{"reverse", "extensions.reverse"} {
			assert.Equal(t, [][]any{{"its own"}}, must.Get(sqltest.Select(t, pool, people(listed), overloaded)).Rows)
		}

		before := people()
		pgtest.Exec(t, db.DB, "DROP TABLE public.people")
		assert.Error(t, errOf(sqltest.Select(t, pool, before, "SELECT nick FROM people")))
	})
}
