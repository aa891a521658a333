package catalog

import (
	"context"
	"database/sql"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// descendantsQuery gives each table with each partition or child beneath it, at any depth.
const descendantsQuery = `
	WITH RECURSIVE family(ancestor, descendant) AS (
		SELECT inhparent, inhrelid FROM pg_inherits
		UNION SELECT ancestor, inhrelid FROM family JOIN pg_inherits ON inhparent = descendant
	), named AS (SELECT c.oid, n.nspname, c.relname FROM ` + Relations + `)
	SELECT a.nspname, a.relname, d.nspname, d.relname
	FROM family JOIN named a ON a.oid = ancestor JOIN named d ON d.oid = descendant ORDER BY 1, 2, 3, 4`

// generatedColumnsQuery gives each generated column with a query that computes it.
const generatedColumnsQuery = `
	SELECT n.nspname, c.relname, a.attname, format('SELECT %s FROM %I.%I', pg_get_expr(d.adbin, d.adrelid), n.nspname, c.relname)
	FROM ` + Relations + ` JOIN pg_attribute a ON a.attrelid = c.oid AND a.attgenerated <> ''
	JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum`

// viewsQuery gives each view and materialized view with its definition.
const viewsQuery = `
	SELECT n.nspname, c.relname, pg_get_viewdef(c.oid) FROM ` + Relations + ` WHERE c.relkind IN ('v', 'm') AND ` + InUserSchema

// opaqueFunctionsQuery gives those that could read any table: the application's own unless they are
// immutable, and the built-in ones that take a query or a table's name.
var opaqueFunctionsQuery = `
	SELECT n.nspname, p.proname FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
	WHERE p.proname ~ '^(dblink|crosstab|ts_stat$)|_to_xml'
		OR (` + InUserSchema + ` AND p.provolatile <> 'i' AND NOT ` + InExtension("pg_proc", "p.oid") + `)`

// statistics are the system's tables and views that hold samples of columns' values.
var statistics = dialect.Words("pg_statistic pg_statistic_ext_data pg_stats pg_stats_ext pg_stats_ext_exprs")

// ReadLineage finds where the columns of the tables, which are all of the database's, get their data.
func ReadLineage(ctx context.Context, db *sql.DB, tables []allowlist.Table) (*dialect.Lineage, error) {
	opaque, err := readOpaqueFunctions(ctx, db)
	if err != nil {
		return nil, err
	}
	lineage := dialect.NewLineage(tables)
	if err := addInheritance(ctx, db, lineage); err != nil {
		return nil, err
	}
	if err := addGeneratedColumns(ctx, db, lineage, opaque); err != nil {
		return nil, err
	}
	if err := addViews(ctx, db, lineage, tables, opaque); err != nil {
		return nil, err
	}
	for _, table := range tables {
		if table.Schema == syntax.BuiltInSchema && statistics[table.Name] {
			lineage.HoldsInEach(table, dialect.AnyColumn)
		}
	}
	return lineage, nil
}

func readOpaqueFunctions(ctx context.Context, db *sql.DB) (map[syntax.Name]bool, error) {
	rows, err := Query(ctx, db, opaqueFunctionsQuery)
	if err != nil {
		return nil, err
	}
	opaque := map[syntax.Name]bool{}
	for _, row := range rows {
		opaque[syntax.Name{Schema: row[0], Name: row[1]}] = true
	}
	return opaque, nil
}

func addInheritance(ctx context.Context, db *sql.DB, lineage *dialect.Lineage) error {
	rows, err := Query(ctx, db, descendantsQuery)
	if err != nil {
		return err
	}
	for _, row := range rows {
		ancestor := dialect.WholeTable(row[0], row[1])
		descendant := dialect.WholeTable(row[2], row[3])
		lineage.ShareRows(ancestor, descendant)
	}
	return nil
}

func addGeneratedColumns(ctx context.Context, db *sql.DB, lineage *dialect.Lineage, opaque map[syntax.Name]bool) error {
	rows, err := Query(ctx, db, generatedColumnsQuery)
	if err != nil {
		return err
	}
	for _, row := range rows {
		generated := allowlist.Column{Schema: row[0], Table: row[1], Name: row[2]}
		origins := traceQuery(row[3], 1, opaque)
		for _, from := range origins[0] {
			lineage.Holds(generated, from.column)
		}
	}
	return nil
}

func addViews(ctx context.Context, db *sql.DB, lineage *dialect.Lineage, tables []allowlist.Table, opaque map[syntax.Name]bool) error {
	rows, err := Query(ctx, db, viewsQuery)
	if err != nil {
		return err
	}
	definitions := map[syntax.Name]string{}
	for _, row := range rows {
		definitions[syntax.Name{Schema: row[0], Name: row[1]}] = row[2]
	}
	for _, table := range tables {
		definition, isView := definitions[syntax.Name{Schema: table.Schema, Name: table.Name}]
		if isView {
			addView(lineage, table, traceQuery(definition, len(table.Columns), opaque))
		}
	}
	return nil
}

// addView takes the origins of each of a view's columns.
func addView(lineage *dialect.Lineage, view allowlist.Table, origins [][]origin) {
	for i, name := range view.Columns {
		column := dialect.ColumnOf(view, name)
		for _, from := range origins[i] {
			if from.use == copied {
				lineage.Holds(column, from.column)
			} else {
				lineage.Computes(column, from.column)
			}
		}
	}
}
