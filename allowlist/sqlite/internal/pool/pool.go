// Package pool runs statements on one connection of the application's *sql.DB, whichever SQLite
// driver opened it. It knows drivers only by the methods that they have, so it links none but the
// part of ncruces that the check runs on.
//
// It decides nothing. Start at [With]. drivers.go finds what a driver can do, rows.go reads
// results, and errors.go puts each driver's errors in the same terms.
package pool

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
)

// A Conn is a connection that nothing else is using. Its statements go through the application's
// wrappers, if there are any.
type Conn struct {
	outer driver.Conn
	abilities
	clock string // the name of the function, if it is defined
}

// With holds one of a pool's connections while it calls use. If the driver panics, package sql
// discards the connection, whose state is then unknown.
func With(ctx context.Context, db *sql.DB, use func(*Conn) error) error {
	held, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer held.Close()
	return held.Raw(func(raw any) (err error) {
		outer, isConn := raw.(driver.Conn)
		if !isConn {
			return errors.New("the pool has no driver.Conn")
		}
		conn := &Conn{outer: outer, abilities: abilitiesOf(outer)}
		defer conn.removeClock()
		defer conn.clearInterrupt(ctx)
		defer catchExhaustion(&err)
		return use(conn)
	})
}

// clearInterrupt runs a statement if ctx has ended. SQLite remembers an interrupt until then, and
// modernc would discard the connection for it, with all that the application had set there.
func (c *Conn) clearInterrupt(ctx context.Context) {
	if ctx.Err() != nil {
		_, _ = c.ReadAll(context.Background(), "SELECT 1")
	}
}

// ForbidWrites sets query_only, unless the driver can say whether a statement writes. It returns how to undo that.
func (c *Conn) ForbidWrites() (undo func() error, err error) {
	nothing := func() error { return nil }
	if c.JudgesStatements() {
		return nothing, nil
	}
	ctx := context.Background() // these take no lock, and must not be cut short
	setting, err := c.ReadAll(ctx, "PRAGMA query_only")
	if err != nil {
		return nil, err
	}
	if len(setting) == 1 && setting[0].Int(0) != 0 {
		return nothing, nil
	}
	if _, err := c.ReadAll(ctx, "PRAGMA query_only = on"); err != nil {
		return nil, err
	}
	return func() error {
		if _, err := c.ReadAll(ctx, "PRAGMA query_only = off"); err != nil {
			return errors.Join(err, driver.ErrBadConn) // so that the application never gets it back like this
		}
		return nil
	}, nil
}
