package engine

import (
	"slices"
	"strconv"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/batch"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/check"
)

// unlistedColumns finds a column that the policy neither lists nor hides, and that a query could
// reach. It takes the query's tables, their known columns as "position of the table.name", and the
// two parts of a check.Reach. A role that was granted a whole table can read a new column at once.
var unlistedColumns = &guard{
	name: "column",
	query: `SELECT a.attrelid::regclass FROM pg_catalog.pg_attribute a
		WHERE a.attrelid = ANY ($1::regclass[]::oid[]) AND a.attnum > 0 AND NOT a.attisdropped
			AND pg_catalog.concat(pg_catalog.array_position($1::regclass[]::oid[], a.attrelid), '.', a.attname) <> ALL ($2::text[])
			AND ($3::boolean OR a.attname = ANY ($4::name[]))`,
	refuse: dialect.NewColumn,
}

// questionsOfColumns returns what the server must confirm, for a query to reach only the columns that the check saw.
func (e *Engine) questionsOfColumns(query *check.Prepared) []question {
	mayReachNewColumn := query.Reach.AnyName || len(query.Reach.Names) > 0
	if !mayReachNewColumn || len(query.Tables) == 0 {
		return nil
	}
	var known []string
	for i, table := range query.Tables {
		position := strconv.Itoa(i + 1)
		for _, column := range e.knownColumns[table] {
			known = append(known, position+"."+column)
		}
	}
	anyName := strconv.FormatBool(query.Reach.AnyName)
	return []question{unlistedColumns.ask(batch.Array(query.Tables), batch.Array(known), anyName, batch.Array(query.Reach.Names))}
}

// knownColumnsOf returns the visible and the hidden columns of each table, by its quoted name.
func knownColumnsOf(tables []allowlist.Table) map[string][]string {
	known := map[string][]string{}
	for _, table := range tables {
		known[quotedName(table)] = slices.Concat(table.Columns, table.Hidden)
	}
	return known
}
