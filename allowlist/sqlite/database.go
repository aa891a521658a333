package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/sqlitetext"
)

// A database is the schema of the application's database, while one of its connections is held.
type database struct {
	conn     *sqlite3.Conn
	objects  []*object
	byName   map[string]*object // folded
	standIns []func()           // each removes a function
}

// An object is a table or a view. If it cannot be read, it has an error and no columns.
type object struct {
	allowlist.Table
	isView  bool
	text    sqlitetext.Text
	module  sqlitetext.Module
	key     string             // the column that is the rowid, if there is one
	origins []allowlist.Column // of each column, if it copies one of a table
	err     error
}

func (o *object) column(name string) allowlist.Column {
	return allowlist.Column{Schema: mainSchema, Table: o.Name, Name: name}
}

func (o *object) whole() allowlist.Column { return dialect.WholeTable(mainSchema, o.Name) }

func (d *database) find(name string) *object { return d.byName[fold(name)] }

func (d *database) tables() []allowlist.Table {
	tables := make([]allowlist.Table, len(d.objects))
	for i, o := range d.objects {
		tables[i] = o.Table
	}
	return tables
}

// withDatabase reads the schema, and passes it to use.
func withDatabase(ctx context.Context, db *sql.DB, use func(*database) error) error {
	err := withConn(ctx, db, func(c *sqlite3.Conn) error {
		defer c.SetInterrupt(c.SetInterrupt(ctx))
		d := &database{conn: c, byName: map[string]*object{}}
		defer d.removeStandIns()
		if err := d.read(); err != nil {
			return err
		}
		return use(d)
	})
	if err != nil {
		return fmt.Errorf("sqlite: %w", err)
	}
	return nil
}

func (d *database) read() error {
	const objects = `SELECT name, type, sql FROM main.sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name`
	err := eachRow(d.conn, objects, func(row *sqlite3.Stmt) {
		o := &object{isView: row.ColumnText(1) == "view", text: sqlitetext.Read(row.ColumnText(2))}
		o.Schema = mainSchema
		o.Name = row.ColumnText(0)
		o.module = o.text.Module()
		d.objects = append(d.objects, o)
		d.byName[fold(o.Name)] = o
	})
	if err != nil {
		return err
	}
	for _, o := range d.objects {
		o.err = d.readColumns(o)
		if o.err != nil && !errors.Is(o.err, sqlite3.ERROR) {
			return o.err
		}
	}
	return nil
}

func (d *database) readColumns(o *object) error {
	stmt, err := d.prepare(selectAll(o.Name))
	if err != nil {
		return fmt.Errorf("%s: %w", o.Name, err)
	}
	defer stmt.Close()
	o.Columns = columnNames(stmt)
	for i := range o.Columns {
		o.origins = append(o.origins, allowlist.Column{Schema: mainSchema, Table: stmt.ColumnTableName(i), Name: stmt.ColumnOriginName(i)})
	}
	rowid, _, err := d.conn.Prepare("SELECT _rowid_ FROM main." + dialect.Quote(o.Name))
	if err != nil {
		return nil // it has no rowid
	}
	o.key = rowid.ColumnOriginName(0)
	return rowid.Close()
}

// prepare compiles a query of a view that may call a tenant's function, which exists only while
// a query runs. It defines a stand-in for each such function.
func (d *database) prepare(query string) (*sqlite3.Stmt, error) {
	stmt, _, err := d.conn.Prepare(query)
	if err == nil {
		return stmt, nil
	}
	missing := missingName.FindStringSubmatch(message(err))
	if missing == nil || missing[1] != "function" {
		return nil, err
	}
	remove, err := defineTenant(d.conn, missing[2], "")
	if err != nil {
		return nil, err
	}
	d.standIns = append(d.standIns, remove)
	return d.prepare(query)
}

func (d *database) removeStandIns() {
	for _, remove := range d.standIns {
		remove()
	}
}
