package pool

import (
	"bytes"
	"context"
	"database/sql/driver"
	"errors"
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
	rows, err := queryStatement(ctx, c.outer, query, args)
	if errors.Is(err, errNoContext) {
		rows, err = queryConnection(ctx, c.outer, query, args)
	}
	if errors.Is(err, errNoContext) && !c.isDirect {
		rows, err = queryStatement(ctx, c.innermost, query, args)
	}
	return rows, err
}

// errNoContext means that a wrapper would drop the context, so that nothing could stop a query.
var errNoContext = errors.New("the driver's statements take no context, so a query could not be stopped")

func queryStatement(ctx context.Context, conn driver.Conn, query string, args []string) (Rows, error) {
	stmt, err := prepare(ctx, conn, query)
	if err != nil {
		return nil, err
	}
	rows, err := start(ctx, stmt, args)
	if err != nil {
		_ = stmt.Close()
		return nil, err
	}
	return newDriverRows(rows, stmt.Close), nil
}

func queryConnection(ctx context.Context, conn driver.Conn, query string, args []string) (Rows, error) {
	queryer, canQuery := conn.(driver.QueryerContext)
	if !canQuery {
		return nil, errNoContext
	}
	rows, err := queryer.QueryContext(ctx, query, namedValues(args))
	if errors.Is(err, driver.ErrSkip) {
		return nil, errNoContext
	}
	if err != nil {
		return nil, err
	}
	return newDriverRows(rows, func() error { return nil }), nil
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
		return nil, errNoContext
	}
	return cancellable.QueryContext(ctx, namedValues(args))
}

func namedValues(args []string) []driver.NamedValue {
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return values
}

type driverRows struct {
	rows           driver.Rows
	closeStatement func() error
	values         []driver.Value
}

func newDriverRows(rows driver.Rows, closeStatement func() error) *driverRows {
	return &driverRows{rows, closeStatement, make([]driver.Value, len(rows.Columns()))}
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

func (r *driverRows) Close() error { return errors.Join(r.rows.Close(), r.closeStatement()) }
