package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/rawconn"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// A Database is the schema of the application's database, while one of its connections is held.
type Database struct {
	Conn *sqlite3.Conn

	relations   []*relation
	byName      map[string]*relation // folded
	removeStubs []func()
}

// A relation is a table or a view. If it cannot be read, it has an error and no columns.
type relation struct {
	allowlist.Table
	isView     bool
	definition sqltext.Text
	module     sqltext.Module     // of a virtual table
	rowID      string             // the column that is the rowid, if there is one
	origins    []allowlist.Column // of each column, if it copies one of a table
	err        error
}

func (r *relation) column(name string) allowlist.Column { return dialect.ColumnOf(r.Table, name) }
func (r *relation) whole() allowlist.Column             { return dialect.WholeTable(r.Schema, r.Name) }
func (r *relation) isVirtual() bool                     { return r.module.Name != "" }

// find returns the relation that has a name, or nil.
func (d *Database) find(name string) *relation { return d.byName[sqltext.Fold(name)] }

func (d *Database) tables() []allowlist.Table {
	tables := make([]allowlist.Table, len(d.relations))
	for i, r := range d.relations {
		tables[i] = r.Table
	}
	return tables
}

// With reads the schema, and passes it to use. It leaves the connection as it was.
func With(ctx context.Context, db *sql.DB, use func(*Database) error) error {
	err := rawconn.With(ctx, db, func(conn *sqlite3.Conn) error {
		oldInterrupt := conn.SetInterrupt(ctx)
		defer conn.SetInterrupt(oldInterrupt)

		d := &Database{Conn: conn, byName: map[string]*relation{}}
		defer d.cleanUp()
		if err := d.readRelations(); err != nil {
			return err
		}
		return use(d)
	})
	if err != nil {
		return fmt.Errorf("sqlite: %w", err)
	}
	return nil
}

const relationsQuery = `SELECT name, type, sql FROM main.sqlite_schema
	WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name`

func (d *Database) readRelations() error {
	err := rawconn.EachRow(d.Conn, relationsQuery, func(row *sqlite3.Stmt) {
		definition := sqltext.Read(row.ColumnText(2))
		r := &relation{
			Table:      allowlist.Table{Schema: sqltext.MainSchema, Name: row.ColumnText(0)},
			isView:     row.ColumnText(1) == "view",
			definition: definition,
			module:     definition.Module(),
		}
		d.relations = append(d.relations, r)
		d.byName[sqltext.Fold(r.Name)] = r
	})
	if err != nil {
		return err
	}
	for _, r := range d.relations {
		r.err = d.readColumns(r)
		// A fault in one definition matters only if that relation is listed.
		if r.err != nil && !errors.Is(r.err, sqlite3.ERROR) {
			return r.err
		}
	}
	return nil
}

func (d *Database) readColumns(r *relation) error {
	stmt, err := d.prepareWithStubs(rawconn.SelectAll(r.Name))
	if err != nil {
		return fmt.Errorf("%s: %w", r.Name, err)
	}
	defer stmt.Close()
	r.Columns = rawconn.ColumnNames(stmt)
	for i := range r.Columns {
		origin := allowlist.Column{Schema: sqltext.MainSchema, Table: stmt.ColumnTableName(i), Name: stmt.ColumnOriginName(i)}
		r.origins = append(r.origins, origin)
	}
	r.rowID = d.rowIDColumn(r.Name)
	return nil
}

// rowIDColumn returns the column that is a table's rowid. It is empty if the table has no rowid.
func (d *Database) rowIDColumn(table string) string {
	stmt, _, err := d.Conn.Prepare("SELECT _rowid_ FROM main." + dialect.Quote(table))
	if err != nil {
		return ""
	}
	defer stmt.Close()
	return stmt.ColumnOriginName(0)
}

// prepareWithStubs compiles a query of a view that may call a tenant's function, which exists only
// while a query runs. It defines a stub for each such function.
func (d *Database) prepareWithStubs(query string) (*sqlite3.Stmt, error) {
	for {
		stmt, _, err := d.Conn.Prepare(query)
		if err == nil {
			return stmt, nil
		}
		kind, name := rawconn.MissingName(err)
		if kind != rawconn.Function {
			return nil, err
		}
		remove, err := rawconn.DefineConstant(d.Conn, name, "")
		if err != nil {
			return nil, err
		}
		d.removeStubs = append(d.removeStubs, remove)
	}
}

func (d *Database) cleanUp() {
	for _, remove := range d.removeStubs {
		remove()
	}
}
