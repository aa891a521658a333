package pgsql_test

import (
	"database/sql"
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

// onPath returns a pool whose role has the schema ext on its search path.
func onPath(t *testing.T, db *pgtest.Database) *sql.DB {
	config := db.Login(t)
	config.RuntimeParams = map[string]string{"search_path": "public, ext"}
	return pgtest.Open(t, config)
}

func TestPgvector(t *testing.T) {
	db := pgtest.WithVector(t, `
		CREATE SCHEMA ext; GRANT USAGE ON SCHEMA ext TO PUBLIC; CREATE EXTENSION vector SCHEMA ext;
		CREATE TABLE docs (id int, embedding ext.vector(3), half ext.halfvec(3), sparse ext.sparsevec(3));
		INSERT INTO docs VALUES (1, '[1,0,0]', '[1,0,0]', '{1:1}/3'), (2, '[0,3,4]', '[0,3,4]', '{2:3,3:4}/3');
		GRANT SELECT ON docs TO PUBLIC`)
	pool := onPath(t, db)
	docs := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), pool)))
	assert.Contains(t, docs.Describe(), "embedding ext.vector(3)")
	for _, query := range []string{
		"SELECT id FROM docs ORDER BY embedding <=> '[0,1,1]'::vector LIMIT 1",
		"SELECT embedding <-> '[1,1,1]', embedding <#> '[1,1,1]', embedding <+> '[1,1,1]', embedding + embedding, embedding || embedding FROM docs",
		"SELECT 1 - cosine_distance(a.embedding, b.embedding), inner_product(a.embedding, b.embedding) FROM docs a, docs b",
		"SELECT l2_distance(half, '[0,0,1]'::halfvec(3)), l1_distance(sparse, '{1:1}/3'::sparsevec), l2_norm(half) FROM docs",
		"SELECT vector_dims(embedding), vector_norm(embedding), l2_normalize(embedding), subvector(embedding, 1, 2) FROM docs",
		"SELECT binary_quantize(embedding) <~> B'101', binary_quantize(embedding) <%> B'101', hamming_distance(B'1', B'0') FROM docs",
		"SELECT avg(embedding), sum(embedding), ARRAY[1, 2]::ext.vector FROM docs",
		"SELECT x.x FROM docs, unnest(embedding::real[]) x WHERE embedding OPERATOR(ext.<=>) '[1,0,0]' < 0.5",
	} {
		got, err := sqltest.Select(t, pool, docs, query)
		assert.NoError(t, err, query)
		assert.NotEmpty(t, got.Rows, query)
		assert.Equal(t, sqltest.Direct(t, pool, query), got, query)
	}

	pgtest.Exec(t, db.DB, `CREATE FUNCTION own(ext.vector, text) RETURNS float8 RETURN 0;
		CREATE OPERATOR <-> (leftarg = ext.vector, rightarg = text, function = own)`)
	testenv.Refused(t, errOf(sqltest.Select(t, pool, docs, "SELECT embedding <-> '[1,1,1]'::text FROM docs")), sinksafe.CodeNotListed)
}

const withExtensions = `
	CREATE SCHEMA ext; CREATE SCHEMA kinds; CREATE SCHEMA vault; GRANT USAGE ON SCHEMA ext, kinds TO PUBLIC;
	CREATE EXTENSION pg_trgm SCHEMA ext; CREATE EXTENSION citext SCHEMA ext; CREATE EXTENSION hstore SCHEMA ext;
	CREATE TYPE kinds.grade AS ENUM ('a');
	CREATE TABLE people (name varchar, nick ext.citext, attrs ext.hstore, grade kinds.grade);
	INSERT INTO people VALUES ('Ida', 'Ida', 'a=>b', 'a');
	GRANT SELECT ON people TO PUBLIC;
	CREATE FUNCTION own(varchar, varchar) RETURNS bool RETURN true;
	CREATE FUNCTION own(ext.citext, varchar) RETURNS bool RETURN true;
	CREATE FUNCTION own(ext.hstore, varchar) RETURNS bool RETURN true;
	CREATE FUNCTION own(float8, float8) RETURNS bool RETURN true;`

func TestNothingOfTheApplicationsTakesANamesPlace(t *testing.T) {
	const (
		ownSimilarity = "CREATE FUNCTION similarity(varchar, varchar) RETURNS int RETURN 1"
		ofText        = " (leftarg = varchar, rightarg = varchar, function = own)"
	)
	for _, row := range []struct {
		name, change, query string
		option              string // which makes the query run; empty if it needs none
	}{
		{"a function that fits better", ownSimilarity, "SELECT similarity(name, name) FROM people", "similarity"},
		{"the same by its schema", ownSimilarity, "SELECT public.similarity(name, name) FROM people", "public.similarity"},
		{"a function of the same arguments", "CREATE FUNCTION similarity(text, text) RETURNS int RETURN 1", "SELECT similarity('a', 'b')", "similarity"},
		{"a function in the extension's schema", "CREATE FUNCTION ext.akeys(int) RETURNS int RETURN 1", "SELECT ext.akeys(1)", "ext.akeys"},
		{"a function whose extension is absent", "CREATE FUNCTION unaccent(text) RETURNS int RETURN 1", "SELECT unaccent('a')", "unaccent"},
		{"a function of another extension", "CREATE FUNCTION slice(int) RETURNS int RETURN 1; ALTER EXTENSION plpgsql ADD FUNCTION slice", "SELECT slice(1)", "slice"},
		{"an operator of pg_trgm", "CREATE OPERATOR %" + ofText, "SELECT name % name FROM people", "%"},
		{"an operator whose extension is absent", "CREATE OPERATOR <=> (leftarg = float8, rightarg = float8, function = own)", "SELECT 1 <=> 2", "<=>"},
		{"an operator before ANY", "CREATE OPERATOR <%" + ofText, "SELECT name <% ANY (SELECT name) FROM people", "<%"},
		{"an operator of hstore", "CREATE OPERATOR ? (leftarg = ext.hstore, rightarg = varchar, function = own)", "SELECT attrs ? name FROM people", "?"},
		{"a pattern of citext", "CREATE OPERATOR ~~ (leftarg = ext.citext, rightarg = varchar, function = own)", "SELECT nick LIKE name FROM people", "~~"},
		{"a comparison that is implied", "CREATE OPERATOR = (leftarg = ext.citext, rightarg = varchar, function = own)", "SELECT CASE nick WHEN name THEN 1 END FROM people", "="},
		{"a table with an extension's type's name", "CREATE TABLE vector (salary int)", "SELECT to_json('(1)'::vector)", "vector"},
		{"an enum with a visible one's name", "CREATE TYPE grade AS ENUM ('secret')", "SELECT enum_range(NULL::grade)", "grade"},
		{"an enum with a function's name", "CREATE TYPE rank AS ENUM ('secret')", "SELECT enum_range(rank(NULL))", "rank"},
		{"the same as a field", "CREATE TYPE rank AS ENUM ('secret')", "SELECT enum_range(rank.rank) FROM people p, unnest(ARRAY[nullif((p).name, 'Ida')]) rank(a)", "rank"},

		{"the extension's function by its schema", ownSimilarity, "SELECT ext.similarity(name, name) FROM people", ""},
		{"a function off the path", "CREATE FUNCTION vault.similarity(varchar, varchar) RETURNS int RETURN 1", "SELECT similarity(name, name) FROM people", ""},
		{"an operator on other types", "CREATE OPERATOR % (leftarg = float8, rightarg = float8, function = own)", "SELECT name % 'Ida', 7 % 2 FROM people", ""},
		{"the visible enum by its schema", "CREATE TYPE grade AS ENUM ('secret')", "SELECT enum_range(NULL::kinds.grade)", ""},
		{"a table with a function's name", "CREATE TABLE length (n int)", "SELECT length(name) FROM people", ""},
		{"an enum with a window function's name", "CREATE TYPE rank AS ENUM ('secret')", "SELECT rank() OVER ()", ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			db := pgtest.New(t, withExtensions+row.change)
			pool := onPath(t, db)
			tables := must.Get(pgsql.Load(t.Context(), pool, "people"))
			people := allowlist.MustTables(pgsql.Dialect(), tables)
			for range 2 { // the first has the quick forms of the guards
				_, err := sqltest.Select(t, pool, people, row.query)
				if row.option == "" {
					require.NoError(t, err)
				} else {
					assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeNotListed).Detail, "WithFunctions")
				}
			}
			if row.option != "" {
				trusting := allowlist.MustTables(pgsql.Dialect(), tables, allowlist.WithFunctions(row.option))
				assert.NoError(t, errOf(sqltest.Select(t, pool, trusting, row.query)))
			}
		})
	}
}

func TestASchemaOffThePathReadsAsAbsent(t *testing.T) {
	db := pgtest.New(t, withExtensions)
	pool := onPath(t, db)
	people := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), pool, "people")))
	for _, query := range []string{
		"SELECT vault.similarity('a', 'b')", "SELECT absent.similarity('a', 'b')",
		"SELECT NULL::vault.hstore", "SELECT NULL::absent.hstore", "SELECT 1 OPERATOR(vault.<=>) 2",
	} {
		refusal := testenv.Refused(t, errOf(sqltest.Select(t, pool, people, query)), sinksafe.CodeNotListed, query)
		assert.Contains(t, refusal.Error(), "leave the schema out")
	}
}

func TestTypesInTablesThatAreWrittenOut(t *testing.T) {
	details := map[string]allowlist.ColumnDetails{
		"status": {Type: "shop.status", Values: []string{"new"}},
		"step":   {Type: "step", Base: "stage", Values: []string{"new"}},
		"owner":  {Type: "orders"},
		"kind":   {Type: "regclass"},
		"table":  {Type: "relation", Base: "regclass"},
		"note":   {Type: "some words; SELECT 1"},
		"risk":   {Type: "risk", Values: []string{"low"}},
	}
	orders := allowlist.MustTables(pgsql.Dialect(), []allowlist.Table{
		{Name: "orders", Columns: []string{"status", "step", "owner", "kind", "table", "note"}, Hidden: []string{"risk"}, Details: details},
	})
	assert.NoError(t, errOf(orders.Check("SELECT NULL::status, NULL::shop.status[], NULL::public.step, NULL::stage")))
	for _, name := range []string{"orders", "regclass", "relation", "risk"} {
		testenv.Refused(t, errOf(orders.Check("SELECT NULL::"+name)), sinksafe.CodeNotListed, name)
	}
}
