package main

import (
	"slices"
	"testing"

	"github.com/pingcap/tidb/pkg/parser"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func BenchmarkMySQLCheck(b *testing.B) {
	type record struct {
		DB, SQL string
		Tables  []struct {
			Name    string
			Columns []struct{ Name string }
		}
	}
	policies := map[string]allowlist.Tables{}
	for _, schema := range testenv.Corpus[record](b, "sql/mysql_schemas.jsonl") {
		var tables []allowlist.Table
		for _, t := range schema.Tables {
			table := allowlist.Table{Schema: schema.DB, Name: t.Name}
			for _, c := range t.Columns {
				table.Columns = append(table.Columns, c.Name)
			}
			tables = append(tables, table)
		}
		policies[schema.DB] = allowlist.MustTables(mysql.Dialect(mysql.WithLowerCaseTableNames()), tables)
	}

	reused := parser.New()
	parse := func(query string) error {
		_, _, err := reused.ParseSQL(query)
		return err
	}
	queries := slices.Concat(testenv.Corpus[record](b, "sql/mysql_gold.jsonl"), testenv.Corpus[record](b, "sql/mysql_llm.jsonl"))
	queries = slices.DeleteFunc(queries, func(r record) bool { return parse(r.SQL) != nil })

	inTurns(b, len(queries), func(i int) error {
		_, err := policies[queries[i].DB].Check(queries[i].SQL)
		return err
	}, func(i int) error { return parse(queries[i].SQL) })
}
