package sqlite_test

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/sqlitetest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

var (
	//go:embed testdata/shop.sql
	shop string

	// analyst has queries that a model wrote, as an analyst would ask them.
	//
	//go:embed testdata/analyst.sql
	analyst string

	hideFromAnalyst = allowlist.WithHidden("customers.email", "products.cost", "orders.card")
)

// shopWithoutSecrets makes the shop as the policy shows it. A column with an index cannot be dropped.
func shopWithoutSecrets() string {
	return strings.Replace(shop, " UNIQUE ", " ", 1) + "ALTER TABLE customers DROP email; ALTER TABLE products DROP cost; ALTER TABLE orders DROP card"
}

func TestAnAnalystsQueriesGetTheirAnswers(t *testing.T) {
	reference := sqlitetest.NewReference(t, shopWithoutSecrets())
	queries := strings.SplitAfter(strings.TrimSpace(analyst), ";\n")
	require.Greater(t, len(queries), 90)
	sqlitetest.Each(t, sqlitetest.All, func(t *testing.T, d sqlitetest.Driver) {
		db := d.Open(t, shop)
		if errOf(db.Exec("SELECT sqrt(4)")) != nil {
			testenv.Missing(t, "mattn's driver has maths only with -tags sqlite_math_functions")
		}
		p := allowlist.MustTables(sqlite.Dialect(), must.Get(sqlite.Load(t.Context(), db)), hideFromAnalyst)
		for _, query := range queries {
			if !assert.NoError(t, errOf(p.Check(query)), query) {
				continue
			}
			got, err := sqltest.Select(t, db, p, query)
			if assert.NoError(t, err, query) {
				assert.NotEmpty(t, got.Rows, query)
				assert.Equal(t, must.Get(reference.Query(query)), got, query)
			}
		}
	})
}

func TestDescribeHasWhatTheSchemaSays(t *testing.T) {
	const want = `
customers(id INTEGER PRIMARY KEY, name TEXT NOT NULL /* first and last */, country CHAR(2) /* ISO 3166, in capitals */, ` +
		`tier TEXT NOT NULL IN ('free', 'Pro', 'it''s') /* set each year */, joined DATE, active BOOLEAN, referrer INTEGER REFERENCES customers(id)) /* People who have ordered. */
items(order_id INTEGER NOT NULL REFERENCES orders(id), line INTEGER NOT NULL, product_id INTEGER REFERENCES products(id), ` +
		`quantity INTEGER, cents INTEGER, total INTEGER, PRIMARY KEY (order_id, line))
order_totals(id INTEGER, customer_id INTEGER, status TEXT IN ('open', 'paid', 'refunded'), placed TIMESTAMP, cents) /* One row an order. */
orders(id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers(id), status TEXT IN ('open', 'paid', 'refunded'), ` +
		`placed TIMESTAMP, shipped TIMESTAMP, "group" TEXT)
products(id INTEGER PRIMARY KEY, title TEXT, category TEXT, price DECIMAL(10, 2), attrs JSON, tags TEXT)
returns(line, order_id, reason, FOREIGN KEY (order_id, line) REFERENCES items(order_id, line))
reviews(title, body, product_id) /* Full-text table (FTS5): WHERE reviews MATCH 'words' ORDER BY rank, with rowid, ` +
		`snippet(reviews, 0, '[', ']', '…', 10) and highlight(reviews, 0, '[', ']'). */
`
	sqlitetest.Each(t, sqlitetest.All, func(t *testing.T, d sqlitetest.Driver) {
		for _, script := range []string{shop, strings.ReplaceAll(shop, "\n", "\r\n")} {
			p := allowlist.MustTables(sqlite.Dialect(), must.Get(sqlite.Load(t.Context(), d.Open(t, script))), hideFromAnalyst)
			_, tables, _ := strings.Cut(p.Describe(), ":")
			assert.Equal(t, want, tables)
		}
	})
}
