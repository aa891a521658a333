package pgsql_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// withViews returns a database in which each listed table is a view of its visible columns.
func withViews(t *testing.T, script string, listed []allowlist.Table) *sql.DB {
	db := pgtest.New(t, script)
	for i, table := range listed {
		if len(table.Hidden) == 0 {
			continue
		}
		schema := dialect.Quote(cmp.Or(table.Schema, "public"))
		columns := strings.Join(dialect.Map(table.Columns, dialect.Quote), ", ")
		pgtest.Exec(t, db.DB, fmt.Sprintf("ALTER TABLE %[1]s.%[2]s RENAME TO base_%[3]d; CREATE VIEW %[1]s.%[2]s AS SELECT %[4]s FROM %[1]s.base_%[3]d",
			schema, dialect.Quote(table.Name), i, columns))
	}
	return db.DB
}

func TestAStarIsWrittenOutAndNothingElseChanges(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT * FROM notes": "SELECT id, body FROM notes",
		"select*from notes;":  "select id, body from notes;",
		"SELECT 'é*' /* 日本 * */, n /**/ . * FROM notes n -- *": "SELECT 'é*' /* 日本 * */, n.id, n.body FROM notes n -- *",
		"SELECT * FROM tags, notes":                            "SELECT tags.*, notes.id, notes.body FROM tags, notes",
		"TABLE ONLY notes":                                     "SELECT id, body FROM ONLY notes",
		"SELECT ROW(public.notes.*) FROM notes":                "SELECT ROW(notes.id, notes.body) FROM notes",
		"SELECT to_jsonb(n) FROM notes n":                      "SELECT to_jsonb(n) FROM (SELECT id, body FROM notes) n",
		"SELECT * FROM notes JOIN tags USING (id)":             "SELECT * FROM (SELECT id, body FROM notes) AS notes JOIN tags USING (id)",
		"SELECT t.*, count(*) FROM notes, tags t":              "SELECT t.*, count(*) FROM notes, tags t",
		"SELECT id FROM notes NATURAL JOIN tags":               "SELECT id FROM notes NATURAL JOIN tags",
	} {
		proof, err := policy.Check(query)
		require.NoError(t, err, query)
		assert.Equal(t, want, proof.String())
	}
}

// asOnViews reach a hidden column without naming it.
var asOnViews = []struct{ name, sql string }{
	{"TABLE in a set operation", "TABLE notes UNION ALL (TABLE public.notes *) EXCEPT TABLE ONLY (notes) LIMIT 5"},
	{"TABLE sorted by its row", "TABLE notes ORDER BY notes"},
	{"a position", "SELECT * FROM notes ORDER BY 2"},
	{"EXISTS", "SELECT tag FROM tags WHERE EXISTS (SELECT * FROM notes WHERE id = tags.id + 1)"},
	{"an outer table's star", "SELECT x.* FROM notes n, LATERAL (SELECT n.* FROM tags n2) x"},
	{"a recursive CTE", "WITH RECURSIVE r AS (SELECT * FROM notes WHERE id = 1 UNION ALL SELECT n.* FROM notes n JOIN r ON n.id = r.id + 1) TABLE r"},
	{"repeated names", "SELECT * FROM notes a, (SELECT 1 AS id, 2 AS id, 3, 4) s, notes b"},
	{"functions in FROM", `SELECT * FROM notes, unnest(ARRAY[id]), jsonb_each('{"a":1}') WITH ORDINALITY e`},
	{"a table that is listed out of order", "SELECT * FROM hints, notes"},
	{"USING", "SELECT * FROM tags JOIN notes USING (id) JOIN notes m ON m.id = tags.id"},
	{"USING in another order than the table's", "SELECT * FROM notes a FULL JOIN notes b USING (body, id)"},
	{"RIGHT and FULL", "SELECT * FROM tags RIGHT JOIN notes USING (id) AS u FULL JOIN (SELECT 9::bigint AS id) s USING (id)"},
	{"NATURAL past a hidden name", "SELECT * FROM notes NATURAL JOIN hints"},
	{"NATURAL with itself", "SELECT count(*) FROM notes a NATURAL FULL JOIN notes b"},
	{"NATURAL with unknown columns", "SELECT count(*) FROM notes NATURAL JOIN unnest(ARRAY(SELECT h FROM hints h)) u"},
	{"a name that another table hides", "SELECT secret, body FROM notes JOIN hints ON hint = body"},
	{"USING a name that another table hides", "SELECT body FROM (notes CROSS JOIN hints) JOIN hints h USING (secret)"},
	{"a join with an alias", "SELECT j.*, j FROM (notes JOIN tags ON true) j"},
	{"a star in brackets", "SELECT ((n.*)), ROW((n.*)), (n.*, 1) FROM notes n"},
	{"a star with an alias", "SELECT n.* AS x FROM notes n"},
	{"VALUES", "SELECT v.* FROM notes n, LATERAL (VALUES (n.*)) v"},
	{"whole rows", "SELECT n, to_jsonb(n), row_to_json(n.*), n::text, (n).*, (n).body FROM notes n"},
	{"a row that an outer join lacks", "SELECT tag, count(n.*), json_agg(n) FROM tags LEFT JOIN notes n ON n.id = tags.id * 2 GROUP BY tag"},
	{"rows in groups", "SELECT tag, count(n.*), json_agg(n ORDER BY n.id) FROM tags JOIN notes n ON true GROUP BY tag"},
	{"a masked table with its schema", `SELECT public.notes.id, public.notes.*, to_json(public.notes.*) FROM public.U&"n!006ftes" UESCAPE '!'`},
	{"column aliases", "SELECT b, n.* FROM notes n(a, b)"},
	{"some column aliases", "SELECT n.a, n.body FROM notes n(a)"},
	{"a CTE's column aliases", "WITH w(a) AS (TABLE notes) SELECT w.a, w.body FROM w"},
}

func TestHiddenColumnsAreAsAbsentAsOnViews(t *testing.T) {
	pool := reader(t, pgtest.New(t, sqltest.Script), policy)
	views := withViews(t, sqltest.Script, sqltest.Tables())
	for _, row := range asOnViews {
		t.Run(row.name, func(t *testing.T) {
			got, err := sqltest.Select(t, pool, policy, row.sql)
			require.NoError(t, err)
			want := sqltest.Direct(t, views, row.sql)
			assert.Equal(t, want.Columns, got.Columns)
			assert.ElementsMatch(t, want.Rows, got.Rows)
		})
	}
}

func TestWhatOnlyARealTableCanDo(t *testing.T) {
	const script = sqltest.Script + "ALTER TABLE notes ADD PRIMARY KEY (id); ALTER TABLE tags ADD PRIMARY KEY (id);"
	pool := reader(t, pgtest.New(t, script), policy)
	dropped := pgtest.New(t, script+"ALTER TABLE notes DROP secret")
	for _, query := range []string{
		"SELECT n.*, count(tag) FROM notes n LEFT JOIN tags USING (id) GROUP BY n.id",
		"SELECT * FROM notes JOIN tags USING (id) GROUP BY notes.id, tags.id",
		"SELECT body, to_jsonb(n), row_to_json(n.*), count(tag) FROM notes n LEFT JOIN tags t ON t.id = n.id GROUP BY n.id",
		"SELECT n FROM ONLY notes AS n (a) -- all\nTABLESAMPLE bernoulli ((SELECT 100)) REPEATABLE (1) WHERE a > 1",
		"SELECT notes FROM notes TABLESAMPLE system (100)",
	} {
		got, err := sqltest.Select(t, pool, policy, query)
		require.NoError(t, err, query)
		want := sqltest.Direct(t, dropped.DB, query)
		assert.Equal(t, want.Columns, got.Columns, query)
		assert.ElementsMatch(t, want.Rows, got.Rows, query)
	}
}

func TestStarsOfTablesThatShareAName(t *testing.T) {
	p := allowlist.MustTables(pgsql.Dialect(), []allowlist.Table{
		{Schema: "a", Name: "user", Columns: []string{"Id", `x"y`}, Hidden: []string{"pin"}},
		{Schema: "b", Name: "user", Columns: []string{"id"}},
	})
	proof, err := p.Check(`SELECT * FROM a."user", b."user"`)
	require.NoError(t, err)
	assert.Equal(t, `SELECT a."user"."Id", a."user"."x""y", b."user".* FROM a."user", b."user"`, proof.String())

	_, err = p.Check(`SELECT to_json(a."user".*) FROM a."user", b."user"`)
	assert.ErrorContains(t, err, "give each an alias")
}

func TestTheEngineItselfRefusesWhatNeedsRewriting(t *testing.T) {
	engine := must.Get(pgsql.Dialect().Compile(allowlist.Catalog{Tables: sqltest.Tables()}))
	for _, row := range asOnViews {
		assert.Error(t, engine.Check(row.sql), row.name)
		assert.NoError(t, engine.Check(must.Get(policy.Check(row.sql)).String()), row.name)
	}
}

func TestWrittenOutStarsAreBounded(t *testing.T) {
	stars := func(n int) string { return "SELECT *" + strings.Repeat(",*", n) + " FROM notes" }
	assert.NoError(t, errOf(policy.Check(stars(500))))
	testenv.Refused(t, errOf(policy.Check(stars(20_000))), sinksafe.CodeTooLarge)
	testenv.Refused(t, errOf(policy.Check(stars(1000)+strings.Repeat(" ", 60_000))), sinksafe.CodeTooLarge)
}

func TestCorpusStarsReturnWhatViewsDo(t *testing.T) {
	records := slices.Concat(testenv.Corpus[record](t, "sql/postgres_gold.jsonl"), testenv.Corpus[record](t, "sql/postgres_llm.jsonl"))
	var compared, rewritten int
	for i, schema := range testenv.Corpus[record](t, "sql/postgres_schemas.jsonl") {
		t.Run(schema.DB, func(t *testing.T) {
			script := testenv.CorpusText(t, "sql/postgres/"+schema.DB+".sql")
			db := pgtest.New(t, script)
			tables := must.Get(pgsql.Load(t.Context(), db.DB))
			random := rand.New(rand.NewPCG(2, uint64(i)))
			for _, rate := range []float64{0.1, 0.3} {
				listed := sqltest.HideColumns(random, tables, rate)
				p := allowlist.MustTables(pgsql.Dialect(), listed)
				pool := reader(t, db, p)
				views := withViews(t, script, listed)
				for _, r := range records {
					if r.DB != schema.DB || r.Kind != "select" || !sqltest.HasStar(r.SQL) || stateOf(t, views, r.SQL) != "" {
						continue
					}
					proof, err := p.Check(r.SQL)
					require.NoError(t, err, r.SQL)
					sqltest.SameRows(t, sqltest.Direct(t, views, r.SQL), sqltest.Direct(t, pool, proof.String()), r.Clock, r.SQL)
					compared++
					if proof.String() != r.SQL {
						rewritten++
					}
				}
			}
		})
	}
	t.Logf("compared %d queries, of which %d were rewritten", compared, rewritten)
	assert.Greater(t, rewritten, 20)
}
