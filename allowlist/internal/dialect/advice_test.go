package dialect_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

func TestAdviceNamesAnotherDialectsSpelling(t *testing.T) {
	for _, test := range []struct {
		product     dialect.Product
		query, want string
	}{
		{dialect.Postgres, "select top 5 id from t", "TOP is SQL Server syntax; in PostgreSQL, use LIMIT n"},
		{dialect.Postgres, "SELECT `id` FROM t", "double quotes"},
		{dialect.Postgres, "SELECT [order id] FROM t", "square brackets"},
		{dialect.Postgres, `SELECT id FROM t WHERE status = "paid"`, "single quotes"},
		{dialect.Postgres, "SELECT date_sub(now(), INTERVAL 7 DAY)", "d + INTERVAL '7 days'"},
		{dialect.Postgres, "SELECT id FROM t LIMIT 5, 10", "LIMIT n OFFSET m"},
		{dialect.SQLite, "SELECT id::text FROM t WHERE a ILIKE 'x'", "CAST(x AS type). ILIKE is PostgreSQL syntax"},
		{dialect.SQLite, "SELECT now() - INTERVAL '7 days'", "date(d, '+7 days')"},
		{dialect.SQLite, "SELECT 1 FROM t WHERE d > DATE '2026-01-01'", "use the text alone"},
		{dialect.SQLite, "SELECT 1 FROM t WHERE id = ANY(ARRAY[1])", "use IN (…)"},
		{dialect.SQLite, "SELECT EXTRACT(year FROM d) FROM t", "strftime('%Y', d)"},
		{dialect.MySQL, "SELECT * FROM (SELECT 1, 2) AS d (a, b)", "WITH t (a, b)"},
		{dialect.MariaDB, "SELECT median(n) OVER () FROM t", "row_number()"},
		{dialect.MariaDB, "SELECT json_arrayagg(a ORDER BY b) FROM t", "group_concat"},
		{dialect.MariaDB, "SELECT a::text FROM t", "in MariaDB, use CAST"},
		{dialect.MySQL, "SELECT count(*) FILTER (WHERE a) FROM t", "sum(CASE WHEN"},
		{dialect.MySQL, "SELECT 1 FROM a FULL OUTER JOIN b", "UNION of a LEFT and a RIGHT JOIN"},
	} {
		t.Run(test.query, func(t *testing.T) {
			advised := test.product.Advise(test.query, test.product.BadSyntax("here"))
			assert.ErrorContains(t, advised, "not valid "+string(test.product)+": here. ")
			assert.ErrorContains(t, advised, test.want)
			assert.Equal(t, sinksafe.CodeSyntax, sinksafe.Code(advised))
		})
	}
}

func TestAdviceLeavesTheProductsOwnSpellingAlone(t *testing.T) {
	for _, test := range []struct {
		product dialect.Product
		query   string
	}{
		{dialect.Postgres, "SELECT tags[i], a::text, now() - INTERVAL '7 days' FROM t WHERE a ILIKE 'x'"},
		{dialect.Postgres, "SELECT 'select top 5 `a`', \"a `b\" FROM t -- LIMIT 1, 2"},
		{dialect.Postgres, `SELECT 1 FROM a JOIN b ON a.id = "B".id`},
		{dialect.SQLite, "SELECT ifnull(`a`, [b]), strftime('%Y', d) FROM t LIMIT 1, 2"},
		{dialect.MySQL, "SELECT doc->>'$.a' FROM t, LATERAL (SELECT 1) d"},
		{dialect.MySQL, "SELECT ifnull(`a`, 1), now() - INTERVAL '7' DAY FROM t LIMIT 1, 2"},
	} {
		t.Run(test.query, func(t *testing.T) {
			refusal := test.product.BadSyntax("here")
			assert.Same(t, refusal, test.product.Advise(test.query, refusal))
		})
	}
}

func TestAdviceOnWhatIsNoQuery(t *testing.T) {
	const description = "the description of the tables"
	for query, want := range map[string]string{
		"PRAGMA table_info(orders)":       description,
		" /* first */ show tables":        description,
		"DESCRIBE orders":                 description,
		`\dt`:                             description,
		"explain analyze SELECT 1":        "EXPLAIN is not available; send the query itself",
		"DESC SELECT 1":                   "EXPLAIN is not available",
		"DELETE FROM explain WHERE descr": "send exactly one SELECT",
	} {
		assert.ErrorContains(t, dialect.Postgres.Advise(query, dialect.NotOneQuery()), want, query)
	}
}

func TestAdviceKeepsOtherErrors(t *testing.T) {
	for _, err := range []error{nil, errors.New("no route"), dialect.TooComplex(), dialect.NotGranted()} {
		assert.Equal(t, err, dialect.Postgres.Advise("EXPLAIN SELECT TOP 1 a", err))
	}
}

func TestAdviceIsShortAndSaysNothingTwice(t *testing.T) {
	query := "SELECT TOP 1 `a`, nvl(a), len(a), getdate() FROM t WHERE a REGEXP b LIMIT 1, 2"
	advised := dialect.Postgres.Advise(query, dialect.Postgres.BadSyntax("here"))
	assert.Equal(t, 3, strings.Count(advised.Error(), " syntax; "))

	refusal := dialect.Postgres.NoFunction("function", "dateadd")
	assert.Same(t, refusal, dialect.Postgres.Advise("SELECT dateadd(day, 1, d)", refusal))
}

func TestAFailureGetsAWayForward(t *testing.T) {
	failure := dialect.Failed("function round(double precision, integer) does not exist")
	assert.ErrorContains(t, dialect.Postgres.Advise("SELECT round(avg(x), 2)", failure), "round(x::numeric, 2)")
}

func TestARefusalOffersTheNearestName(t *testing.T) {
	tables := []allowlist.Table{{Name: "orders"}, {Name: "order_items"}, {Name: "hr.staff"}}
	columns := []string{"id", "created_at", "total_cents", `"firstName"`}
	for name, test := range map[string]struct {
		refusal error
		want    string
	}{
		"a singular":         {dialect.NoTable("order", tables), "did you mean orders? If not, use orders, order_items"},
		"a missing schema":   {dialect.NoTable("staff", tables), "did you mean hr.staff?"},
		"nothing like it":    {dialect.NoTable("payments", tables), "is not available; use orders"},
		"the only one":       {dialect.NoTable("order", tables[:1]), "is not available; use orders"},
		"the catalogue":      {dialect.NoTable("information_schema.columns", tables), "the description of the tables"},
		"SQLite's catalogue": {dialect.NoTable("sqlite_master", tables), "the description of the tables"},
		"swapped letters":    {dialect.NoColumn("craeted_at", columns), "did you mean created_at?"},
		"a part":             {dialect.NoColumn("o.total", columns), "did you mean total_cents?"},
		"another style":      {dialect.NoColumn("first_name", columns), `did you mean "firstName"?`},
		"too short to guess": {dialect.NoColumn("ip", columns), "is not available here; use id"},
		"a foreign function": {dialect.Postgres.NoFunction("function", "IFNULL"), "ifnull() is MySQL and SQLite syntax; in PostgreSQL, use coalesce(a, b)"},
		"an unknown one":     {dialect.SQLite.NoFunction("function", "frob"), "use this database's standard ones"},
	} {
		assert.ErrorContains(t, test.refusal, test.want, name)
	}
}
