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
	// Setup runs first, in order. If one of these fails, the query does not run.
	Setup []Statement
	Query Statement
	// MaxRowBytes, unless it is zero, is the size past which pgx fails with an
	// ExceededMaxBodyLenErr instead of reading a message.
	MaxRowBytes int
}

// formats makes the server read text as UTF-8 with standard strings, and write values as
// this package reads them. The order of day and month in a date's input stays the session's.
var formats = Statement{SQL: `SELECT
	pg_catalog.set_config('client_encoding', 'UTF8', true),
	pg_catalog.set_config('standard_conforming_strings', 'on', true),
	pg_catalog.set_config('DateStyle', 'ISO', true),
	pg_catalog.set_config('extra_float_digits', '3', true),
	pg_catalog.set_config('bytea_output', 'hex', true)`}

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
	return runPortably(ctx, conn, wrapsPgx, batch, keep)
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
