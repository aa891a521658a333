package pgsql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
)

// settings make the server read the query as the check did, and plan it as if there
// were no cursor. They last for the transaction.
const settings = `SELECT
	pg_catalog.set_config('search_path', $1, true),
	pg_catalog.set_config('statement_timeout', $2, true),
	pg_catalog.set_config('standard_conforming_strings', 'on', true),
	pg_catalog.set_config('client_encoding', 'UTF8', true),
	pg_catalog.set_config('cursor_tuple_fraction', '1', true)`

// Run opens a cursor in a read-only transaction. The server lets a cursor hold
// nothing but a query, and computes no more rows than are fetched.
func (e *engine) Run(ctx context.Context, db *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	limitMessages(conn, r.MaxRowBytes())
	defer limitMessages(conn, 0)
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // the driver drops a connection on which it fails

	// Extensions keep their operators in public. Temporary tables would come first
	// if they were not named last.
	path := builtIn + ", " + dialect.Quote(e.home) + ", public, pg_temp"
	setUp, args := settings, []any{path, strconv.FormatInt(min(r.Timeout.Milliseconds()+1, math.MaxInt32), 10)}
	if e.Tenant != "" {
		setUp, args = setUp+", pg_catalog.set_config($3, $4, true)", append(args, e.Tenant, r.Tenant)
	}
	if err := once(ctx, tx, nil, setUp, args...); err != nil {
		return nil, err
	}
	if err := once(ctx, tx, nil, "DECLARE sinksafe NO SCROLL CURSOR FOR "+r.Query); err != nil {
		return nil, explain(err)
	}
	columns, err := fetch(ctx, tx, r.MaxRows+1, keep)
	return columns, explain(err)
}

// fetch takes growing batches, since the server computes and sends the whole of each, even
// if its first rows are all that fit in the result.
func fetch(ctx context.Context, tx *sql.Tx, most int, keep func([]any) bool) (columns []string, err error) {
	for kept, asked := 0, 0; err == nil && kept == asked && asked < most; {
		batch := min(max(64, 3*asked), most-asked)
		asked += batch
		err = once(ctx, tx, func(rows *sql.Rows) (err error) {
			columns, err = read(rows, func(row []any) bool {
				if !keep(row) {
					return false
				}
				kept++
				return true
			})
			return err
		}, fmt.Sprintf("FETCH %d FROM sinksafe", batch))
	}
	return columns, err
}

// once prepares a statement, so that the server refuses a second one whatever the
// driver's mode, and so that the driver's cache keeps nothing. Without a reader
// it discards any rows.
func once(ctx context.Context, tx *sql.Tx, reader func(*sql.Rows) error, statement string, args ...any) error {
	stmt, err := tx.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	defer stmt.Close()
	if reader == nil {
		_, err := stmt.ExecContext(ctx, args...)
		return err
	}
	rows, err := stmt.QueryContext(ctx, args...) //nolint:rowserrcheck // the reader checks it
	if err != nil {
		return err
	}
	defer rows.Close()
	return reader(rows)
}

func read(rows *sql.Rows, keep func([]any) bool) (names []string, err error) {
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	names, targets := make([]string, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		names[i] = column.Name()
	}
	for rows.Next() {
		row := make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		for i, value := range row {
			if raw, ok := value.([]byte); ok && columns[i].DatabaseTypeName() != "BYTEA" {
				row[i] = string(raw)
			}
		}
		if !keep(row) {
			return names, nil
		}
	}
	return names, rows.Err()
}

// limitMessages keeps pgx from reading one row of up to a gigabyte into memory.
// Zero restores its own setting.
func limitMessages(conn *sql.Conn, limit int) {
	_ = conn.Raw(func(driverConn any) error { // it fails only if the connection is gone
		if c, ok := driverConn.(interface{ Conn() *pgx.Conn }); ok {
			if limit == 0 {
				limit = c.Conn().Config().MaxProtocolMessageBodyLen
			}
			c.Conn().PgConn().Frontend().SetMaxBodyLen(limit)
		}
		return nil
	})
}

// mistakes are the classes of SQLSTATE that a better query avoids: unsupported
// features, cardinality, bad data, syntax or names, and the server's limits.
var mistakes = []string{"0A", "21", "22", "42", "54"}

// explain passes on only an error's message. Its hint can name a hidden column.
func explain(err error) error {
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return dialect.HugeValue()
	}
	server, ok := errors.AsType[interface {
		error
		SQLState() string
	}](err)
	if !ok {
		return err
	}
	switch state := server.SQLState(); {
	case state == "57014": // query_canceled
		return fmt.Errorf("%w: %w", context.DeadlineExceeded, err)
	case state == "42501": // insufficient_privilege is the operator's to fix
		return err
	case slices.ContainsFunc(mistakes, func(class string) bool { return strings.HasPrefix(state, class) }):
		return dialect.Failed(strings.TrimPrefix(server.Error(), "ERROR: "))
	}
	return err
}
