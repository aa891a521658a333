package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestASearchNeverUsesAnIndexOnAHiddenColumn(t *testing.T) {
	const script = `
		CREATE TABLE posts (id int PRIMARY KEY, title text, body text, secret text, FULLTEXT (title, secret), FULLTEXT (title, body), FULLTEXT (body));
		INSERT INTO posts VALUES (1, 'apples', 'pears', 'plums'), (2, 'one', 'two', 'three')`
	tables := []allowlist.Table{{Name: "posts", Columns: []string{"id", "title", "body"}, Hidden: []string{"secret"}}}
	p := allowlist.MustTables(mysql.Dialect(), tables)

	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		pool := reader(t, server.New(t, script), tables)
		for _, query := range []string{
			"SELECT id FROM posts WHERE MATCH (title, title) AGAINST ('plums')",
			"SELECT id FROM posts p WHERE MATCH (p.title, TITLE) AGAINST ('plums')",
			"SELECT id FROM (SELECT id, title, title AS body FROM posts) posts WHERE MATCH (title, body) AGAINST ('plums')",
			"WITH d AS (SELECT id, title a, title b FROM posts) SELECT id FROM d WHERE MATCH (d.a, d.b) AGAINST ('plums')",
			"SELECT title, title AS body FROM posts HAVING MATCH (title, body) AGAINST ('plums')",
		} {
			assert.Len(t, sqltest.Direct(t, pool, query).Rows, 1, "the server finds the hidden word: %s", query)
			testenv.Refused(t, errOf(p.Check(query)), sinksafe.CodeUnsupported, query)
		}

		for _, query := range []string{
			"SELECT * FROM posts WHERE MATCH (title, body) AGAINST ('pears three')",
			"SELECT MATCH (body, title) AGAINST ('pears three') AS score FROM posts HAVING score > 0",
			"SELECT p.id FROM posts q JOIN posts p ON p.id = q.id AND MATCH (p.title, p.body) AGAINST ('pears three')",
			"SELECT id FROM (SELECT id, body FROM posts) d WHERE MATCH (body) AGAINST ('pears three')",
		} {
			result, err := sqltest.Select(t, pool, p, query)
			assert.NoError(t, err, query)
			assert.Len(t, result.Rows, 1, query)
		}

		for _, query := range []string{
			"SELECT id, title AS body FROM posts ORDER BY MATCH (title, body) AGAINST ('three') DESC, id",
			"SELECT id, title AS body, rank() OVER (ORDER BY MATCH (title, body) AGAINST ('three') DESC) r FROM posts ORDER BY r, id",
		} {
			result, err := sqltest.Select(t, pool, p, query)
			if err == nil {
				assert.Equal(t, int64(1), result.Rows[0][0], "an alias must not stand in for the column: %s", query)
			}
		}
	})
}

func TestAViewsTwoNamesForOneColumnAreNotSearchedTogether(t *testing.T) {
	const script = `
		CREATE TABLE posts (title text, body text, secret text, FULLTEXT (title, secret), FULLTEXT (title, body));
		CREATE VIEW cards AS SELECT title, title AS heading, body FROM posts`
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		tables := must.Get(mysql.Load(t.Context(), server.New(t, script).DB, "cards"))
		p := allowlist.MustTables(mysql.Dialect(), tables)
		testenv.Refused(t, errOf(p.Check("SELECT 1 FROM cards WHERE MATCH (title, heading) AGAINST ('plums')")), sinksafe.CodeUnsupported)
		assert.NoError(t, errOf(p.Check("SELECT 1 FROM cards WHERE MATCH (heading, body) AGAINST ('plums')")))
	})
}
