package pgbatch

import (
	"context"
	"database/sql"
	"slices"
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
	argsOf := func(statement Statement) []any {
		var args []any
		if wrapsPgx {
			args = append(args, pgx.QueryExecModeExec)
		}
		for _, arg := range statement.Args {
			args = append(args, arg)
		}
		return args
	}

	for _, statement := range slices.Concat([]Statement{formats}, batch.Setup) {
		if _, err := tx.ExecContext(ctx, statement.SQL, argsOf(statement)...); err != nil {
			return nil, err
		}
	}
	var zoneName string
	err = tx.QueryRowContext(ctx, showZone.SQL, argsOf(showZone)...).Scan(&zoneName)
	if err != nil {
		return nil, err
	}
	zone, err := time.LoadLocation(zoneName)
	if err != nil { // a POSIX rule, which Go cannot read; the instants are still right
		zone = time.UTC
	}

	queryCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := tx.QueryContext(queryCtx, batch.Query.SQL, argsOf(batch.Query)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return readRows(rows, zone, keep, cancel)
}

// readRows takes the function that cancels the query.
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
			_ = rows.Close() // an error in the rows that it discards concerns nobody
			timer.Stop()
			return columns, nil
		}
	}
	return columns, rows.Err()
}
