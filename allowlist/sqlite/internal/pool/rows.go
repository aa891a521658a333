package pool

import (
	"bytes"
	"context"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/ncruces/go-sqlite3"
)

var (
	// ErrWrites means that the driver says of a query that it writes.
	ErrWrites = errors.New("the statement is not read-only")

	// ErrRowTooLarge means that a row is past the size that it may have.
	ErrRowTooLarge = errors.New("a row is too large")
)

// Rows is the result of a statement that is running.
type Rows interface {
	Width() int

	// Next fills in a row of at most so many bytes, or returns [io.EOF].
	Next(row []any, maxBytes int) error

	Close() error
}

// Query starts one statement, which must not write if the driver can tell. The caller closes the rows.
func (c *Conn) Query(ctx context.Context, query string, args ...string) (Rows, error) {
	if c.GivesStoredValues() {
		return queryNcruces(ctx, c.ncruces, query, args)
	}
	stmt, err := prepare(ctx, c.outer, query)
	if err != nil {
		return nil, err
	}
	rows, err := start(ctx, stmt, args)
	if err != nil {
		_ = stmt.Close()
		return nil, err
	}
	return &driverRows{stmt: stmt, rows: rows, values: make([]driver.Value, len(rows.Columns()))}, nil
}

func prepare(ctx context.Context, conn driver.Conn, query string) (driver.Stmt, error) {
	if cancellable, takesContext := conn.(driver.ConnPrepareContext); takesContext {
		return cancellable.PrepareContext(ctx, query)
	}
	return conn.Prepare(query)
}

func start(ctx context.Context, stmt driver.Stmt, args []string) (driver.Rows, error) {
	if mattn, canTell := stmt.(interface{ Readonly() bool }); canTell && !mattn.Readonly() {
		return nil, ErrWrites
	}
	cancellable, takesContext := stmt.(driver.StmtQueryContext)
	if !takesContext {
		return nil, errors.New("the driver's statements take no context, so a query could not be stopped")
	}
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return cancellable.QueryContext(ctx, values)
}

type driverRows struct {
	stmt   driver.Stmt
	rows   driver.Rows
	values []driver.Value
}

func (r *driverRows) Width() int { return len(r.values) }

func (r *driverRows) Next(row []any, maxBytes int) error {
	if err := r.rows.Next(r.values); err != nil {
		return err
	}
	size := 0
	for i, value := range r.values {
		row[i] = value
		switch value := value.(type) {
		case string:
			size += len(value)
		case []byte:
			size += len(value)
			row[i] = bytes.Clone(value) // it is the driver's
		}
	}
	if size > maxBytes {
		return ErrRowTooLarge
	}
	return nil
}

func (r *driverRows) Close() error { return errors.Join(r.rows.Close(), r.stmt.Close()) }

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
