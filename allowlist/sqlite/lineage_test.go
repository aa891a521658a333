package sqlite_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/sqlitetest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

const indexes = `
	CREATE VIRTUAL TABLE mail USING fts5(subject, sender); INSERT INTO mail VALUES ('hello', 'ann@mail.example');
	CREATE VIRTUAL TABLE words USING fts5vocab('mail', 'row');
	CREATE TABLE mail_folders (name, sender);
	CREATE TABLE people (id INTEGER PRIMARY KEY, name, email, "Domain" AS (substr([EMAIL], instr(email, '@'))), loud AS (upper(domain)) STORED, twice AS (id * 2));
	CREATE VIRTUAL TABLE search USING fts5(name, EMAIL, content = "People", content_rowid = id);
	CREATE VIRTUAL TABLE terms USING fts5vocab(search, instance);
	CREATE VIRTUAL TABLE places USING rtree(id, x0, x1, +owner); INSERT INTO places VALUES (1, 2, 3, 'ann');
	CREATE VIEW stored AS SELECT id, c1 FROM mail_content;
	CREATE VIEW copied AS SELECT id, email AS address FROM people;
	CREATE VIEW again AS SELECT * FROM copied;
	CREATE VIEW masked AS SELECT id, substr(email, 1, 1) AS initial FROM people;`

func TestAHiddenColumnIsHiddenWhereverItsDataLies(t *testing.T) {
	sqlitetest.Each(t, sqlitetest.Bare, func(t *testing.T, d sqlitetest.Driver) {
		db := d.Open(t, indexes)
		for _, row := range []struct {
			name, hide      string
			load            []string
			refuse, allowed []string
		}{
			{
				name: "a full-text table", hide: "mail.sender",
				refuse:  []string{"c1 FROM mail_content", "block FROM mail_data", "term FROM mail_idx", "term FROM words", "c1 FROM stored"},
				allowed: []string{"subject FROM mail", "sender FROM mail_folders", "term FROM terms"},
			},
			{name: "a shadow table that is named", hide: "mail.sender", load: []string{"mail", "mail_content"}, refuse: []string{"c1 FROM mail_content"}},
			{name: "an R*Tree", hide: "places.owner", refuse: []string{"a0 FROM places_rowid", "data FROM places_node"}, allowed: []string{"x0 FROM places"}},
			{
				name: "external content", hide: "people.email",
				refuse:  []string{"email FROM search", "term FROM terms", "block FROM search_data"},
				allowed: []string{"name FROM search", "term FROM words"},
			},
			{name: "the content of an index", hide: "search.EMAIL", refuse: []string{"email FROM people", "address FROM copied"}, allowed: []string{"name FROM people"}},
			{name: "the rowid of an index", hide: "people.id", refuse: []string{"rowid FROM search", "doc FROM terms"}},
			{name: "generated columns", hide: "people.email", refuse: []string{"domain FROM people", "loud FROM people"}, allowed: []string{"twice FROM people"}},
			{name: "a view of a view", hide: "copied.address", refuse: []string{"address FROM again"}, allowed: []string{"id FROM again", "email FROM people"}},
			{
				name: "views that are named", hide: "people.email", load: []string{"people", "again", "masked"},
				refuse: []string{"address FROM again"}, allowed: []string{"initial FROM masked"},
			},
		} {
			t.Run(row.name, func(t *testing.T) {
				p := allowlist.MustTables(sqlite.Dialect(), must.Get(sqlite.Load(t.Context(), db, row.load...)), allowlist.WithHidden(row.hide))
				require.NoError(t, p.Verify(t.Context(), db))
				for _, query := range row.refuse {
					testenv.Refused(t, errOf(p.Check("SELECT "+query)), sinksafe.CodeNotListed, query)
				}
				for _, query := range row.allowed {
					assert.NoError(t, errOf(sqltest.Select(t, db, p, "SELECT "+query)), query)
				}
			})
		}
	})
}

// statistics makes the table that ANALYZE makes only in some builds.
const statistics = "PRAGMA writable_schema = on; CREATE TABLE IF NOT EXISTS sqlite_stat4 (tbl, idx, neq, nlt, ndlt, sample); PRAGMA writable_schema = reset;"

func TestAViewsColumnIsHiddenIfItDependsOnAHiddenOne(t *testing.T) {
	sqlitetest.Each(t, sqlitetest.Bare, func(t *testing.T, d sqlitetest.Driver) {
		for _, row := range []struct{ name, view string }{
			{"renamed", "SELECT body, secret FROM notes"},
			{"computed", "SELECT upper(body), hex(secret) FROM notes"},
			{"filtered on", "SELECT body, secret FROM notes WHERE secret <> ''"},
			{"computed and filtered on", "SELECT upper(body), secret IS DISTINCT FROM 'a' FROM notes WHERE secret <> ''"},
			{"a star", "SELECT id, s.* FROM tags, (SELECT hex(secret) FROM notes) s"},
			{"a named window", "SELECT id, rank() OVER w FROM notes WINDOW w AS (ORDER BY secret)"},
			{"aggregated", "SELECT id, max(secret) FROM notes GROUP BY id"},
			{"beside a namesake", "SELECT h.secret, n.secret FROM notes n JOIN hints h ON h.secret = n.secret"},
			{"a subquery", "SELECT id, (SELECT max(secret) FROM notes) FROM tags"},
			{"a subquery in FROM", "SELECT b, a || '' FROM (SELECT secret AS a, body AS b FROM notes)"},
			{"the first part of a union", "SELECT id, secret FROM notes UNION ALL SELECT id, tag FROM tags"},
			{"the second part of a union", "SELECT id, tag FROM tags UNION ALL SELECT id, secret FROM notes"},
			{"a CTE", "WITH a(x, y) AS (SELECT body, lower(secret) FROM notes) SELECT * FROM a"},
			{"a function in FROM", "SELECT notes.id, value FROM notes, json_each(json_array(secret))"},
			{"a full join's key", "SELECT hint, secret FROM hints FULL JOIN notes USING (secret)"},
			{"a window", "SELECT id, rank() OVER (ORDER BY secret) FROM notes"},
			{"statistics", "SELECT id, sample FROM tags, sqlite_stat4"},
		} {
			t.Run(row.name, func(t *testing.T) {
				db := d.Open(t, sqltest.Script+"CREATE INDEX i ON notes (secret); ANALYZE;"+statistics+"CREATE VIEW v(fine, leak) AS "+row.view+"; CREATE VIEW only_leak AS SELECT leak FROM v")
				p := allowlist.MustTables(sqlite.Dialect(), must.Get(sqlite.Load(t.Context(), db)), allowlist.WithHidden("notes.secret"))
				for _, query := range []string{"SELECT leak FROM v", "SELECT count(*) FROM only_leak"} {
					testenv.Refused(t, errOf(p.Check(query)), sinksafe.CodeNotListed, query)
				}
				assert.NoError(t, errOf(sqltest.Select(t, db, p, "SELECT fine FROM v")))
			})
		}
	})
}

func TestVerifyFindsAHiddenColumnsDataInTablesThatAreWrittenOut(t *testing.T) {
	sqlitetest.Each(t, sqlitetest.Bare, func(t *testing.T, d sqlitetest.Driver) {
		// Not every driver has FTS4, so this is the schema that another program would have left.
		db := d.Open(t, indexes+`
		CREATE TABLE old_content (docid INTEGER PRIMARY KEY, c0email); PRAGMA writable_schema = on;
		INSERT INTO sqlite_schema VALUES ('table', 'old', 'old', 0, 'CREATE VIRTUAL TABLE old USING fts4(email, content="people")');
		CREATE TABLE old_segdir (root); PRAGMA writable_schema = reset`)
		hiding := []allowlist.Table{
			{Name: "MAIL", Columns: []string{"subject"}, Hidden: []string{"Sender"}},
			{Name: "people", Columns: []string{"id", "name", "twice"}, Hidden: []string{"email", "domain", "loud"}},
		}
		require.NoError(t, allowlist.MustTables(sqlite.Dialect(), hiding).Verify(t.Context(), db))
		for exposed, table := range map[string]allowlist.Table{
			"mail_content.c1": {Name: "mail_content", Columns: []string{"id", "c0", "c1"}},
			"words.term":      {Name: "words", Columns: []string{"term", "doc", "cnt"}},
			"search.EMAIL":    {Name: "search", Columns: []string{"name", "email"}},
			"again.address":   {Name: "again", Columns: []string{"id", "address"}},
			"old_segdir.root": {Name: "old_segdir", Columns: []string{"root"}},
		} {
			p := allowlist.MustTables(sqlite.Dialect(), append(hiding[:2:2], table))
			assert.ErrorContains(t, p.Verify(t.Context(), db), exposed+" shows the data of the hidden column")
		}
	})
}
