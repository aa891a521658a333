package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

const fullTextModule = "fts5"

// A declaredColumn is a row of PRAGMA table_xinfo.
type declaredColumn struct {
	name, kind string
	notNull    bool
	keyPart    int  // its place in the primary key, from 1
	isArgument bool // a virtual table has it, and a star does not show it
}

func isSQLitesOwn(table string) bool { return strings.HasPrefix(sqltext.Fold(table), "sqlite_") }

// declare adds a relation to the replica. A table gets only its columns, so that it needs
// none of the application's functions and modules.
func (r reader) declare(found *relation) error {
	if found.isView {
		return private.Run(r.Replica, found.definition.String())
	}
	columns, err := r.declaredColumns(found.Name)
	if err != nil {
		return err
	}
	found.declared = columns
	found.rowID = rowIDOf(columns)

	if found.isVirtual() {
		return private.AddStandIn(r.Replica, found.Name, definitions(columns, ""))
	}
	return private.Run(r.Replica, "CREATE TABLE "+dialect.Quote(found.Name)+" ("+definitions(columns, found.rowID)+")")
}

// declaredColumns asks the application's connection, which has the modules of its virtual tables.
func (r reader) declaredColumns(table string) ([]declaredColumn, error) {
	const name, kind, notNull, keyPart, hidden = 1, 2, 3, 5, 6 // the columns of table_xinfo
	const hiddenInVirtualTable = 1                             // the other values are for generated columns
	records, err := r.conn.ReadAll(r.ctx, "PRAGMA main.table_xinfo("+sqltext.QuoteText(table)+")")
	if err != nil {
		return nil, err
	}
	columns := make([]declaredColumn, len(records))
	for i, record := range records {
		columns[i] = declaredColumn{
			name:       record.Text(name),
			kind:       record.Text(kind),
			notNull:    record.Int(notNull) != 0,
			keyPart:    record.Int(keyPart),
			isArgument: record.Int(hidden) == hiddenInVirtualTable,
		}
	}
	return columns, nil
}

// primaryKeyOf returns the columns of a table's primary key, in the key's order.
func primaryKeyOf(columns []declaredColumn) []declaredColumn {
	key := slices.DeleteFunc(slices.Clone(columns), func(column declaredColumn) bool { return column.keyPart == 0 })
	slices.SortFunc(key, func(a, b declaredColumn) int { return cmp.Compare(a.keyPart, b.keyPart) })
	return key
}

// rowIDOf returns the column that may be a table's rowid, or nothing.
func rowIDOf(columns []declaredColumn) string {
	key := primaryKeyOf(columns)
	if len(key) != 1 || !sqltext.SameName(key[0].kind, "integer") {
		return ""
	}
	return key[0].name
}

func definitions(columns []declaredColumn, rowID string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = dialect.Quote(column.name)
		switch {
		case column.isArgument:
			parts[i] += " HIDDEN"
		case rowID != "" && column.name == rowID:
			parts[i] += " INTEGER PRIMARY KEY"
		case column.kind != "":
			parts[i] += " " + sqltext.QuoteText(column.kind)
		}
	}
	return strings.Join(parts, ",")
}

// prepareWithStubs compiles a query of a view on the replica. It adds a stub for each function that
// is missing there, such as a tenant's, and a stand-in for each table that only the application's SQLite has.
func (r reader) prepareWithStubs(query string) (*sqlite3.Stmt, error) {
	added := map[string]bool{}
	for {
		stmt, _, err := r.Replica.Prepare(query)
		if err == nil {
			return stmt, nil
		}
		message := private.Message(err)
		kind, name := private.MissingName(message)
		switch {
		case added[message]:
		case kind == private.Function:
			err = private.AddStub(r.Replica, name)
		case kind == private.Table:
			err = r.addStandIn(strings.TrimPrefix(name, sqltext.MainSchema+"."), err)
		}
		if err != nil {
			return nil, err
		}
		added[message] = true
	}
}

// addStandIn copies a table that is not among the relations, such as sqlite_stat4 or a function in FROM.
// If the application has none of that name either, it returns missing.
func (r reader) addStandIn(table string, missing error) error {
	columns, err := r.declaredColumns(table)
	if err != nil {
		return err
	}
	if len(columns) == 0 || r.Has(table) {
		return missing
	}
	return private.AddStandIn(r.Replica, table, definitions(columns, ""))
}
