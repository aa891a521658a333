package catalog

import (
	"context"
	"database/sql"

	"github.com/sinksafe/sinksafe/allowlist"
)

// These read pg_catalog, since information_schema leaves out what a role does not own or cannot
// read. Each row starts with the schema and the name of a table.
const (
	// tableDetailsQuery gives each table's comment, and its parent if it is a partition.
	tableDetailsQuery = `
		SELECT n.nspname, c.relname, d.description, pn.nspname, p.relname FROM ` + Relations + `
		LEFT JOIN pg_description d ON d.classoid = 'pg_class'::regclass AND d.objoid = c.oid AND d.objsubid = 0
		LEFT JOIN pg_inherits i ON i.inhrelid = c.oid AND c.relispartition
		LEFT JOIN pg_class p ON p.oid = i.inhparent
		LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
		WHERE ` + InUserSchema

	// columnDetailsQuery gives each column's name, type, spelling of that type, NOT NULL and comment,
	// and whether its table is a view.
	columnDetailsQuery = `
		SELECT n.nspname, c.relname, a.attname, a.atttypid::text, format_type(a.atttypid, a.atttypmod), a.attnotnull::text,
			d.description, (c.relkind IN ('v', 'm'))::text
		FROM ` + Relations + ` JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
		LEFT JOIN pg_description d ON d.classoid = 'pg_class'::regclass AND d.objoid = c.oid AND d.objsubid = a.attnum
		WHERE ` + InUserSchema

	// keysQuery gives each column of a primary or a foreign key, in order: its place in the key, its
	// name, and the schema, table and column that it refers to. A key to a partitioned table has a
	// copy on the same table for each partition, which is left out.
	keysQuery = `
		SELECT n.nspname, c.relname, part.place::text, a.attname, tn.nspname, t.relname, ta.attname FROM ` + Relations + `
		JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype IN ('p', 'f')
		CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY part(own, target, place)
		JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = part.own
		LEFT JOIN pg_class t ON t.oid = k.confrelid
		LEFT JOIN pg_namespace tn ON tn.oid = t.relnamespace
		LEFT JOIN pg_attribute ta ON ta.attrelid = t.oid AND ta.attnum = part.target
		WHERE ` + InUserSchema + ` AND NOT EXISTS (SELECT FROM pg_constraint parent WHERE parent.oid = k.conparentid AND parent.conrelid = c.oid)
		ORDER BY c.oid, k.conname, part.place`
)

// addDetails fills in what a model is told of the tables, beyond their names.
func addDetails(ctx context.Context, db *sql.DB, tables []allowlist.Table) error {
	types, err := readTypes(ctx, db)
	if err != nil {
		return err
	}
	byName := map[allowlist.TableName]*allowlist.Table{}
	for i := range tables {
		table := &tables[i]
		table.Details = make(map[string]allowlist.ColumnDetails, len(table.Columns))
		byName[allowlist.TableName{Schema: table.Schema, Name: table.Name}] = table
	}

	for _, step := range []struct {
		query string
		add   func(table *allowlist.Table, row []string)
	}{
		{tableDetailsQuery, addTableDetails},
		{columnDetailsQuery, types.addColumnDetails},
		{keysQuery, addKeyColumn},
	} {
		rows, err := Query(ctx, db, step.query)
		if err != nil {
			return err
		}
		for _, row := range rows {
			table := byName[allowlist.TableName{Schema: row[0], Name: row[1]}]
			if table != nil { // it may be new, or have no column
				step.add(table, row[2:])
			}
		}
	}
	return nil
}

func addTableDetails(table *allowlist.Table, row []string) {
	table.Comment = row[0]
	table.PartitionOf = allowlist.TableName{Schema: row[1], Name: row[2]}
}

func (types userTypes) addColumnDetails(table *allowlist.Table, row []string) {
	name := row[0]
	details := types.describe(row[1], row[2])
	if inView := isTrue(row[5]); inView { // an outer join makes nulls, whatever a domain says
		details.NotNull = false
	}
	details.NotNull = details.NotNull || isTrue(row[3])
	details.Comment = row[4]
	table.Details[name] = details
}

func addKeyColumn(table *allowlist.Table, row []string) {
	place := row[0]
	column := row[1]
	target := allowlist.TableName{Schema: row[2], Name: row[3]}
	if target.Name == "" {
		table.PrimaryKey = append(table.PrimaryKey, column)
		return
	}
	if place == "1" {
		table.ForeignKeys = append(table.ForeignKeys, allowlist.ForeignKey{To: target})
	}
	key := &table.ForeignKeys[len(table.ForeignKeys)-1]
	key.Columns = append(key.Columns, column)
	key.References = append(key.References, row[4])
}

func isTrue(boolean string) bool { return boolean == "true" }
