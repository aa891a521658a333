package sqlitetest

import (
	"context"
	"database/sql/driver"
)

// embedded puts a wrapper around a driver that embeds its connection, as most tracing libraries do.
func (d Driver) embedded() Driver {
	return d.wrapped(" embedded", func(conn driver.Conn) driver.Conn { return &embedding{conn, opaque{conn}} })
}

// opaque puts a wrapper around a driver that keeps its connection to itself.
func (d Driver) opaque() Driver {
	return d.wrapped(" opaque", func(conn driver.Conn) driver.Conn { return opaque{conn} })
}

// contextless puts a wrapper around a driver that embeds its connection, and whose statements take no context.
func (d Driver) contextless() Driver {
	return d.wrapped(" contextless", func(conn driver.Conn) driver.Conn { return contextless{&embedding{conn, opaque{conn}}, conn} })
}

type contextless struct {
	*embedding
	Inner driver.Conn
}

func (c contextless) Prepare(query string) (driver.Stmt, error) {
	stmt, err := c.Inner.Prepare(query)
	return struct{ driver.Stmt }{stmt}, err
}

func (d Driver) wrapped(suffix string, wrap func(driver.Conn) driver.Conn) Driver {
	return Driver{d.Name + suffix, func(ctx context.Context, file string) (driver.Conn, error) {
		conn, err := d.connect(ctx, file)
		if err != nil {
			return nil, err
		}
		return wrap(conn), nil
	}}
}

type embedding struct {
	driver.Conn
	forward opaque
}

func (e *embedding) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return e.forward.ExecContext(ctx, query, args)
}

type opaque struct{ conn driver.Conn }

func (o opaque) Prepare(query string) (driver.Stmt, error) { return o.conn.Prepare(query) }
func (o opaque) Begin() (driver.Tx, error)                 { return o.conn.Begin() } //nolint:staticcheck // driver.Conn requires it
func (o opaque) Close() error                              { return o.conn.Close() }

func (o opaque) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return o.conn.(driver.ExecerContext).ExecContext(ctx, query, args)
}
