package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/pool"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// maxReplicaBytes is enough for tens of thousands of tables.
const maxReplicaBytes = 256 << 20

// A Database is the schema of the application's database at one moment.
type Database struct {
	// Replica has the same tables and views, with no rows. It is not safe for concurrent use.
	Replica *sqlite3.Conn

	// Replaced has the built-in functions for which the application has registered its own, folded.
	Replaced []string

	relations []*relation
	byName    map[string]*relation // folded
}

// A relation is a table or a view. If it cannot be read, it has an error and no columns.
type relation struct {
	allowlist.Table
	isView     bool
	definition sqltext.Text
	module     sqltext.Module     // of a virtual table
	declared   []declaredColumn   // of a table
	rowID      string             // the column that is the rowid, if there is one
	origins    []allowlist.Column // of each column, if it copies one of a table
	err        error
}

func (r *relation) column(name string) allowlist.Column { return dialect.ColumnOf(r.Table, name) }
func (r *relation) whole() allowlist.Column             { return dialect.WholeTable(r.Schema, r.Name) }
func (r *relation) isVirtual() bool                     { return r.module.Name != "" }

// find returns the relation that has a name, or nil.
func (d *Database) find(name string) *relation { return d.byName[sqltext.Fold(name)] }

// Has reports whether there is a table or a view of a name.
func (d *Database) Has(name string) bool { return d.find(name) != nil }

// View returns the CREATE VIEW that has a name, and reports whether there is one.
func (d *Database) View(name string) (sqltext.Text, bool) {
	found := d.find(name)
	if found == nil || !found.isView {
		return sqltext.Text{}, false
	}
	return found.definition, true
}

// ColumnsOf returns the columns of a table or a view.
func (d *Database) ColumnsOf(name string) []string {
	found := d.find(name)
	if found == nil {
		return nil
	}
	return found.Columns
}

// DeclaredTypes returns the type of each column of a table, by its name. A view has none.
func (d *Database) DeclaredTypes(table string) map[string]string {
	found := d.find(table)
	if found == nil {
		return nil
	}
	types := map[string]string{}
	for _, column := range found.declared {
		types[column.name] = column.kind
	}
	return types
}

// ModuleOf returns the folded module of a virtual table. It is empty for any other name.
func (d *Database) ModuleOf(name string) string {
	found := d.find(name)
	if found == nil {
		return ""
	}
	return found.module.Name
}

func (d *Database) tables() []allowlist.Table {
	tables := make([]allowlist.Table, len(d.relations))
	for i, r := range d.relations {
		tables[i] = r.Table
	}
	return tables
}

// Read copies the schema, with statements that change nothing. The caller holds a read transaction,
// and closes the Database.
func Read(ctx context.Context, conn *pool.Conn) (*Database, error) {
	replica, err := private.Open(maxReplicaBytes)
	if err != nil {
		return nil, err
	}
	d := &Database{Replica: replica, byName: map[string]*relation{}}
	if err := (reader{d, ctx, conn}).read(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close frees the replica.
func (d *Database) Close() { private.Close(d.Replica) }

// A reader fills a Database from a connection.
type reader struct {
	*Database
	ctx  context.Context
	conn *pool.Conn
}

func (r reader) read() (err error) {
	defer private.CatchExhaustion(&err)
	if err := requireRecentSQLite(r.ctx, r.conn); err != nil {
		return err
	}
	if err := r.Replica.AnyCollationNeeded(); err != nil { // views may use the application's
		return err
	}
	if err := r.readFunctions(); err != nil {
		return err
	}
	if err := r.readRelations(); err != nil {
		return err
	}
	for _, step := range []func(*relation) error{r.declare, r.readColumns} {
		if err := r.each(step); err != nil {
			return err
		}
	}
	return nil
}

// each takes a step for each relation that is still sound. A fault in one definition matters only
// if that relation is listed.
func (r reader) each(step func(*relation) error) error {
	for _, found := range r.relations {
		if found.err != nil {
			continue
		}
		err := step(found)
		if err != nil && !pool.IsMistake(err) {
			return err
		}
		if err != nil {
			found.err = fmt.Errorf("%s: %w", found.Name, err)
		}
	}
	return nil
}

const relationsQuery = `SELECT name, type, sql FROM main.sqlite_master
	WHERE type IN ('table', 'view') ORDER BY name COLLATE BINARY`

func (r reader) readRelations() error {
	records, err := r.conn.ReadAll(r.ctx, relationsQuery)
	if err != nil {
		return err
	}
	for _, record := range records {
		definition := sqltext.Read(record.Text(2))
		found := &relation{
			Table:      allowlist.Table{Schema: sqltext.MainSchema, Name: record.Text(0)},
			isView:     record.Text(1) == "view",
			definition: definition,
			module:     definition.Module(),
		}
		if !isSQLitesOwn(found.Name) {
			r.relations = append(r.relations, found)
			r.byName[sqltext.Fold(found.Name)] = found
		}
	}
	return nil
}

// readFunctions notes the built-in functions that are replaced, and lets views compile that call
// the application's aggregates. Any other function gets its stub when a view is found to need it.
func (r reader) readFunctions() error {
	const name, isBuiltIn, kind = 0, 1, 2 // the columns of function_list
	records, err := r.conn.ReadAll(r.ctx, "PRAGMA function_list")
	if err != nil {
		return err
	}
	builtIn := map[string]bool{}
	for _, record := range records {
		if record.Int(isBuiltIn) != 0 {
			builtIn[record.Text(name)] = true
		}
	}
	for _, record := range records {
		function := sqltext.Fold(record.Text(name))
		switch {
		case record.Int(isBuiltIn) != 0:
		case builtIn[function]:
			r.Replaced = append(r.Replaced, function)
		case record.Text(kind) != "s":
			if err := private.AddAggregateStub(r.Replica, function); err != nil {
				return err
			}
		}
	}
	return nil
}

// readColumns asks the replica what a relation has, and where that comes from.
func (r reader) readColumns(found *relation) error {
	stmt, err := r.prepareWithStubs(private.SelectAll(found.Name))
	if err != nil {
		return err
	}
	defer stmt.Close()
	found.Columns = private.ColumnNames(stmt)
	for i := range found.Columns {
		origin := allowlist.Column{Schema: sqltext.MainSchema, Table: stmt.ColumnTableName(i), Name: stmt.ColumnOriginName(i)}
		found.origins = append(found.origins, origin)
	}
	if found.module.Name == fullTextModule {
		isIndexed := func(name string) bool { return !sqltext.HasName(found.module.Unindexed, name) }
		found.FullText.Columns = slices.Clone(found.Columns)
		found.FullText.Unindexed = slices.DeleteFunc(slices.Clone(found.Columns), isIndexed)
	}
	return nil
}
