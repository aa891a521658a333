// Package batch runs a query on Postgres in a read-only transaction that it rolls back.
//
// It prepares nothing under a name and declares no cursor, so it leaves nothing on the
// connection, and a pooler in transaction mode has nothing to share between clients.
//
// Start at [Run]. pipeline.go serves pgx, portable.go any other driver, and values.go makes
// both give the same values.
package batch

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Statement is SQL with the values of its parameters, as text.
type Statement struct {
	SQL  string
	Args []string
}

// A Batch is one query, with the statements that prepare its transaction.
type Batch struct {
	// Settings are made first, and last for the transaction.
	Settings []Setting
	// Setup runs next, in order. If one of these fails, the query does not run.
	Setup []Statement
	// Retry, unless it is nil, is given the error of a failed Setup. If it returns statements,
	// the batch runs once more, in a new transaction, with those as its Setup.
	Retry func(error) []Statement
	Query Statement
	// MaxRowBytes, unless it is zero, is the size past which pgx fails with an
	// ExceededMaxBodyLenErr instead of reading a message.
	MaxRowBytes int
}

// A Setting is a parameter of the server, with a value that is one word or a number. Both are
// this library's own SQL.
type Setting struct{ Name, Value string }

// formats makes the server read text as UTF-8 with standard strings, and write values as
// this package reads them. The order of day and month in a date's input stays the session's.
var formats = []Setting{
	{"client_encoding", "UTF8"},
	{"standard_conforming_strings", "on"},
	isoDates,
	{"extra_float_digits", "3"},
	{"bytea_output", "hex"},
}

var isoDates = Setting{"DateStyle", "ISO"}

// A setupError is that of a statement ahead of the query, so no row has been read.
type setupError struct{ error }

func (e setupError) Unwrap() error { return e.error }

// attempt runs a batch, and runs it again if its Retry says so.
func attempt(batch Batch, run func(Batch) ([]string, error)) ([]string, error) {
	batch.Settings = slices.Concat(formats, batch.Settings)
	columns, err := run(batch)
	_, inSetup := errors.AsType[setupError](err)
	if !inSetup || batch.Retry == nil {
		return columns, err
	}
	batch.Setup = batch.Retry(err)
	if batch.Setup == nil {
		return nil, err
	}
	return run(batch)
}

// Rows that nobody wants are discarded for this long, and up to this size, to keep the
// connection. After that the query is cancelled, which can cost the connection.
const (
	maxDrainTime  = 250 * time.Millisecond
	maxDrainBytes = 1 << 20
)

// Run passes each row of the query to keep until that returns false, and returns the names
// of the columns. A value is nil, a bool, an int64, a float64, a []byte for a bytea, a
// time.Time for a timestamptz, or a string.
func Run(ctx context.Context, db *sql.DB, batch Batch, keep func(row []any) bool) ([]string, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()

	var columns []string
	var isPgx, wrapsPgx bool
	err = conn.Raw(func(driverConn any) error {
		native, ok := driverConn.(pgxConn)
		if !ok {
			wrapsPgx = takesExecMode(driverConn)
			return nil
		}
		isPgx = true
		var err error
		columns, err = runPipeline(ctx, native.Conn(), batch, keep)
		return err
	})
	if isPgx || err != nil {
		return columns, err
	}
	return attempt(batch, func(batch Batch) ([]string, error) {
		return runPortably(ctx, conn, wrapsPgx, batch, keep)
	})
}

// A pgxConn is a connection of pgx's own driver for database/sql.
type pgxConn interface{ Conn() *pgx.Conn }

// takesExecMode reports whether a driver hands pgx's exec mode on as it is, which a tracing
// wrapper around pgx does. Other drivers would convert it to an integer.
func takesExecMode(driverConn any) bool {
	checker, ok := driverConn.(driver.NamedValueChecker)
	if !ok {
		return false
	}
	mode := driver.NamedValue{Ordinal: 1, Value: pgx.QueryExecModeExec}
	err := checker.CheckNamedValue(&mode)
	return err == nil && mode.Value == pgx.QueryExecModeExec
}

var arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Array returns the text of an array, for an argument of a [Statement].
func Array(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = `"` + arrayEscaper.Replace(item) + `"`
	}
	return "{" + strings.Join(quoted, ",") + "}"
}
