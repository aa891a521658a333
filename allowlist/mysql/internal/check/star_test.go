package check_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestAStarIsWrittenOutAndNothingElseChanges(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT * FROM notes": "SELECT id, body FROM notes",
		"select*from notes;":  "select id, body from notes;",
		"SELECT 'é*' /* 日本 * */, `n`.* FROM notes n # *": "SELECT 'é*' /* 日本 * */, n.id, n.body FROM notes n # *",
		"SELECT * FROM tags, notes":                      "SELECT tags.*, notes.id, notes.body FROM tags, notes",
		"TABLE notes":                                    "SELECT id, body FROM notes",
		"SELECT * FROM notes JOIN tags USING (id)":       "SELECT * FROM (SELECT id, body FROM notes) AS notes JOIN tags USING (id)",
		"SELECT t.*, count(*) FROM notes, tags t":        "SELECT t.*, count(*) FROM notes, tags t",
	} {
		proof, err := policy.Check(query)
		require.NoError(t, err, query)
		assert.Equal(t, want, proof.String())
	}
}

// asOnViews reach a hidden column without naming it, or could on some server.
var asOnViews = []struct{ name, sql string }{
	{"a position", "SELECT DISTINCT * FROM notes ORDER BY 2"},
	{"a set operation", "SELECT * FROM notes UNION ALL (SELECT n.* FROM notes n)"},
	{"EXISTS", "SELECT tag FROM tags WHERE EXISTS (SELECT * FROM notes WHERE id = tags.id + 1)"},
	{"a column that is named by its text", "SELECT EXISTS (SELECT * FROM `notes`), (SELECT count(*) FROM (SELECT * FROM notes) AS a_long_alias_of_a_subquery)"},
	{"a recursive CTE", "WITH RECURSIVE r AS (SELECT * FROM notes WHERE id = 1 UNION ALL SELECT n.* FROM notes n JOIN r ON n.id = r.id + 1) SELECT * FROM r"},
	{"a CTE with its table's name", "WITH notes AS (SELECT * FROM notes NATURAL JOIN hints) SELECT * FROM notes"},
	{"repeated names", "SELECT * FROM notes a, (SELECT 1 AS id, 2) s, hints, notes b"},
	{"RIGHT JOIN with USING", "SELECT * FROM tags RIGHT JOIN notes AS n USING (id)"},
	{"USING in another order than the table's", "SELECT * FROM notes a LEFT JOIN notes `b` USING (body, id)"},
	{"NATURAL past a hidden name", "SELECT * FROM notes NATURAL JOIN hints"},
	{"NATURAL with a name that the server makes", "SELECT count(*) FROM notes NATURAL JOIN (SELECT 'secret') s"},
	{"joins in brackets", "SELECT * FROM hints JOIN (tags RIGHT JOIN (notes) ON notes.id = tags.id) JOIN ((SELECT 1) UNION (SELECT 2)) d ON true"},
	{"a name that another table hides", "SELECT secret, body FROM notes JOIN hints ON hint = body"},
	{"an ORDER BY after brackets", "(SELECT body AS secret FROM notes) ORDER BY concat(secret) LIMIT 1"},
}

func TestHiddenColumnsAreAsAbsentAsOnViews(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, sqltest.Script)
		pool := reader(t, db, sqltest.Tables())
		views := viewsOf(t, server, db, sqltest.Tables())
		for _, row := range asOnViews {
			t.Run(row.name, func(t *testing.T) {
				proof, err := policy.Check(row.sql)
				require.NoError(t, err)
				sqltest.SameRows(t, sqltest.Direct(t, views, row.sql), sqltest.Direct(t, pool, proof.String()), false, proof.String())
			})
		}
	})
}

func TestTheEngineItselfRefusesWhatNeedsRewriting(t *testing.T) {
	engine := must.Get(mysql.Dialect().Compile(allowlist.Catalog{Tables: sqltest.Tables()}))
	for _, row := range asOnViews {
		assert.Error(t, engine.Check(row.sql), row.name)
	}
}

// A server hashes the names of a wide table's columns, and may then ignore accents.
func TestNoOtherSpellingReachesAHiddenColumn(t *testing.T) {
	table := allowlist.Table{Name: "wide", Hidden: []string{"pin", "secret"}}
	for i := range 40 {
		table.Columns = append(table.Columns, "c"+strconv.Itoa(i))
	}
	script := "CREATE TABLE wide (pin int PRIMARY KEY, secret int, " + strings.Join(table.Columns, " int, ") + " int);" +
		"INSERT INTO wide (pin, secret) VALUES (7, 7)"
	p := allowlist.MustTables(mysql.Dialect(), []allowlist.Table{table})

	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, script)
		for _, name := range []string{"sécret", "_rowid", "_ROWID"} {
			proof, err := p.Check(fmt.Sprintf("SELECT (SELECT %[1]s FROM wide) FROM (SELECT 1 AS %[1]s) d", name))
			require.NoError(t, err)
			var got int
			require.NoError(t, db.QueryRow(proof.String()).Scan(&got))
			assert.Equal(t, 1, got, name)
		}
	})
}

func TestStarsWithADatabaseAndAnInvisibleColumn(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "CREATE TABLE `order` (id int PRIMARY KEY, pin int, seen int INVISIBLE, `a b` int); INSERT INTO `order` VALUES (1, 2, 3)")
		p := allowlist.MustTables(mysql.Dialect(), []allowlist.Table{{
			Schema: db.Name, Name: "order", Columns: []string{"id", "seen", "a b"}, Hidden: []string{"pin"},
			Details: map[string]allowlist.ColumnDetails{"seen": {Invisible: true}},
		}})
		for query, want := range map[string][]string{
			"SELECT *, seen FROM `order` GROUP BY id":                                      {"id", "a b", "seen"},
			"SELECT DB.`order`.* FROM DB.`order`":                                          {"id", "a b"},
			"SELECT DB.`order`.*, DB.`order`.id FROM DB.`order` NATURAL JOIN (SELECT 1) d": {"id", "a b", "id"},
		} {
			proof, err := p.Check(strings.ReplaceAll(query, "DB", db.Name))
			require.NoError(t, err, query)
			assert.Equal(t, want, sqltest.Direct(t, db.DB, proof.String()).Columns)
		}
	})
}

func TestWrittenOutStarsAreBounded(t *testing.T) {
	stars := func(n int) string { return "SELECT n.*" + strings.Repeat(",n.*", n) + " FROM notes n" }
	assert.NoError(t, errOf(policy.Check(stars(500))))
	testenv.Refused(t, errOf(policy.Check(stars(15_000))), sinksafe.CodeTooLarge)
}

func TestAMaskKeepsAPrimaryKeyAndAFullTextIndex(t *testing.T) {
	const script = sqltest.Script + "ALTER TABLE notes ADD PRIMARY KEY (id), ADD FULLTEXT (body); ALTER TABLE tags ADD PRIMARY KEY (id)"
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		pool := reader(t, server.New(t, script), sqltest.Tables())
		for query, rows := range map[string]int{
			"SELECT * FROM notes JOIN tags USING (id) GROUP BY notes.id":                   2,
			"SELECT * FROM notes JOIN tags USING (id) WHERE MATCH (body) AGAINST ('blue')": 1,
		} {
			result, err := sqltest.Select(t, pool, policy, query)
			require.NoError(t, err, query)
			assert.Len(t, result.Rows, rows, query)
		}
	})
}
