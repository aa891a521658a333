package pool

import (
	"context"
	"errors"
	"io"

	"github.com/ncruces/go-sqlite3"
)

// ncrucesRows reads from SQLite itself, beneath the driver, which would convert values.
type ncrucesRows struct {
	stmt         *sqlite3.Stmt
	oldInterrupt context.Context
	values       []any
}

func queryNcruces(ctx context.Context, conn *sqlite3.Conn, query string, args []string) (Rows, error) {
	stmt, _, err := conn.Prepare(query)
	if err != nil {
		return nil, err
	}
	if !stmt.ReadOnly() {
		err = ErrWrites
	}
	for i, arg := range args {
		err = errors.Join(err, stmt.BindText(i+1, arg))
	}
	if err != nil {
		_ = stmt.Close()
		return nil, err
	}
	return &ncrucesRows{stmt: stmt, oldInterrupt: conn.SetInterrupt(ctx), values: make([]any, stmt.ColumnCount())}, nil
}

func (r *ncrucesRows) Width() int { return len(r.values) }

// Next measures a row before it copies it, since SQLite can hold one long value for any number of columns.
func (r *ncrucesRows) Next(row []any, maxBytes int) error {
	if !r.stmt.Step() {
		if err := r.stmt.Err(); err != nil {
			return err
		}
		return io.EOF
	}
	size := 0
	for i := range row {
		kind := r.stmt.ColumnType(i)
		if kind == sqlite3.TEXT || kind == sqlite3.BLOB {
			size += len(r.stmt.ColumnRawBlob(i))
		}
	}
	if size > maxBytes {
		return ErrRowTooLarge
	}
	return r.stmt.Columns(row...)
}

func (r *ncrucesRows) Close() error {
	r.stmt.Conn().SetInterrupt(r.oldInterrupt)
	return r.stmt.Close()
}
