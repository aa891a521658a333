package pgsql

import (
	"context"
	"database/sql"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
)

// descendants gives each table with each partition or child beneath it, at any depth.
const descendants = `
	WITH RECURSIVE family(ancestor, descendant) AS (
		SELECT inhparent, inhrelid FROM pg_inherits
		UNION SELECT ancestor, inhrelid FROM family JOIN pg_inherits ON inhparent = descendant
	), named AS (SELECT c.oid, n.nspname, c.relname FROM ` + relations + `)
	SELECT a.nspname, a.relname, d.nspname, d.relname
	FROM family JOIN named a ON a.oid = ancestor JOIN named d ON d.oid = descendant ORDER BY 1, 2, 3, 4`

// generatedColumns gives each generated column with a query that computes it.
const generatedColumns = `
	SELECT n.nspname, c.relname, a.attname, format('SELECT %s FROM %I.%I', pg_get_expr(d.adbin, d.adrelid), n.nspname, c.relname)
	FROM ` + relations + ` JOIN pg_attribute a ON a.attrelid = c.oid AND a.attgenerated <> ''
	JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum`

const viewDefinitions = `SELECT n.nspname, c.relname, pg_get_viewdef(c.oid) FROM ` + relations + ` WHERE c.relkind IN ('v', 'm') AND ` + ownSchema

// opaqueFunctions gives those that could read any table: the application's own unless they are
// immutable, and the built-in ones that take a query or a table's name.
const opaqueFunctions = `
	SELECT n.nspname, p.proname FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
	WHERE p.proname ~ '^(dblink|crosstab|ts_stat$)|_to_xml' OR ` + ownSchema + ` AND p.provolatile <> 'i' AND NOT ` + inExtension

// statistics are the system's tables and views that hold samples of columns' values.
var statistics = dialect.Words("pg_statistic pg_statistic_ext_data pg_stats pg_stats_ext pg_stats_ext_exprs")

// readLineage finds where the columns of the tables, which are all of the database's, get their data.
func readLineage(ctx context.Context, db *sql.DB, tables []allowlist.Table) (*dialect.Lineage, error) {
	rows := map[string][][]string{}
	for _, query := range []string{descendants, generatedColumns, viewDefinitions, opaqueFunctions} {
		found, err := readCatalog(ctx, db, query)
		if err != nil {
			return nil, err
		}
		rows[query] = found
	}
	opaque := map[name]bool{}
	for _, row := range rows[opaqueFunctions] {
		opaque[name{row[0], row[1]}] = true
	}
	definitions := map[name]string{}
	for _, row := range rows[viewDefinitions] {
		definitions[name{row[0], row[1]}] = row[2]
	}

	lineage := dialect.NewLineage(tables)
	for _, row := range rows[descendants] {
		lineage.ShareRows(dialect.WholeTable(row[0], row[1]), dialect.WholeTable(row[2], row[3]))
	}
	for _, row := range rows[generatedColumns] {
		generated := allowlist.Column{Schema: row[0], Table: row[1], Name: row[2]}
		for _, from := range traceQuery(row[3], 1, opaque)[0] {
			lineage.Holds(generated, from.Column)
		}
	}
	for _, t := range tables {
		if definition, isView := definitions[name{t.Schema, t.Name}]; isView {
			addView(lineage, t, traceQuery(definition, len(t.Columns), opaque))
		}
		if t.Schema == builtIn && statistics[t.Name] {
			for _, column := range t.Columns {
				lineage.Holds(allowlist.Column{Schema: t.Schema, Table: t.Name, Name: column}, dialect.AnyColumn)
			}
		}
	}
	return lineage, nil
}

func addView(lineage *dialect.Lineage, view allowlist.Table, origins [][]origin) {
	for i, column := range view.Columns {
		shown := allowlist.Column{Schema: view.Schema, Table: view.Name, Name: column}
		for _, from := range origins[i] {
			if from.copied {
				lineage.Holds(shown, from.Column)
			} else {
				lineage.Computes(shown, from.Column)
			}
		}
	}
}
