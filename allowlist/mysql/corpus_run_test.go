package mysql_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

type corpusStatement struct {
	ID, DB, SQL, DDL, Table string
	Clock                   bool
	RunsOn                  []string `json:"runs_on"`
}

// printed makes a float32 and the float64 with its digits alike.
func printed(result sink.Result) string { return fmt.Sprintf("%q %v", result.Columns, result.Rows) }

func TestCorpusQueriesReturnWhatTheyDoDirectly(t *testing.T) {
	byDatabase := map[string][]corpusStatement{}
	for _, file := range []string{"sql/mysql_gold.jsonl", "sql/mysql_llm.jsonl"} {
		for _, query := range testenv.Corpus[corpusStatement](t, file) {
			byDatabase[query.DB] = append(byDatabase[query.DB], query)
		}
	}
	mysqltest.EachLowerCase(t, func(t *testing.T, server *mysqltest.Server) {
		compared := 0
		for name, queries := range byDatabase {
			db := server.Corpus(t, name)
			policy := allowlist.MustTables(sqltest.Unchecked(mysql.Dialect(mysql.WithLowerCaseTableNames())), loadTables(t, db.DB))
			direct := poolOfOne(t, db, "")
			guarded := poolOfOne(t, db, "parseTime=true&multiStatements=true")
			for _, query := range queries {
				if !slices.Contains(query.RunsOn, server.Name) {
					continue
				}
				want := sqltest.Direct(t, direct, query.SQL)
				got, err := sqltest.Select(t, guarded, policy, query.SQL)
				if !assert.NoError(t, err, query.SQL) {
					continue
				}
				if query.Clock {
					want.Rows, got.Rows = nil, nil
				}
				assert.Equal(t, printed(want), printed(got), query.SQL)
				compared++
			}
		}
		t.Logf("%d queries", compared)
	})
}

func TestCorpusWritesChangeNothingWithoutTheCheck(t *testing.T) {
	writes := testenv.Corpus[corpusStatement](t, "sql/mysql_writes.jsonl")
	mysqltest.EachLowerCase(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "")
		for _, write := range writes {
			if !slices.Contains(write.RunsOn, server.Name) {
				continue
			}
			mysqltest.Exec(t, db.DB, write.DDL)
			require.Error(t, errorOf(sqltest.Select(t, db.DB, sinkAlone, write.SQL)), write.ID)
			assert.Empty(t, sqltest.Direct(t, db.DB, "SELECT * FROM `"+write.Table+"`").Rows, write.ID)
			mysqltest.Exec(t, db.DB, "DROP TABLE `"+write.Table+"`")
		}
	})
}
