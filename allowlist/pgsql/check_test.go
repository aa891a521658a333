package pgsql_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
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

var ordinary = []string{
	"SELECT id, body FROM notes WHERE body = 'red;blue'; -- done", "/* a /* b */ */ select count(*) from PUBLIC.Notes", "\uFEFFTABLE tags\r\n",
	`SELECT "update_at", public.tags.tag, U&"t\0061g" FROM tags`, "SELECT *, t.*, t, (t).tag, (t).*, to_jsonb(t) FROM tags t",
	"VALUES (1, 'a'), (2, 'b') ORDER BY column1 DESC", "SELECT v.a, column2 FROM (VALUES (1, 2)) v(a)",
	"SELECT body FROM notes UNION SELECT tag FROM tags EXCEPT SELECT 'x' ORDER BY body LIMIT 1 OFFSET 0",
	"WITH drafts AS (SELECT id FROM notes), b AS MATERIALIZED (SELECT * FROM drafts) SELECT * FROM b",
	"WITH RECURSIVE a AS (SELECT n FROM b), b(n) AS (SELECT 1 UNION ALL SELECT b.n + 1 FROM b WHERE n < 3) SELECT * FROM a",
	"WITH RECURSIVE b(n) AS (SELECT 1 UNION ALL SELECT n FROM b) SEARCH DEPTH FIRST BY n SET o CYCLE n SET c USING p SELECT n, c FROM b ORDER BY o",
	"SELECT body AS secret FROM notes ORDER BY secret", "SELECT DISTINCT ON (secret) id AS secret FROM notes",
	"SELECT (SELECT max(secret) FROM hints WHERE hint = body) FROM notes", "SELECT h.secret FROM notes n JOIN hints h ON h.hint = n.body",
	"SELECT id, tag FROM notes NATURAL JOIN tags", "SELECT u.id, notes.body FROM notes FULL JOIN tags USING (id) AS u", "SELECT j.body FROM (notes JOIN tags USING (id)) j",
	"SELECT x.tag FROM notes n LEFT JOIN LATERAL (SELECT tag FROM tags WHERE id = n.id) x ON true",
	"SELECT lower(body) l, count(*) FILTER (WHERE id > 1), grouping(id) FROM notes GROUP BY ROLLUP (l), GROUPING SETS ((id, l), ()) HAVING count(*) > 0 ORDER BY count",
	"SELECT rank() OVER w, sum(id) OVER (w ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM notes WINDOW w AS (PARTITION BY body ORDER BY id USING <)",
	"SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id), string_agg(DISTINCT body, ',' ORDER BY body) FROM notes",
	"SELECT update_at AT TIME ZONE 'UTC', EXTRACT(YEAR FROM update_at), current_date - INTERVAL '1' DAY, localtime(0), date(update_at), make_interval(days => id) FROM tags",
	"SELECT (DATE '2026-01-01', now()) OVERLAPS (now(), now()), 1.5::numeric(10, 2), '{1}'::int[], CAST(1 AS double precision), 'a'::character varying(3), 'a'::text COLLATE \"C\"",
	"SELECT TRIM(BOTH 'x' FROM body), SUBSTRING(body FROM 1 FOR 2), POSITION('a' IN body), OVERLAY(body PLACING 'a' FROM 1), body IS NORMALIZED FROM notes",
	"SELECT id FROM notes WHERE body SIMILAR TO 'a%' OR body NOT ILIKE 'a!%' ESCAPE '!' OR body ~ 'a' OR body !~* 'b' OR id NOT BETWEEN SYMMETRIC 1 AND 2 OR id IS DISTINCT FROM 1 OR id != ALL (SELECT 1)",
	"SELECT CASE WHEN id IN (1, 2) THEN nullif(id, 1) ELSE greatest(-id, coalesce(id, 0)) END, (id > 1) IS NOT TRUE, (id, body) IS NULL FROM notes FETCH FIRST 2 ROWS ONLY",
	`SELECT '{"a":[1]}'::jsonb #>> '{a,0}', '{}'::jsonb ? 'a', (ARRAY[1, 2])[1:2], ARRAY(SELECT id FROM notes), 1 = ANY ('{1}'), (json_each('{"a":1}')).key`,
	`SELECT e.key, a, a.value, r.x FROM jsonb_each('{"a":[1]}') e, jsonb_array_elements(e.value) a, json_to_record('{"x":1}') r(x int)`,
	"SELECT w, g.g, u.x, u.ordinality FROM notes, unnest(string_to_array(body, ';')) w, generate_series(1, id) g, unnest('{1}'::int[]) WITH ORDINALITY u(x)",
	"SELECT * FROM ROWS FROM (generate_series(1, 2), unnest('{a}'::text[])) r(a, b), unnest('{1}'::int[], '{2}'::int[]) u(c, d)",
	"SELECT s.count, s.max, s.tag, s.int4, s.case FROM (SELECT count(*), (SELECT max(id) FROM notes), tag::text, 1::int, CASE WHEN true THEN 1 END FROM tags GROUP BY tag) s",
	"SELECT id FROM ONLY notes TABLESAMPLE BERNOULLI (100) REPEATABLE (1)", "SELECT to_tsvector('english', body) @@ plainto_tsquery('red') FROM notes", "SELECT FROM notes",
}

func TestOrdinaryQueriesRunForARoleWithTheSameGrants(t *testing.T) {
	pool := reader(t, pgtest.New(t, sqltest.Script), policy)
	for _, query := range ordinary {
		assert.NoError(t, errOf(sqltest.Select(t, pool, policy, query)), query)
	}
}

var harmful = map[string][]string{
	sinksafe.CodeUnsupported: {
		"", "-- nothing", "COMMIT; CREATE TABLE t(n int)", "SELECT 1; SELECT 2", "DELETE FROM notes", "SET ROLE postgres", "COPY tags TO STDOUT", "DO ''", "SHOW all",
		"WITH d AS (DELETE FROM tags RETURNING id) SELECT 1", "WITH RECURSIVE d AS (UPDATE tags SET id = 1) SELECT 1", "EXPLAIN ANALYZE DELETE FROM tags", "EXPLAIN SELECT 1",
		"SELECT 1 INTO t", "SELECT 1 INTO t UNION SELECT 2", "SELECT id FROM tags FOR UPDATE", "SELECT (SELECT id FROM tags FOR KEY SHARE)", "SELECT $1",
		"SELECT (0).pg_sleep", "SELECT (body).pg_read_file FROM notes", "SELECT (n).secret FROM notes n", "SELECT (t).id.pg_sleep FROM tags t", "SELECT (g).pg_sleep FROM generate_series(0, 0) g",
		"SELECT (t).tag FROM tags t, (SELECT 1 AS t) s", "SELECT xmlelement(name a)", "SELECT * FROM xmltable('/a' PASSING '<a/>' COLUMNS a int)", "VALUES (DEFAULT)", "SELECT 1 FROM CAST(1 AS text)",
	},
	sinksafe.CodeSyntax: {"SELEC 1", "SELECT 1\x00; DROP TABLE notes", "SELECT '\xff'", "SELECT 'a", "```sql\nSELECT 1\n```"},
	sinksafe.CodeNotListed: {
		// Tables.
		"TABLE drafts", "SELECT 1 FROM pg_class", "SELECT 1 FROM information_schema.tables", `SELECT 1 FROM "Notes"`, "SELECT 1 FROM other.notes", "SELECT 1 FROM db.public.notes",
		"WITH drafts AS (SELECT * FROM drafts) SELECT * FROM drafts", "WITH a AS (TABLE drafts), drafts AS (SELECT 1) TABLE a", "WITH drafts AS (SELECT 1) TABLE public.drafts",
		"SELECT (WITH drafts AS (SELECT 1) SELECT 1) FROM drafts", "(WITH drafts AS (SELECT 1, 'a') TABLE drafts) UNION TABLE drafts", "SELECT tag FROM tags NATURAL JOIN drafts",
		"WITH RECURSIVE unused AS (TABLE drafts) SELECT 1", "SELECT 1 LIMIT (SELECT count(*) FROM drafts)", "SELECT 1 FROM tags TABLESAMPLE system ((SELECT id FROM drafts))",
		// Functions, operators and types.
		"SELECT * FROM pg_sleep(0)", "SELECT set_config('a.b', 'c', true)", "SELECT current_setting('a.b')", "SELECT public.lower('a')", `SELECT "LOWER"('a')`, "SELECT current_user",
		"SELECT query_to_xml('TABLE drafts', true, true, '')", "SELECT nextval('s')", "SELECT count(*) FILTER (WHERE pg_sleep(0) IS NULL)", "SELECT rank() OVER (ROWS length(version()) PRECEDING)",
		"SELECT g.pg_sleep FROM generate_series(0,0) g", "SELECT pg_typeof.pg_typeof FROM tags t, unnest(ARRAY[t]) pg_typeof", "SELECT pg_sleep.pg_sleep FROM unnest('{0}'::int[]) pg_sleep(a)",
		"SELECT 'drafts'::regclass", "SELECT NULL::notes", "SELECT * FROM json_to_record('{}') r(a drafts)", "SELECT 1 === 2", "SELECT 1 OPERATOR(public.+) 2",
		"SELECT 1 === ANY (SELECT 1)", "SELECT 1 ORDER BY 1 USING ===", "SELECT 1 FROM tags TABLESAMPLE system_time (1)",
		// Hidden columns.
		"SELECT secret FROM notes", "SELECT * FROM notes", "SELECT n FROM notes n", "SELECT c FROM notes n(a,b,c)", "SELECT count(n.*) FROM notes n", "SELECT n.to_json FROM notes n",
		"SELECT id FROM notes WHERE Secret LIKE 'a%'", "SELECT id FROM notes ORDER BY secret", "SELECT body AS secret FROM notes ORDER BY secret || ''",
		"SELECT 'a' AS secret FROM notes GROUP BY secret", "SELECT 'a' AS secret, rank() OVER (ORDER BY secret) FROM notes", "SELECT ctid FROM notes",
		"SELECT (SELECT xmin FROM tags) FROM (SELECT 1 AS xmin) s", "SELECT 1 WHERE EXISTS (SELECT * FROM notes)", "SELECT j FROM (notes JOIN tags USING (id)) j",
		"SELECT hint FROM notes JOIN hints USING (secret)", "SELECT hint FROM hints NATURAL JOIN notes", "SELECT 1 FROM notes NATURAL JOIN (SELECT 'a' AS secret) s",
		"SELECT 1 FROM notes NATURAL JOIN unnest(ARRAY(SELECT h FROM hints h)) u",
		// A name that seems to be an inner, visible column, but reaches the outer, hidden one.
		"SELECT (SELECT secret FROM hints h(a)) FROM notes", "SELECT (SELECT secret FROM tags t, unnest(ARRAY[t]) secret) FROM notes",
		"SELECT (SELECT x FROM hints, (SELECT secret AS x) s) FROM notes", "SELECT (SELECT 1 FROM hints, tags a JOIN tags b ON secret = 'a') FROM notes",
		"SELECT (SELECT 1 AS secret UNION SELECT 2 LIMIT length(secret)) FROM notes", "SELECT (WITH w AS (SELECT secret) SELECT 1 FROM w, hints) FROM notes",
		"SELECT (SELECT 1 FROM hints, tags TABLESAMPLE system (length(secret))) FROM notes",
		"SELECT (SELECT n.secret FROM (hints n CROSS JOIN tags) j) FROM notes n", "SELECT (SELECT public.notes.secret FROM hints notes) FROM notes",
	},
	sinksafe.CodeQueryFailed: {"WITH RECURSIVE a AS (TABLE a) TABLE a"},
	sinksafe.CodeTooLarge:    {"SELECT 1" + strings.Repeat(" ", 64<<10), "SELECT " + strings.Repeat("/*", 30_000)},
}

func TestHarmfulQueries(t *testing.T) {
	for code, queries := range harmful {
		for _, query := range queries {
			testenv.Refused(t, errOf(policy.Check(query)), code, "%.200s", query)
		}
	}
}

func TestARefusalSaysWhatMayBeUsedAndNoMore(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT %s FROM notes": "use id, body", "SELECT n.%s FROM notes n": "use id, body", "SELECT 1 FROM notes JOIN tags USING (%s)": "use id, body",
		"SELECT * FROM notes -- %s": "use id, body", "TABLE %s": "use notes, tags, hints",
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
	for _, query := range slices.Concat(harmful[sinksafe.CodeNotListed], ordinary, sqltest.BrokenNesting) {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		if _, err := policy.Check(query); err != nil {
			testenv.Refused(t, err, sinksafe.Code(err))
		}
	})
}
