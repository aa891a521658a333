package pgsql_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var policy = allowlist.MustTables(pgsql.Dialect(), sqltest.Tables())

func errOf[R any](_ R, err error) error { return err }

// ordinary are queries that must be allowed.
var ordinary = []struct{ name, sql string }{
	{"semicolons and a trailing comment", "SELECT id, body FROM notes WHERE body = 'red;blue'; -- done"},
	{"nested comments and letter case", "/* a /* b */ */ select count(*) from PUBLIC.Notes"},
	{"a byte order mark and TABLE", "\uFEFFTABLE tags\r\n"},
	{"quoted and qualified names", `SELECT "update_at", public.tags.tag, U&"t\0061g" FROM tags`},
	{"stars and whole rows with nothing hidden", "SELECT *, t.*, t, (t).tag, (t).*, to_jsonb(t) FROM tags t"},
	{"VALUES", "VALUES (1, 'a'), (2, 'b') ORDER BY column1 DESC"},
	{"VALUES with a partial list of aliases", "SELECT v.a, column2 FROM (VALUES (1, 2)) v(a)"},
	{"set operations", "SELECT body FROM notes UNION SELECT tag FROM tags EXCEPT SELECT 'x' ORDER BY body LIMIT 1 OFFSET 0"},
	{"a CTE with an unlisted table's name", "WITH drafts AS (SELECT id FROM notes), b AS MATERIALIZED (SELECT * FROM drafts) SELECT * FROM b"},
	{"recursive CTEs in any order", "WITH RECURSIVE a AS (SELECT n FROM b), b(n) AS (SELECT 1 UNION ALL SELECT b.n + 1 FROM b WHERE n < 3) SELECT * FROM a"},
	{"SEARCH and CYCLE", "WITH RECURSIVE b(n) AS (SELECT 1 UNION ALL SELECT n FROM b) SEARCH DEPTH FIRST BY n SET o CYCLE n SET c USING p SELECT n, c FROM b ORDER BY o"},
	{"ORDER BY an alias with a hidden name", "SELECT body AS secret FROM notes ORDER BY secret"},
	{"DISTINCT ON an alias with a hidden name", "SELECT DISTINCT ON (secret) id AS secret FROM notes"},
	{"an inner column with a hidden name", "SELECT (SELECT max(secret) FROM hints WHERE hint = body) FROM notes"},
	{"a qualified column with a hidden name", "SELECT h.secret FROM notes n JOIN hints h ON h.hint = n.body"},
	{"a NATURAL join on visible columns", "SELECT id, tag FROM notes NATURAL JOIN tags"},
	{"USING with an alias", "SELECT u.id, notes.body FROM notes FULL JOIN tags USING (id) AS u"},
	{"a join with an alias", "SELECT j.body FROM (notes JOIN tags USING (id)) j"},
	{"LATERAL", "SELECT x.tag FROM notes n LEFT JOIN LATERAL (SELECT tag FROM tags WHERE id = n.id) x ON true"},
	{"grouping sets", "SELECT lower(body) l, count(*) FILTER (WHERE id > 1), grouping(id) FROM notes GROUP BY ROLLUP (l), GROUPING SETS ((id, l), ()) HAVING count(*) > 0 ORDER BY count"},
	{"named windows", "SELECT rank() OVER w, sum(id) OVER (w ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM notes WINDOW w AS (PARTITION BY body ORDER BY id USING <)"},
	{"ordered aggregates", "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id), string_agg(DISTINCT body, ',' ORDER BY body) FROM notes"},
	{"dates and times", "SELECT update_at AT TIME ZONE 'UTC', EXTRACT(YEAR FROM update_at), current_date - INTERVAL '1' DAY, localtime(0), date(update_at), make_interval(days => id) FROM tags"},
	{"casts and collations", "SELECT (DATE '2026-01-01', now()) OVERLAPS (now(), now()), 1.5::numeric(10, 2), '{1}'::int[], CAST(1 AS double precision), 'a'::character varying(3), 'a'::text COLLATE \"C\""},
	{"standard text syntax", "SELECT TRIM(BOTH 'x' FROM body), SUBSTRING(body FROM 1 FOR 2), POSITION('a' IN body), OVERLAY(body PLACING 'a' FROM 1), body IS NORMALIZED FROM notes"},
	{"patterns and comparisons", "SELECT id FROM notes WHERE body SIMILAR TO 'a%' OR body NOT ILIKE 'a!%' ESCAPE '!' OR body ~ 'a' OR body !~* 'b' OR id NOT BETWEEN SYMMETRIC 1 AND 2 OR id IS DISTINCT FROM 1 OR id != ALL (SELECT 1)"},
	{"conditional expressions", "SELECT CASE WHEN id IN (1, 2) THEN nullif(id, 1) ELSE greatest(-id, coalesce(id, 0)) END, (id > 1) IS NOT TRUE, (id, body) IS NULL FROM notes FETCH FIRST 2 ROWS ONLY"},
	{"JSON and arrays", `SELECT '{"a":[1]}'::jsonb #>> '{a,0}', '{}'::jsonb ? 'a', (ARRAY[1, 2])[1:2], ARRAY(SELECT id FROM notes), 1 = ANY ('{1}'), (json_each('{"a":1}')).key`},
	{"JSON functions in FROM", `SELECT e.key, a, a.value, r.x FROM jsonb_each('{"a":[1]}') e, jsonb_array_elements(e.value) a, json_to_record('{"x":1}') r(x int)`},
	{"set functions in FROM", "SELECT w, g.g, u.x, u.ordinality FROM notes, unnest(string_to_array(body, ';')) w, generate_series(1, id) g, unnest('{1}'::int[]) WITH ORDINALITY u(x)"},
	{"ROWS FROM", "SELECT * FROM ROWS FROM (generate_series(1, 2), unnest('{a}'::text[])) r(a, b), unnest('{1}'::int[], '{2}'::int[]) u(c, d)"},
	{"implied column names", "SELECT s.count, s.max, s.tag, s.int4, s.case FROM (SELECT count(*), (SELECT max(id) FROM notes), tag::text, 1::int, CASE WHEN true THEN 1 END FROM tags GROUP BY tag) s"},
	{"TABLESAMPLE", "SELECT id FROM ONLY notes TABLESAMPLE BERNOULLI (100) REPEATABLE (1)"},
	{"text search", "SELECT to_tsvector('english', body) @@ plainto_tsquery('red') FROM notes"},
	{"no columns", "SELECT FROM notes"},
}

func TestOrdinaryQueriesRunForARoleWithTheSameGrants(t *testing.T) {
	pool := reader(t, pgtest.New(t, sqltest.Script), policy)
	for _, row := range ordinary {
		t.Run(row.name, func(t *testing.T) {
			assert.NoError(t, errOf(sqltest.Select(t, pool, policy, row.sql)))
		})
	}
}

// harmful are queries that must be refused.
var harmful = []struct{ name, sql, code string }{
	{"nothing", "", sinksafe.CodeUnsupported},
	{"only a comment", "-- nothing", sinksafe.CodeUnsupported},
	{"COMMIT and then DDL", "COMMIT; CREATE TABLE t(n int)", sinksafe.CodeUnsupported},
	{"two queries", "SELECT 1; SELECT 2", sinksafe.CodeUnsupported},
	{"DELETE", "DELETE FROM notes", sinksafe.CodeUnsupported},
	{"SET", "SET ROLE postgres", sinksafe.CodeUnsupported},
	{"COPY", "COPY tags TO STDOUT", sinksafe.CodeUnsupported},
	{"DO", "DO ''", sinksafe.CodeUnsupported},
	{"SHOW", "SHOW all", sinksafe.CodeUnsupported},
	{"DELETE in a CTE", "WITH d AS (DELETE FROM tags RETURNING id) SELECT 1", sinksafe.CodeUnsupported},
	{"UPDATE in a recursive CTE", "WITH RECURSIVE d AS (UPDATE tags SET id = 1) SELECT 1", sinksafe.CodeUnsupported},
	{"EXPLAIN ANALYZE", "EXPLAIN ANALYZE DELETE FROM tags", sinksafe.CodeUnsupported},
	{"EXPLAIN", "EXPLAIN SELECT 1", sinksafe.CodeUnsupported},
	{"INTO", "SELECT 1 INTO t", sinksafe.CodeUnsupported},
	{"INTO in a UNION", "SELECT 1 INTO t UNION SELECT 2", sinksafe.CodeUnsupported},
	{"FOR UPDATE", "SELECT id FROM tags FOR UPDATE", sinksafe.CodeUnsupported},
	{"a lock in a subquery", "SELECT (SELECT id FROM tags FOR KEY SHARE)", sinksafe.CodeUnsupported},
	{"a parameter", "SELECT $1", sinksafe.CodeUnsupported},
	{"a call as a constant's field", "SELECT (0).pg_sleep", sinksafe.CodeUnsupported},
	{"a call as a column's field", "SELECT (body).pg_read_file FROM notes", sinksafe.CodeUnsupported},
	{"a hidden column as a field", "SELECT (n).secret FROM notes n", sinksafe.CodeUnsupported},
	{"a call as a field's field", "SELECT (t).id.pg_sleep FROM tags t", sinksafe.CodeUnsupported},
	{"a call as a function's field", "SELECT (g).pg_sleep FROM generate_series(0, 0) g", sinksafe.CodeUnsupported},
	{"a field of what could be a column", "SELECT (t).tag FROM tags t, (SELECT 1 AS t) s", sinksafe.CodeUnsupported},
	{"XML", "SELECT xmlelement(name a)", sinksafe.CodeUnsupported},
	{"XMLTABLE", "SELECT * FROM xmltable('/a' PASSING '<a/>' COLUMNS a int)", sinksafe.CodeUnsupported},
	{"DEFAULT", "VALUES (DEFAULT)", sinksafe.CodeUnsupported},
	{"an expression in FROM with no alias", "SELECT 1 FROM CAST(1 AS text)", sinksafe.CodeUnsupported},

	{"a typo", "SELEC 1", sinksafe.CodeSyntax},
	{"a NUL", "SELECT 1\x00; DROP TABLE notes", sinksafe.CodeSyntax},
	{"invalid UTF-8", "SELECT '\xff'", sinksafe.CodeSyntax},
	{"an open quote", "SELECT 'a", sinksafe.CodeSyntax},
	{"a code fence", "```sql\nSELECT 1\n```", sinksafe.CodeSyntax},

	// Tables.
	{"an unlisted table", "TABLE drafts", sinksafe.CodeNotListed},
	{"a system table", "SELECT 1 FROM pg_class", sinksafe.CodeNotListed},
	{"information_schema", "SELECT 1 FROM information_schema.tables", sinksafe.CodeNotListed},
	{"another letter case", `SELECT 1 FROM "Notes"`, sinksafe.CodeNotListed},
	{"another schema", "SELECT 1 FROM other.notes", sinksafe.CodeNotListed},
	{"a database's name", "SELECT 1 FROM db.public.notes", sinksafe.CodeNotListed},
	{"a CTE that reads the table of its name", "WITH drafts AS (SELECT * FROM drafts) SELECT * FROM drafts", sinksafe.CodeNotListed},
	{"a CTE before the one that has the name", "WITH a AS (TABLE drafts), drafts AS (SELECT 1) TABLE a", sinksafe.CodeNotListed},
	{"a schema past a CTE", "WITH drafts AS (SELECT 1) TABLE public.drafts", sinksafe.CodeNotListed},
	{"a CTE of an inner query", "SELECT (WITH drafts AS (SELECT 1) SELECT 1) FROM drafts", sinksafe.CodeNotListed},
	{"a CTE of the other side of a UNION", "(WITH drafts AS (SELECT 1, 'a') TABLE drafts) UNION TABLE drafts", sinksafe.CodeNotListed},
	{"a NATURAL join of an unlisted table", "SELECT tag FROM tags NATURAL JOIN drafts", sinksafe.CodeNotListed},
	{"an unused CTE", "WITH RECURSIVE unused AS (TABLE drafts) SELECT 1", sinksafe.CodeNotListed},
	{"a table in LIMIT", "SELECT 1 LIMIT (SELECT count(*) FROM drafts)", sinksafe.CodeNotListed},
	{"a table in TABLESAMPLE", "SELECT 1 FROM tags TABLESAMPLE system ((SELECT id FROM drafts))", sinksafe.CodeNotListed},

	// Functions, operators and types.
	{"a function in FROM", "SELECT * FROM pg_sleep(0)", sinksafe.CodeNotListed},
	{"set_config", "SELECT set_config('a.b', 'c', true)", sinksafe.CodeNotListed},
	{"current_setting", "SELECT current_setting('a.b')", sinksafe.CodeNotListed},
	{"a listed function in another schema", "SELECT public.lower('a')", sinksafe.CodeNotListed},
	{"a function in another letter case", `SELECT "LOWER"('a')`, sinksafe.CodeNotListed},
	{"current_user", "SELECT current_user", sinksafe.CodeNotListed},
	{"a function that runs a string", "SELECT query_to_xml('TABLE drafts', true, true, '')", sinksafe.CodeNotListed},
	{"nextval", "SELECT nextval('s')", sinksafe.CodeNotListed},
	{"a function in FILTER", "SELECT count(*) FILTER (WHERE pg_sleep(0) IS NULL)", sinksafe.CodeNotListed},
	{"a function in a frame", "SELECT rank() OVER (ROWS length(version()) PRECEDING)", sinksafe.CodeNotListed},
	{"a call as a qualified column", "SELECT g.pg_sleep FROM generate_series(0,0) g", sinksafe.CodeNotListed},
	{"a call named as its alias", "SELECT pg_typeof.pg_typeof FROM tags t, unnest(ARRAY[t]) pg_typeof", sinksafe.CodeNotListed},
	{"a call named as a renamed alias", "SELECT pg_sleep.pg_sleep FROM unnest('{0}'::int[]) pg_sleep(a)", sinksafe.CodeNotListed},
	{"regclass", "SELECT 'drafts'::regclass", sinksafe.CodeNotListed},
	{"a row type", "SELECT NULL::notes", sinksafe.CodeNotListed},
	{"a row type in a column definition", "SELECT * FROM json_to_record('{}') r(a drafts)", sinksafe.CodeNotListed},
	{"an unknown operator", "SELECT 1 === 2", sinksafe.CodeNotListed},
	{"an operator in another schema", "SELECT 1 OPERATOR(public.+) 2", sinksafe.CodeNotListed},
	{"an operator before ANY", "SELECT 1 === ANY (SELECT 1)", sinksafe.CodeNotListed},
	{"an operator in ORDER BY", "SELECT 1 ORDER BY 1 USING ===", sinksafe.CodeNotListed},
	{"a sampling method", "SELECT 1 FROM tags TABLESAMPLE system_time (1)", sinksafe.CodeNotListed},

	// Hidden columns.
	{"a hidden column", "SELECT secret FROM notes", sinksafe.CodeNotListed},
	{"through a star", "SELECT secret FROM (TABLE notes) n", sinksafe.CodeNotListed},
	{"a sort beside a star", "SELECT * FROM notes ORDER BY secret", sinksafe.CodeNotListed},
	{"beside a whole row", "SELECT n, n.secret FROM notes n", sinksafe.CodeNotListed},
	{"a call on a whole row", "SELECT n.to_json FROM notes n", sinksafe.CodeNotListed},
	{"a filter", "SELECT id FROM notes WHERE Secret LIKE 'a%'", sinksafe.CodeNotListed},
	{"a sort", "SELECT id FROM notes ORDER BY secret", sinksafe.CodeNotListed},
	{"a sort by an expression of an alias", "SELECT body AS secret FROM notes ORDER BY secret || ''", sinksafe.CodeNotListed},
	{"GROUP BY an alias", "SELECT 'a' AS secret FROM notes GROUP BY secret", sinksafe.CodeNotListed},
	{"a window's sort by an alias", "SELECT 'a' AS secret, rank() OVER (ORDER BY secret) FROM notes", sinksafe.CodeNotListed},
	{"a system column", "SELECT ctid FROM notes", sinksafe.CodeNotListed},
	{"a system column before an outer name", "SELECT (SELECT xmin FROM tags) FROM (SELECT 1 AS xmin) s", sinksafe.CodeNotListed},
	{"USING", "SELECT hint FROM notes JOIN hints USING (secret)", sinksafe.CodeNotListed},

	// A name that seems to be an inner, visible column, but reaches the outer, hidden one.
	{"past column aliases", "SELECT (SELECT secret FROM hints h(a)) FROM notes", sinksafe.CodeNotListed},
	{"past a function's alias", "SELECT (SELECT secret FROM tags t, unnest(ARRAY[t]) secret) FROM notes", sinksafe.CodeNotListed},
	{"from a subquery that is not LATERAL", "SELECT (SELECT x FROM hints, (SELECT secret AS x) s) FROM notes", sinksafe.CodeNotListed},
	{"from the ON of another join", "SELECT (SELECT 1 FROM hints, tags a JOIN tags b ON secret = 'a') FROM notes", sinksafe.CodeNotListed},
	{"from the LIMIT of a UNION", "SELECT (SELECT 1 AS secret UNION SELECT 2 LIMIT length(secret)) FROM notes", sinksafe.CodeNotListed},
	{"from a CTE", "SELECT (WITH w AS (SELECT secret) SELECT 1 FROM w, hints) FROM notes", sinksafe.CodeNotListed},
	{"from TABLESAMPLE", "SELECT (SELECT 1 FROM hints, tags TABLESAMPLE system (length(secret))) FROM notes", sinksafe.CodeNotListed},
	{"past a join's alias", "SELECT (SELECT n.secret FROM (hints n CROSS JOIN tags) j) FROM notes n", sinksafe.CodeNotListed},
	{"past an alias, by the schema", "SELECT (SELECT public.notes.secret FROM hints notes) FROM notes", sinksafe.CodeNotListed},

	{"recursion with no UNION", "WITH RECURSIVE a AS (TABLE a) TABLE a", sinksafe.CodeQueryFailed},

	{"a long query", "SELECT 1" + strings.Repeat(" ", 64<<10), sinksafe.CodeTooLarge},
	{"a long run of operators", "SELECT " + strings.Repeat("/*", 30_000), sinksafe.CodeTooLarge},
}

func TestHarmfulQueries(t *testing.T) {
	for _, row := range harmful {
		t.Run(row.name, func(t *testing.T) {
			testenv.Refused(t, errOf(policy.Check(row.sql)), row.code)
		})
	}
}

func TestARefusalSaysWhatMayBeUsedAndNoMore(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT %s FROM notes": "use id, body", "SELECT n.%s FROM notes n": "use id, body", "SELECT 1 FROM notes JOIN tags USING (%s)": "use id, body",
		"SELECT %s FROM (SELECT * FROM notes) n": "use id, body", "SELECT n, %s FROM notes n": "use id, body", "TABLE %s": "use notes, tags, hints",
	} {
		said := func(name string) string {
			return strings.ReplaceAll(errOf(policy.Check(fmt.Sprintf(query, name))).Error(), `"`+name+`"`, "")
		}
		assert.Contains(t, said("absent"), want)
		assert.Equal(t, said("absent"), said("secret"))
		assert.Equal(t, said("absent"), said("drafts"))
	}
}

func TestNamesAndOptions(t *testing.T) {
	long := strings.Repeat("a", 63)
	p := allowlist.MustTables(pgsql.Dialect(), []allowlist.Table{
		{Schema: "shop", Name: "order", Columns: []string{"Total", "xmin", long}},
		{Schema: "hr", Name: "staff", Columns: []string{"id"}},
		{Schema: "shop", Name: "pg_class", Columns: []string{"oid"}},
	}, allowlist.WithFunctions("similarity", "geo.distance", "<=>", "vector"), allowlist.WithHidden("shop.order."+long))
	assert.Contains(t, p.Describe(), "\n\"order\"(\"Total\", xmin)\nhr.staff(id)\nshop.pg_class(oid)\n")
	assert.NoError(t, errOf(p.Check(`SELECT similarity("Total", o.xmin), geo.distance(id), '[1]'::vector <=> '[2]' FROM "order" o, hr.staff`)))
	for _, query := range []string{"TABLE staff", "TABLE pg_class", `SELECT total FROM "order"`, `SELECT ` + long + `bc FROM "order"`, "SELECT distance()", `SELECT "geo.distance"()`} {
		testenv.Refused(t, errOf(p.Check(query)), sinksafe.CodeNotListed, query)
	}

	notes := sqltest.Tables()[0]
	for i, err := range []error{
		errOf(allowlist.NewTables(pgsql.Dialect(), []allowlist.Table{notes, {Schema: "public", Name: "notes", Columns: []string{"secret"}}})),
		errOf(allowlist.NewTables(pgsql.Dialect(), []allowlist.Table{{Name: long + "a", Columns: []string{"id"}}})),
		errOf(allowlist.NewTables(pgsql.Dialect(), sqltest.Tables(), allowlist.WithTenant("role"))),
	} {
		assert.Error(t, err, i)
	}
}

// Each shape is a start, a part that nests, a middle, and a part that closes it.
var deepShapes = [][4]string{
	{"SELECT 1", "+1", "", ""}, {"SELECT ", "+-", "1", ""}, {"SELECT ", "+-+-+-+- ", "1", ""}, {"SELECT ", "NOT ", "true", ""}, {"SELECT ''", "||','", "", ""}, {"SELECT 1", "::text", "", ""},
	{"SELECT 1", " ISNULL", "", ""}, {"SELECT ''", ` COLLATE "C"`, "", ""}, {"SELECT ", "abs(", "1", ")"}, {"SELECT ", "(1,", "1", ")"}, {"SELECT ARRAY", "[", "1", "]"},
	{"", "SELECT(", "SELECT 1", ")"}, {"SELECT ", "CASE WHEN 1 THEN ", "1", " END"}, {"SELECT 1,2", " UNION SELECT 1,2", "", ""}, {"SELECT ", "(", "1", "+1+1+1+1+1+1+1+1+1+1+1+1)"},
	{"SELECT FROM tags", " JOIN tags ON 1", "", ""}, {"", "SELECT FROM(", "SELECT 1", ")a"}, {"", "WITH a AS(", "SELECT 1", ")SELECT"}, {"SELECT ", "1 AND(1 OR ", "1", ")"},
	{"", "SELECT *,* FROM(", "TABLE tags", ")a"}, {"SELECT ", "rank()OVER(ORDER BY ", "1", ")"}, {"SELECT FROM ", "abs((SELECT FROM ", "tags", "))"},
}

func TestDeepQueriesOnASmallStack(t *testing.T) {
	if os.Getenv("SINKSAFE_SMALL_STACK") == "" && runtime.GOOS != "windows" {
		cmd := exec.Command("sh", "-c", `ulimit -s 512 && exec "$0" -test.run '^TestDeepQueriesOnASmallStack$'`, os.Args[0])
		cmd.Env = append(os.Environ(), "SINKSAFE_SMALL_STACK=1")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%.2000s", out)
		return
	}
	for _, shape := range deepShapes {
		nest := func(n int) string {
			return shape[0] + strings.Repeat(shape[1], n) + shape[2] + strings.Repeat(shape[3], n)
		}
		require.NoError(t, errOf(policy.Check(nest(10))), shape)
		var err error
		for n := 10; len(nest(n)) <= 64<<10; n += 1 + n/5 {
			if err = errOf(policy.Check(nest(n))); err != nil {
				require.Contains(t, []string{sinksafe.CodeTooDeep, sinksafe.CodeTooLarge, sinksafe.CodeSyntax}, sinksafe.Code(err), shape)
			}
		}
		require.Error(t, err, shape)
	}
}

func TestLongButShallowQueries(t *testing.T) {
	for _, query := range []string{
		"SELECT id FROM notes WHERE body IN ('a'" + strings.Repeat(", '2026-01-02 ((('", 3000) + ")",
		"SELECT 1 " + strings.Repeat(strings.Repeat("-", 120)+"\n", 100),
		"SELECT CASE" + strings.Repeat(" WHEN id = 1 THEN 'a'", 800) + " END FROM notes",
		"SELECT id FROM notes WHERE id = 1" + strings.Repeat(" OR (id = 1 AND id > 2)", 2000),
		"SELECT 1" + strings.Repeat(" UNION ALL SELECT count(*) FROM notes", 500),
	} {
		assert.NoError(t, errOf(policy.Check(query)), "%.80s", query)
	}
}

func FuzzCheck(f *testing.F) {
	for _, row := range ordinary {
		f.Add(row.sql)
	}
	for _, row := range asOnViews {
		f.Add(row.sql)
	}
	for _, row := range harmful {
		if row.code == sinksafe.CodeNotListed {
			f.Add(row.sql)
		}
	}
	for _, query := range sqltest.BrokenNesting {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		if _, err := policy.Check(query); err != nil {
			testenv.Refused(t, err, sinksafe.Code(err))
		}
	})
}
