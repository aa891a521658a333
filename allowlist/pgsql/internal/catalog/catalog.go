// Package catalog reads Postgres's system catalog: which tables there are, and where each of
// their columns gets its data.
//
// Start at [Load]. details.go reads keys and comments, and types.go the columns' types. lineage.go
// finds the flows between columns, and trace.go reads definitions for it.
package catalog

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/batch"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// Parts of queries, in which c is a relation and n a schema.
const (
	// Relations is the FROM for all that a query can read: tables, partitioned tables, views,
	// materialized views and foreign tables.
	Relations = `pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace AND c.relkind IN ('r', 'p', 'v', 'm', 'f')`

	// InUserSchema is true if n is not one of the system's schemas.
	InUserSchema = `n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'`
)

// InExtension returns a condition that is true if an object belongs to an extension. It takes the
// system's table that has the object, and its OID.
// With names, it must be one of those extensions.
func InExtension(table, oid string, names ...string) string {
	which := ""
	if len(names) > 0 {
		which = `AND d.refobjid IN (SELECT e.oid FROM pg_catalog.pg_extension e WHERE e.extname = ANY ('` + batch.Array(names) + `'::name[]))`
	}
	return `EXISTS (SELECT FROM pg_catalog.pg_depend d
	WHERE d.classid = 'pg_catalog.` + table + `'::regclass::oid AND d.objid = ` + oid + ` AND d.deptype = 'e' ` + which + ` OFFSET 0)`
}

// SameName compares names as the catalog has them, where letter case counts.
var SameName dialect.SameName = func(a, b string) bool { return a == b }

// Load returns the named tables, or all that are outside the system's schemas, with their details and Sources.
func Load(ctx context.Context, db *sql.DB, names []string) ([]allowlist.Table, error) {
	all, err := TablesWhere(ctx, db, InUserSchema)
	if err != nil {
		return nil, err
	}
	if err := addDetails(ctx, db, all); err != nil {
		return nil, err
	}
	tables, err := dialect.Pick(all, names, SameName)
	if err != nil {
		return nil, fmt.Errorf("pgsql: %w", err)
	}
	lineage, err := ReadLineage(ctx, db, all)
	if err != nil {
		return nil, err
	}
	trustViews := len(names) > 0
	lineage.Annotate(tables, trustViews)
	return tables, nil
}

// TablesWhere returns the tables that have columns which meet a condition, with those columns.
// The condition is this library's own SQL, in which a is a column.
func TablesWhere(ctx context.Context, db *sql.DB, condition string) ([]allowlist.Table, error) {
	rows, err := Query(ctx, db, `SELECT n.nspname, c.relname, a.attname FROM `+Relations+`
		JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
		WHERE `+condition+` ORDER BY 1, 2, a.attnum`)
	if err != nil {
		return nil, err
	}
	var tables []allowlist.Table
	var previous syntax.Name
	for _, row := range rows {
		name := syntax.Name{Schema: row[0], Name: row[1]}
		if name != previous {
			tables = append(tables, allowlist.Table{Schema: name.Schema, Name: name.Name})
			previous = name
		}
		table := &tables[len(tables)-1]
		table.Columns = append(table.Columns, row[2])
	}
	return tables, nil
}

// Query returns the rows of one of this library's own queries, whose columns are all text. No
// schema but pg_catalog is searched, so the names in a definition come with their schemas.
func Query(ctx context.Context, db *sql.DB, query string, args ...string) ([][]string, error) {
	var rows [][]string
	keep := func(values []any) bool {
		row := make([]string, len(values))
		for i, value := range values {
			row[i], _ = value.(string) // a null is empty
		}
		rows = append(rows, row)
		return true
	}
	request := batch.Batch{
		Setup: []batch.Statement{{SQL: "SET LOCAL search_path = pg_catalog, pg_temp"}},
		Query: batch.Statement{SQL: query, Args: args},
	}
	if _, err := batch.Run(ctx, db, request, keep); err != nil {
		return nil, fmt.Errorf("pgsql: cannot read the catalogue: %w", err)
	}
	return rows, nil
}
