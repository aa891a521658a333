// Package private opens the SQLite databases that are this library's own. Each is in memory and has
// no rows. Queries are compiled there under an authorizer, which the application's connection is
// thus spared, whatever its driver.
//
// It decides nothing. Start at [Open].
package private

import (
	"context"
	"errors"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// Open returns a database that may take so much memory, which is not Go's. The caller closes it.
func Open(maxBytes int64) (_ *sqlite3.Conn, err error) {
	defer CatchExhaustion(&err)
	bounded := sqlite3.WithMaxMemory(context.Background(), maxBytes)
	conn, err := sqlite3.OpenContext(bounded, ":memory:")
	if err != nil {
		return nil, err
	}
	if err := setUp(conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// percentiles are the aggregates that some builds of SQLite have, and this one lacks.
var percentiles = []string{"median", "percentile", "percentile_cont", "percentile_disc"}

// setUp lets a query compile that would on any driver's SQLite.
func setUp(conn *sqlite3.Conn) error {
	if _, err := conn.Config(sqlite3.DBCONFIG_DQS_DML, true); err != nil { // strings in double quotes
		return err
	}
	for _, name := range percentiles {
		if err := AddAggregateStub(conn, name); err != nil {
			return err
		}
	}
	for _, name := range sqltext.FullTextFunctions {
		if err := AddStub(conn, name); err != nil {
			return err
		}
	}
	return conn.Exec("PRAGMA page_size = 512; PRAGMA trusted_schema = on") // the least size, since each table takes a page
}

// Close closes a database, even one that has run out of memory.
func Close(conn *sqlite3.Conn) {
	var ignored error
	defer CatchExhaustion(&ignored)
	_ = conn.Close()
}

// EachRow runs the first statement of a text, and calls visit at each row.
func EachRow(conn *sqlite3.Conn, query string, visit func(row *sqlite3.Stmt)) error {
	stmt, _, err := conn.Prepare(query)
	if err != nil || stmt == nil {
		return err
	}
	defer stmt.Close()
	for stmt.Step() {
		visit(stmt)
	}
	return stmt.Err()
}

// Run runs the first statement of a text.
func Run(conn *sqlite3.Conn, statement string) error {
	return EachRow(conn, statement, func(*sqlite3.Stmt) {})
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

const anyArguments = -1

// AddStub lets a call of a function compile. The stub is never called.
func AddStub(conn *sqlite3.Conn, name string) error {
	return conn.CreateFunction(name, anyArguments, sqlite3.DETERMINISTIC, func(sqlite3.Context, ...sqlite3.Value) {})
}

// AddAggregateStub is [AddStub] for an aggregate, which may take OVER and FILTER.
func AddAggregateStub(conn *sqlite3.Conn, name string) error {
	return conn.CreateWindowFunction(name, anyArguments, 0, func() sqlite3.AggregateFunction { return nil })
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
