package catalog

import (
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// A Usage is all that reading a table or a view involves, through any views beneath it.
type Usage struct {
	Tables    []string // folded and sorted, with the views and CTEs
	Columns   []allowlist.Column
	Functions []string
}

// UsageOf compiles a query of all of a table or a view, and notes what SQLite reports.
func (d *Database) UsageOf(table string) (Usage, error) {
	conn := d.Replica
	var used Usage
	if err := conn.SetAuthorizer(used.note); err != nil {
		return Usage{}, err
	}
	defer conn.SetAuthorizer(nil) //nolint:errcheck // fails only on a closed connection
	if err := private.Compile(conn, private.SelectAll(table)); err != nil {
		return Usage{}, err
	}
	slices.Sort(used.Tables)
	used.Tables = slices.Compact(used.Tables)
	return used, nil
}

// note is an authorizer that allows everything.
func (u *Usage) note(action sqlite3.AuthorizerActionCode, table, name, _, within string) sqlite3.AuthorizerReturnCode {
	u.Tables = append(u.Tables, sqltext.Fold(within))
	switch action {
	case sqlite3.AUTH_FUNCTION:
		u.Functions = append(u.Functions, name)
	case sqlite3.AUTH_READ:
		u.Tables = append(u.Tables, sqltext.Fold(table))
		if name != "" {
			column := allowlist.Column{Schema: sqltext.MainSchema, Table: table, Name: name}
			u.Columns = dialect.AppendNew(u.Columns, column)
		}
	}
	return sqlite3.AUTH_OK
}

// Views returns the text of each view, by its name. Both are folded.
func (d *Database) Views() map[string]string {
	views := map[string]string{}
	for name, r := range d.byName {
		if r.isView {
			views[name] = sqltext.Fold(r.definition.String())
		}
	}
	return views
}
