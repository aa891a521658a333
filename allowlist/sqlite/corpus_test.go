package sqlite_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/sqlitetest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// A corpusDatabase is one of the corpus's schemas, with some rows and its queries.
type corpusDatabase struct {
	script  string
	tables  []allowlist.Table
	queries []string
}

func corpusDatabases(t *testing.T) []corpusDatabase {
	type record struct{ DB, SQL, DDL string }
	records := testenv.Corpus[record](t, "sql/sqlite_gold.jsonl")
	var all []corpusDatabase
	for _, schema := range testenv.Corpus[record](t, "sql/sqlite_schemas.jsonl") {
		db := corpusDatabase{script: schema.DDL + ";"}
		db.tables = must.Get(sqlite.Load(t.Context(), sqlitetest.Ncruces.Open(t, schema.DDL)))
		for _, table := range db.tables {
			var values []string
			for i := range table.Columns {
				values = append(values, fmt.Sprintf("column1 + %d", i%3))
			}
			db.script += fmt.Sprintf("INSERT INTO %s SELECT %s FROM (VALUES (2), (3), (4));", dialect.Quote(table.Name), strings.Join(values, ", "))
		}
		for _, r := range records {
			if r.DB == schema.DB {
				db.queries = append(db.queries, r.SQL)
			}
		}
		all = append(all, db)
	}
	return all
}

func TestCorpus(t *testing.T) {
	databases := corpusDatabases(t)
	total := 0
	for _, corpus := range databases {
		total += len(corpus.queries)
	}
	require.Greater(t, total, 200)

	refused := 0
	sqlitetest.Each(t, sqlitetest.Bare, func(t *testing.T, d sqlitetest.Driver) {
		for _, corpus := range databases {
			db := d.Open(t, corpus.script)
			reference := sqlitetest.NewReference(t, corpus.script)
			tables := must.Get(sqlite.Load(t.Context(), db))
			require.Equal(t, corpus.tables, tables, "every driver loads the same")
			everything := allowlist.MustTables(sqlite.Dialect(), tables)
			for _, query := range corpus.queries {
				got, err := sqltest.Select(t, db, everything, query)
				if !assert.NoError(t, err, query) {
					refused++
				}
				assert.Equal(t, must.Get(reference.Query(query)), got, query)
			}
		}
	})
	testenv.Rate(t, "allowlist.Tables", "Spider's queries on SQLite", refused, total, "Through the sink, each returns what it returns directly, with all three drivers")
}

var (
	firstSelectList = regexp.MustCompile(`(?is)\ASELECT\s.*?\sFROM\s`)
	joinCondition   = regexp.MustCompile(`(?i)\bJOIN\s+(\w+\s+AS\s+\w+)\s+ON\s+\w+\.(\w+)\s*=\s*\w+\.\w+`)
)

// withStars returns a query and others that are made of it. The corpus's own have no star but in count(*).
func withStars(query string) []string {
	query = strings.TrimRight(query, "; ")
	star := firstSelectList.ReplaceAllString(query, "SELECT * FROM ")
	return []string{
		query,
		star,
		firstSelectList.ReplaceAllString(query, "SELECT T2.*, T1.* FROM "),
		joinCondition.ReplaceAllString(star, "JOIN $1 USING ($2)"),
		joinCondition.ReplaceAllString(star, "NATURAL LEFT JOIN $1"),
		"WITH found AS (" + star + ") SELECT * FROM found",
		"SELECT EXISTS (" + star + ")",
	}
}

// hideSome returns some of the tables' columns, and a script that puts views of the others in front of the tables.
func hideSome(random *rand.Rand, tables []allowlist.Table) (hidden []string, views string) {
	for _, table := range tables {
		kept := random.IntN(len(table.Columns))
		var visible []string
		for i, column := range table.Columns {
			if i != kept && random.IntN(4) == 0 {
				hidden = append(hidden, table.Name+"."+column)
			} else {
				visible = append(visible, dialect.Quote(column))
			}
		}
		views += fmt.Sprintf("CREATE TEMP VIEW %s AS SELECT %s FROM main.%[1]s;", dialect.Quote(table.Name), strings.Join(visible, ", "))
	}
	return hidden, views
}

func TestCorpusStarsGiveWhatTheyGiveOnViews(t *testing.T) {
	databases := corpusDatabases(t)
	sqlitetest.Each(t, sqlitetest.Bare, func(t *testing.T, d sqlitetest.Driver) {
		random := rand.New(rand.NewPCG(5, uint64(d.Name[1]))) // so that each driver hides other columns
		spliced := 0
		for _, corpus := range databases {
			hidden, views := hideSome(random, corpus.tables)
			p := allowlist.MustTables(sqlite.Dialect(), corpus.tables, allowlist.WithHidden(hidden...))
			db := d.Open(t, corpus.script)
			reference := sqlitetest.NewReference(t, corpus.script+views)
			for _, original := range corpus.queries {
				for _, query := range withStars(original) {
					want, err := reference.Query(query)
					if err != nil {
						assert.Error(t, errOf(p.Check(query)), query)
						continue
					}
					got, err := sqltest.Select(t, db, p, query)
					require.NoError(t, err, query)
					assert.Equal(t, want.Columns, got.Columns, query)
					assert.ElementsMatch(t, want.Rows, got.Rows, query)
					if must.Get(p.Check(query)).String() != query {
						spliced++
					}
				}
			}
		}
		t.Logf("%d queries had a star written out", spliced)
		assert.Greater(t, spliced, 400)
	})
}
