package pgsql

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/pgbatch"
)

const (
	relations = `pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace AND c.relkind IN ('r', 'p', 'v', 'm', 'f')`
	ownSchema = `n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'`
	reachable = `pg_catalog.has_schema_privilege(n.oid, 'USAGE')`
)

// readCatalog returns the rows of a query of the catalogue, whose columns are all text. No
// schema but pg_catalog is searched, so the names in a definition come with their schemas.
func readCatalog(ctx context.Context, db *sql.DB, query string, args ...string) ([][]string, error) {
	var rows [][]string
	_, err := pgbatch.Run(ctx, db, pgbatch.Batch{
		Setup: []pgbatch.Statement{{SQL: "SET LOCAL search_path = pg_catalog, pg_temp"}},
		Query: pgbatch.Statement{SQL: query, Args: args},
	}, func(values []any) bool {
		row := make([]string, len(values))
		for i, value := range values {
			row[i], _ = value.(string) // a null is empty
		}
		rows = append(rows, row)
		return true
	})
	if err != nil {
		return nil, fmt.Errorf("pgsql: cannot read the catalogue: %w", err)
	}
	return rows, nil
}

// tablesWhere returns the tables that have columns which meet a condition, with those columns.
func tablesWhere(ctx context.Context, db *sql.DB, condition string) ([]allowlist.Table, error) {
	rows, err := readCatalog(ctx, db, `SELECT n.nspname, c.relname, a.attname FROM `+relations+`
		JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
		WHERE `+condition+` ORDER BY 1, 2, a.attnum`)
	var tables []allowlist.Table
	var previous name
	for _, row := range rows {
		table := name{row[0], row[1]}
		if table != previous {
			tables = append(tables, allowlist.Table{Schema: table.schema, Name: table.name})
			previous = table
		}
		last := &tables[len(tables)-1]
		last.Columns = append(last.Columns, row[2])
	}
	return tables, err
}

func equal(a, b string) bool { return a == b }

// Load returns the named tables and views, each written as "table" or
// "schema.table", with all of their columns visible. With no name, it returns all
// that are outside the system's schemas.
//
// Each column has its Sources, so that a hidden column is hidden in partitions, parents,
// children, generated columns and views too. A view that is named here is trusted in what
// it computes, such as a masked address: only a plain copy of a column has a source.
//
// A column that is added later will be visible after the next Load. Where that is
// not wanted, write the tables out, and let Verify report the change.
func Load(ctx context.Context, db *sql.DB, names ...string) ([]allowlist.Table, error) {
	all, err := tablesWhere(ctx, db, ownSchema)
	if err != nil {
		return nil, err
	}
	tables, err := dialect.Pick(all, names, equal)
	if err != nil {
		return nil, fmt.Errorf("pgsql: %w", err)
	}
	lineage, err := readLineage(ctx, db, all)
	if err != nil {
		return nil, err
	}
	lineage.Annotate(tables, len(names) > 0)
	return tables, nil
}

func (e *engine) Grants(role string) (string, error) {
	var b strings.Builder
	var schemas []string
	for _, t := range e.Tables {
		if !slices.Contains(schemas, t.Schema) {
			schemas = append(schemas, t.Schema)
			fmt.Fprintf(&b, "GRANT USAGE ON SCHEMA %s TO %s;\n", spell(t.Schema), dialect.Quote(role))
		}
		columns := strings.Join(dialect.Each(t.Columns, spell), ", ")
		fmt.Fprintf(&b, "GRANT SELECT (%s) ON %s.%s TO %s;\n", columns, spell(t.Schema), spell(t.Name), dialect.Quote(role))
	}
	return b.String(), nil
}
