package pgsql_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

const families = `
	REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE SCHEMA archive;
	CREATE TABLE customers (id int, region text, email text) PARTITION BY LIST (region);
	CREATE TABLE customers_us PARTITION OF customers FOR VALUES IN ('us');
	CREATE TABLE customers_eu PARTITION OF customers FOR VALUES IN ('eu') PARTITION BY RANGE (id);
	CREATE TABLE archive.early (email text, region text, id int);
	ALTER TABLE customers_eu ATTACH PARTITION archive.early DEFAULT;
	CREATE TABLE people (id int, email text, domain text GENERATED ALWAYS AS (split_part(email, '@', 2)) STORED, twice int GENERATED ALWAYS AS (id * 2) STORED);
	CREATE TABLE staff (desk int) INHERITS (people);
	CREATE TABLE leads (id int, email text);
	CREATE VIEW copied AS SELECT id, email AS address FROM customers_eu;
	CREATE VIEW masked AS SELECT id, left(email, 1) AS initial FROM customers;`

func TestAHiddenColumnIsHiddenWhereverItsDataLies(t *testing.T) {
	db := pgtest.New(t, families)
	for _, row := range []struct {
		name, hide      string
		load            []string
		refuse, allowed []string
	}{
		{
			name: "partitions", hide: "customers.email",
			refuse:  []string{"email FROM customers_eu", "email FROM archive.early", "email FROM customers_us", "address FROM copied", "initial FROM masked"},
			allowed: []string{"id, region FROM archive.early", "email FROM leads", "id FROM copied", "id FROM masked"},
		},
		{
			name: "the parents of a partition", hide: "archive.early.email",
			refuse:  []string{"email FROM customers_eu", "email FROM customers", "address FROM copied"},
			allowed: []string{"email FROM customers_us"},
		},
		{
			name: "a partition whose parent is not listed", hide: "customers.email", load: []string{"customers", "early"},
			refuse: []string{"email FROM archive.early"}, allowed: []string{"id FROM archive.early"},
		},
		{
			name: "children and generated columns", hide: "people.email",
			refuse:  []string{"email FROM staff", "domain FROM people", "domain FROM staff"},
			allowed: []string{"desk, twice FROM staff"},
		},
		{name: "a generated column alone", hide: "people.domain", refuse: []string{"domain FROM staff"}, allowed: []string{"email FROM staff"}},
		{
			name: "views that are named", hide: "customers.email", load: []string{"customers", "copied", "masked"},
			refuse: []string{"address FROM copied"}, allowed: []string{"initial FROM masked"},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			p := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), db.DB, row.load...)), allowlist.WithHidden(row.hide))
			pool := reader(t, db, p)
			require.NoError(t, p.Verify(t.Context(), pool))
			for _, query := range row.refuse {
				testenv.Refused(t, errOf(p.Check("SELECT "+query)), sinksafe.CodeNotListed, query)
				assert.Equal(t, denied, stateOf(t, pool, "SELECT "+query), query)
			}
			for _, query := range row.allowed {
				assert.NoError(t, errOf(sqltest.Select(t, pool, p, "SELECT "+query)), query)
			}
		})
	}
}

func TestAViewsColumnIsHiddenIfItDependsOnAHiddenOne(t *testing.T) {
	db := pgtest.New(t, sqltest.Script+"CREATE FUNCTION peek(int) RETURNS text STABLE RETURN (SELECT secret FROM notes WHERE id = $1)")
	for _, row := range []struct{ name, view string }{
		{"renamed", "SELECT body, secret FROM notes"},
		{"computed", "SELECT upper(body), md5(secret) FROM notes"},
		{"filtered on", "SELECT body, secret FROM notes WHERE secret <> ''"},
		{"aggregated", "SELECT count(*), max(secret) FROM notes"},
		{"beside a namesake", "SELECT h.secret AS a, n.secret FROM notes n JOIN hints h ON h.secret = n.secret"},
		{"a whole row", "SELECT id, to_jsonb(n) FROM notes n"},
		{"a subquery", "SELECT id, (SELECT max(secret) FROM notes) FROM tags"},
		{"a subquery in FROM", "SELECT b, a FROM (SELECT secret, body FROM notes) s(a, b)"},
		{"the row of a subquery", "SELECT body, s::text FROM (SELECT secret, body FROM notes) s"},
		{"the second part of a union", "SELECT id, tag FROM tags UNION SELECT id, secret FROM notes"},
		{"a CTE", "WITH a(x, y) AS (SELECT body, lower(secret) FROM notes), b AS (TABLE a) TABLE b"},
		{"a recursive CTE", "WITH RECURSIVE r(n, s) AS (SELECT 1, '' UNION SELECT n + 1, secret FROM r, notes WHERE n < 2) TABLE r"},
		{"a function in FROM", "SELECT id, part FROM notes, unnest(string_to_array(secret, '')) part"},
		{"lateral values", "SELECT id, x FROM notes, LATERAL (VALUES (secret)) v(x)"},
		{"a table's columns renamed", "SELECT 1, b FROM notes n(a, b, c)"},
		{"a join with an alias", "SELECT j.tag, j.secret FROM (notes JOIN tags USING (id)) j"},
		{"a full join's key", "SELECT hint, secret FROM hints FULL JOIN notes USING (secret)"},
		{"a window", "SELECT id, rank() OVER (ORDER BY secret) FROM notes"},
		{"a named window", "SELECT id, rank() OVER w FROM notes WINDOW w AS (ORDER BY secret)"},
		{"statistics", "SELECT 1, most_common_vals::text FROM pg_stats"},
		{"a function that reads", "SELECT id, peek(id) FROM tags"},
	} {
		t.Run(row.name, func(t *testing.T) {
			pgtest.Exec(t, db.DB, "CREATE VIEW v(fine, leak) AS "+row.view+"; CREATE MATERIALIZED VIEW m AS TABLE v; CREATE VIEW only_leak AS SELECT leak FROM v")
			defer pgtest.Exec(t, db.DB, "DROP VIEW v CASCADE")
			p := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), db.DB)), allowlist.WithHidden("notes.secret"))
			for _, query := range []string{"SELECT leak FROM v", "SELECT leak FROM m", "SELECT count(*) FROM only_leak"} {
				testenv.Refused(t, errOf(p.Check(query)), sinksafe.CodeNotListed, query)
			}
			assert.NoError(t, errOf(p.Check("SELECT v.fine, m.fine FROM v, m")))
		})
	}
}

func TestVerifyFindsAHiddenColumnsDataInTablesThatAreWrittenOut(t *testing.T) {
	db := pgtest.New(t, families)
	customers := allowlist.Table{Name: "customers", Columns: []string{"id", "region"}, Hidden: []string{"email"}}
	for exposed, table := range map[string]allowlist.Table{
		"archive.early.email":                  {Schema: "archive", Name: "early", Columns: []string{"id", "region", "email"}},
		"public.copied.address":                {Name: "copied", Columns: []string{"id", "address"}},
		"public.people.domain":                 {Name: "people", Columns: []string{"id", "domain", "twice"}, Hidden: []string{"email"}},
		"pg_catalog.pg_stats.most_common_vals": {Schema: "pg_catalog", Name: "pg_stats", Columns: []string{"most_common_vals"}},
	} {
		p := allowlist.MustTables(pgsql.Dialect(), []allowlist.Table{customers, table})
		assert.ErrorContains(t, p.Verify(t.Context(), reader(t, db, p)), exposed+" shows the data of the hidden column")
	}
}
