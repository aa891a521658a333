// Package rawconn reaches the SQLite connection beneath a *sql.DB, and has small helpers for
// working on one: running a query, defining a function, and reading errors and programs.
//
// It decides nothing. Start at [With].
package rawconn

import (
	"context"
	"database/sql"
	"errors"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// With holds one of a pool's connections while it calls use.
func With(ctx context.Context, db *sql.DB, use func(*sqlite3.Conn) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(driverConn any) (err error) {
		native, ok := driverConn.(interface{ Raw() *sqlite3.Conn })
		if !ok {
			return errors.New("the database must be opened with github.com/ncruces/go-sqlite3/driver")
		}
		defer CatchExhaustion(&err)
		return use(native.Raw())
	})
}

// EachRow runs one of this library's own queries, and calls visit at each row.
func EachRow(conn *sqlite3.Conn, query string, visit func(row *sqlite3.Stmt)) error {
	stmt, _, err := conn.Prepare(query)
	if err != nil {
		return err
	}
	defer stmt.Close()
	for stmt.Step() {
		visit(stmt)
	}
	return stmt.Err()
}

// Compile compiles a query without running it.
func Compile(conn *sqlite3.Conn, query string) error {
	stmt, _, err := conn.Prepare(query)
	if err != nil {
		return err
	}
	return stmt.Close()
}

// SelectAll returns a query of all of a table or a view in the main schema.
func SelectAll(table string) string { return "SELECT * FROM main." + dialect.Quote(table) }

// ColumnNames returns the names of a statement's columns.
func ColumnNames(stmt *sqlite3.Stmt) []string {
	names := make([]string, stmt.ColumnCount())
	for i := range names {
		names[i] = stmt.ColumnName(i)
	}
	return names
}

// AllowQuotedStrings sets whether text in double quotes is a string where it names no column.
// It returns the old setting.
func AllowQuotedStrings(conn *sqlite3.Conn, allow bool) bool {
	old, _ := conn.Config(sqlite3.DBCONFIG_DQS_DML) // only an unknown setting fails
	_, _ = conn.Config(sqlite3.DBCONFIG_DQS_DML, allow)
	return old
}

// DefineFunction adds a function that views may call too, and returns how to remove it.
func DefineFunction(conn *sqlite3.Conn, name string, args int, function sqlite3.ScalarFunction) (remove func(), err error) {
	if err := conn.CreateFunction(name, args, sqlite3.DETERMINISTIC|sqlite3.INNOCUOUS, function); err != nil {
		return nil, err
	}
	return func() { _ = conn.CreateFunction(name, args, 0, nil) }, nil
}

// DefineConstant is [DefineFunction] for a function that takes nothing and returns some text.
func DefineConstant(conn *sqlite3.Conn, name, text string) (remove func(), err error) {
	return DefineFunction(conn, name, 0, func(call sqlite3.Context, _ ...sqlite3.Value) {
		call.ResultText(text)
	})
}

// An Instruction is one row of EXPLAIN: an opcode of SQLite's virtual machine, with its operands.
type Instruction struct {
	Opcode     string
	P1, P2, P3 int
	P4         string
}

// InstructionAt reads the current row of an EXPLAIN, whose first column is the address.
func InstructionAt(row *sqlite3.Stmt) Instruction {
	return Instruction{
		Opcode: row.ColumnText(1),
		P1:     row.ColumnInt(2),
		P2:     row.ColumnInt(3),
		P3:     row.ColumnInt(4),
		P4:     row.ColumnText(5),
	}
}
