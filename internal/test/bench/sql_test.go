//go:build !darwin && !pgquery6

package main

import (
	"slices"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func BenchmarkPostgresCheck(b *testing.B) {
	type record struct {
		DB, SQL, Kind string
		Tables        []struct {
			Schema, Name string
			Columns      []struct{ Name string }
		}
	}
	policies := map[string]allowlist.Tables{}
	for _, schema := range testenv.Corpus[record](b, "sql/postgres_schemas.jsonl") {
		var tables []allowlist.Table
		for _, t := range schema.Tables {
			table := allowlist.Table{Schema: t.Schema, Name: t.Name}
			for _, c := range t.Columns {
				table.Columns = append(table.Columns, c.Name)
			}
			tables = append(tables, table)
		}
		policies[schema.DB] = allowlist.MustTables(pgsql.Dialect(), tables)
	}
	queries := slices.Concat(testenv.Corpus[record](b, "sql/postgres_gold.jsonl"), testenv.Corpus[record](b, "sql/postgres_llm.jsonl"))
	queries = slices.DeleteFunc(queries, func(r record) bool { return r.Kind != "select" })

	inTurns(b, len(queries), func(i int) error {
		_, err := policies[queries[i].DB].Check(queries[i].SQL)
		return err
	}, func(i int) error {
		_, err := pg.Parse(queries[i].SQL)
		return err
	})
}
