package sqlite

import (
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
)

// viewsOf returns the text of each view, by its name. Both are folded.
func viewsOf(c *sqlite3.Conn) (map[string]string, error) {
	views := map[string]string{}
	err := eachRow(c, "SELECT name, sql FROM main.sqlite_schema WHERE type = 'view'", func(row *sqlite3.Stmt) {
		views[fold(row.ColumnText(0))] = fold(row.ColumnText(1))
	})
	return views, err
}

// connectVirtualTables has each module read its own settings, which it does on a connection's
// first use of a table. Under the authorizer, that would look like the work of a query.
func connectVirtualTables(c *sqlite3.Conn) error {
	return eachRow(c, "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND rootpage = 0", func(row *sqlite3.Stmt) {
		stmt, _, err := c.Prepare(selectAll(row.ColumnText(0)))
		if err == nil { // otherwise only a query of that table fails
			_ = stmt.Close()
		}
	})
}

func eachRow(c *sqlite3.Conn, query string, visit func(row *sqlite3.Stmt)) error {
	stmt, _, err := c.Prepare(query)
	if err != nil {
		return err
	}
	defer stmt.Close()
	for stmt.Step() {
		visit(stmt)
	}
	return stmt.Err()
}

func selectAll(table string) string { return "SELECT * FROM main." + dialect.Quote(table) }

// A usage is all that reading a table or a view involves, through any views beneath it.
type usage struct {
	tables    []string // folded, with the views and CTEs
	columns   []allowlist.Column
	functions []string
}

func usageOf(c *sqlite3.Conn, table string) (usage, error) {
	var used usage
	err := c.SetAuthorizer(func(action sqlite3.AuthorizerActionCode, table, name, _, within string) sqlite3.AuthorizerReturnCode {
		used.tables = append(used.tables, fold(within))
		switch action {
		case sqlite3.AUTH_FUNCTION:
			used.functions = append(used.functions, name)
		case sqlite3.AUTH_READ:
			used.tables = append(used.tables, fold(table))
			column := allowlist.Column{Schema: mainSchema, Table: table, Name: name}
			if name != "" && !slices.Contains(used.columns, column) {
				used.columns = append(used.columns, column)
			}
		}
		return sqlite3.AUTH_OK
	})
	if err != nil {
		return usage{}, err
	}
	defer c.SetAuthorizer(nil) //nolint:errcheck // fails only on a closed connection
	stmt, _, err := c.Prepare(selectAll(table))
	if err != nil {
		return usage{}, err
	}
	slices.Sort(used.tables)
	used.tables = slices.Compact(used.tables)
	return used, stmt.Close()
}

// programWithout returns what reading one column of a view compiles to, if another column is
// taken to be null. The program differs from the true one only if it depends on that column.
func programWithout(c *sqlite3.Conn, column, ignored allowlist.Column) (string, error) {
	err := c.SetAuthorizer(func(action sqlite3.AuthorizerActionCode, table, name, _, _ string) sqlite3.AuthorizerReturnCode {
		if action == sqlite3.AUTH_READ && table == ignored.Table && name == ignored.Name {
			return sqlite3.AUTH_IGNORE
		}
		return sqlite3.AUTH_OK
	})
	if err != nil {
		return "", err
	}
	defer c.SetAuthorizer(nil) //nolint:errcheck // fails only on a closed connection
	var program strings.Builder
	err = eachRow(c, "EXPLAIN SELECT "+dialect.Quote(column.Name)+" FROM main."+dialect.Quote(column.Table), func(row *sqlite3.Stmt) {
		op := instructionAt(row)
		if op.name == "OpenRead" { // P4 is the number of columns that the text names, used or not
			op.p4 = ""
		}
		program.WriteString(op.String())
	})
	return program.String(), err
}
