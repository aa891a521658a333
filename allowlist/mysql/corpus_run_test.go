package mysql_test

import (
	"database/sql"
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

func TestCorpusQueriesReturnWhatTheyDoDirectly(t *testing.T) {
	byDatabase := map[string][]corpusStatement{}
	for _, file := range []string{"sql/mysql_gold.jsonl", "sql/mysql_llm.jsonl"} {
		for _, query := range testenv.Corpus[corpusStatement](t, file) {
			byDatabase[query.DB] = append(byDatabase[query.DB], query)
		}
	}
	mysqltest.EachLowerCase(t, func(t *testing.T, server *mysqltest.Server) {
		compared, refused := 0, 0
		for name, queries := range byDatabase {
			db := server.Corpus(t, name)
			policy := allowlist.MustTables(mysql.Dialect(mysql.WithLowerCaseTableNames()), loadTables(t, db.DB))
			direct := poolOfOne(t, db, "")
			guarded := poolOfOne(t, db, "parseTime=true&multiStatements=true")
			for _, query := range queries {
				if !slices.Contains(query.RunsOn, server.Name) {
					continue
				}
				if _, err := policy.Check(query.SQL); err != nil {
					refused++
					continue
				}
				want, got := bothResults(t, policy, query, direct, guarded)
				if want != got && server.IsMariaDB() { // which sorts ties by their address in memory, unless they are on disk
					const onDisk = "tmp_memory_table_size=0"
					want, got = bothResults(t, policy, query, poolOfOne(t, db, onDisk), poolOfOne(t, db, onDisk))
				}
				assert.Equal(t, want, got, query.SQL)
				compared++
			}
		}
		t.Logf("%d queries were compared, and %d refused", compared, refused)
		assert.Less(t, refused, compared/100)
	})
}

// bothResults prints them, which makes a float32 and the float64 with its digits alike.
func bothResults(t *testing.T, policy allowlist.Tables, query corpusStatement, direct, guarded *sql.DB) (want, got string) {
	printed := func(result sink.Result) string {
		if query.Clock {
			result.Rows = nil
		}
		return fmt.Sprintf("%q %v", result.Columns, result.Rows)
	}
	result, err := sqltest.Select(t, guarded, policy, query.SQL)
	require.NoError(t, err, query.SQL)
	return printed(sqltest.Direct(t, direct, query.SQL)), printed(result)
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
