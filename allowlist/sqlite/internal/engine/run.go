package engine

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/check"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/pool"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
	"github.com/sinksafe/sinksafe/internal/contain"
)

// Run runs a query for a sink, which has checked its grant. It returns when ctx ends, though
// SQLite may need a moment more to stop.
func (e *Engine) Run(ctx context.Context, db *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	if !r.Granted() {
		return nil, dialect.NotGranted()
	}
	columns, err := contain.Until(ctx, func() ([]string, error) {
		growStack()
		return e.runOnPool(ctx, db, r, keep)
	})
	if err != nil {
		return nil, dialect.SQLite.Advise(r.Query, explain(err, r.Query))
	}
	return columns, nil
}

// growStack gives a new goroutine at once the stack that an SQLite written in Go needs. Left to grow
// by itself, it would be copied several times, with SQLite's frames on it.
//
//go:noinline
func growStack() {
	var room [24 << 10]byte
	runtime.KeepAlive(&room)
}

func (e *Engine) runOnPool(ctx context.Context, db *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()

	var columns []string
	err := pool.With(ctx, db, func(conn *pool.Conn) error {
		var err error
		columns, err = e.runOn(ctx, db, conn, r, keep)
		return err
	})
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("%w: %s", ctx.Err(), err.Error())
	}
	return columns, err
}

// runOn judges a query against the schema, and runs it while that cannot change.
func (e *Engine) runOn(ctx context.Context, db *sql.DB, conn *pool.Conn, r allowlist.Run, keep func([]any) bool) (_ []string, err error) {
	allowWrites, err := conn.ForbidWrites()
	if err != nil {
		return nil, unavailable(err)
	}
	defer func() { err = cmp.Or(allowWrites(), err) }()

	version, release, err := catalog.Pin(ctx, conn)
	if err != nil {
		return nil, unavailable(err)
	}
	defer release()
	live, temporary, err := e.snapshotOf(ctx, db, conn, version)
	if err != nil {
		return nil, unavailable(err)
	}

	query, err := e.admit(ctx, live, r)
	if err != nil {
		return nil, err
	}
	s, err := e.statementFor(query, conn, live, r)
	if err != nil {
		return nil, err
	}
	if err := live.refuseShadows(s.sql, temporary); err != nil {
		return nil, err
	}
	return slices.Clone(query.Columns), s.run(ctx, conn, keep)
}

// admit returns the query to run. What the check has learnt holds where the schema is just what the
// policy lists. Otherwise, and for a query that has not come from the check, the replica decides.
func (e *Engine) admit(ctx context.Context, live *snapshot, r allowlist.Run) (*check.Query, error) {
	if len(live.sharedTables) > 0 {
		return nil, dialect.NoIsolation(errors.Join(live.sharedTables...).Error())
	}
	query, isPrepared := r.Prepared.(*check.Query)
	fits := isPrepared && query.By == e.policy && query.String() == r.Query
	if !fits || !live.isExact || query.NeedsSchema {
		var err error
		query, err = live.confirm(ctx, e.policy, r.Query)
		if err != nil {
			return nil, err
		}
	}
	for _, name := range live.Replaced {
		isTrusted := operatorFunctions[name] || e.policy.AddsFunction(name)
		if !isTrusted && slices.Contains(query.Functions, name) {
			return nil, refuseReplaced(name)
		}
	}
	return query, nil
}

// operatorFunctions are trusted as collations are, since SQLite's own settings replace them too.
var operatorFunctions = dialect.Words("like glob")

// run changes a connection's settings for one statement, and then puts them back.
func (s statement) run(ctx context.Context, conn *pool.Conn, keep func([]any) bool) error {
	defer conn.Limit(sqlite3.LIMIT_LENGTH, s.maxValueBytes)()
	defer conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, sqltext.MaxPatternBytes)()
	if s.needsClock {
		if err := conn.DefineClock(ctx, sqltext.ClockFunction); err != nil {
			return err
		}
	}

	rows, err := conn.Query(ctx, s.sql, s.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return s.read(rows, keep)
}

// read passes each row to keep until that returns false.
func (s statement) read(rows pool.Rows, keep func([]any) bool) error {
	for {
		row := make([]any, rows.Width())
		err := rows.Next(row, s.maxRowBytes)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if s.marksText {
			removeMarks(row)
		}
		wantsMore, err := contain.Call(func() (bool, error) { return keep(row), nil }) // a panic would cost the connection
		if !wantsMore {
			return err
		}
	}
}
