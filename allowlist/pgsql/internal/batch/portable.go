package batch

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

var showZone = Statement{SQL: "SHOW TimeZone"}

// runPortably runs the statements one after another, through database/sql alone.
func runPortably(ctx context.Context, conn *sql.Conn, wrapsPgx bool, batch Batch, keep func([]any) bool) ([]string, error) {
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // the driver drops a connection on which it fails

	for _, statement := range slices.Concat([]Statement{setAll(batch.Settings)}, batch.Setup) {
		if _, err := tx.ExecContext(ctx, statement.SQL, driverArgs(statement, wrapsPgx)...); err != nil {
			return nil, setupError{err}
		}
	}
	zone, err := sessionZone(ctx, tx, wrapsPgx)
	if err != nil {
		return nil, err
	}

	queryCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := tx.QueryContext(queryCtx, batch.Query.SQL, driverArgs(batch.Query, wrapsPgx)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return readRows(rows, zone, keep, cancel)
}

// setAll makes the settings in one statement, since here each statement is a round trip.
func setAll(settings []Setting) Statement {
	calls := make([]string, len(settings))
	for i, setting := range settings {
		calls[i] = "pg_catalog.set_config('" + setting.Name + "', '" + setting.Value + "', true)"
	}
	return Statement{SQL: "SELECT " + strings.Join(calls, ", ")}
}

// driverArgs returns the arguments of a statement. For a wrapper around pgx, the first tells pgx
// to prepare nothing under a name.
func driverArgs(statement Statement, wrapsPgx bool) []any {
	var args []any
	if wrapsPgx {
		args = append(args, pgx.QueryExecModeExec)
	}
	for _, arg := range statement.Args {
		args = append(args, arg)
	}
	return args
}

// sessionZone returns the session's time zone, which a driver's values may not be in.
func sessionZone(ctx context.Context, tx *sql.Tx, wrapsPgx bool) (*time.Location, error) {
	var name string
	row := tx.QueryRowContext(ctx, showZone.SQL, driverArgs(showZone, wrapsPgx)...)
	if err := row.Scan(&name); err != nil {
		return nil, err
	}
	return zoneOrUTC(name), nil
}

// zoneOrUTC gives UTC for a POSIX rule, which Go cannot read. The instants are still right.
func zoneOrUTC(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		return time.UTC
	}
	return zone
}

// readRows passes rows to keep, and returns the names of the columns. cancel stops the query.
func readRows(rows *sql.Rows, zone *time.Location, keep func([]any) bool, cancel func()) ([]string, error) {
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	columns := make([]string, len(types))
	for i, column := range types {
		columns[i] = column.Name()
	}
	targets := make([]any, len(types))
	for rows.Next() {
		row := make([]any, len(types))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		for i, value := range row {
			row[i] = convert(types[i].DatabaseTypeName(), value, zone)
		}
		if !keep(row) {
			timer := time.AfterFunc(maxDrainTime, cancel)
			_ = rows.Close() // an error in the rows that it discards does not affect those that were kept
			timer.Stop()
			return columns, nil
		}
	}
	return columns, rows.Err()
}
