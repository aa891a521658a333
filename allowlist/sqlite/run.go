package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/sqlitetext"
)

const maxPatternBytes = 1000 // of LIKE, GLOB and REGEXP

// Run returns at the deadline, though SQLite may need a moment more to stop.
func (e *engine) Run(ctx context.Context, db *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	columns, err := contain.Until(ctx, func() (columns []string, err error) {
		err = withConn(ctx, db, func(c *sqlite3.Conn) (err error) {
			columns, err = e.run(ctx, c, r, keep)
			return err
		})
		return columns, err
	})

	switch {
	case errors.Is(err, sqlite3.TOOBIG), errors.Is(err, errExhausted):
		return nil, dialect.HugeValue()
	case errors.Is(err, sqlite3.ERROR), errors.Is(err, sqlite3.MISMATCH):
		return nil, dialect.Failed(message(err))
	case sinksafe.Code(err) == sinksafe.CodeNotListed: // of a name that the query did not have
		r := refuse.New(sinksafe.CodeNotListed, "the query would read something that is not listed; name the columns that you need")
		r.Detail = "the database may have drifted from the policy: " + err.Error()
		return nil, r
	}
	return columns, err
}

func withConn(ctx context.Context, db *sql.DB, use func(*sqlite3.Conn) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(driverConn any) (err error) {
		c, ok := driverConn.(interface{ Raw() *sqlite3.Conn })
		if !ok {
			return errors.New("the database must be opened with github.com/ncruces/go-sqlite3/driver")
		}
		defer catchExhaustion(&err)
		return use(c.Raw())
	})
}

func (e *engine) run(ctx context.Context, c *sqlite3.Conn, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()

	// Each of these returns the old value, which the deferred call puts back.
	defer c.SetInterrupt(c.SetInterrupt(ctx))
	defer c.Limit(sqlite3.LIMIT_LENGTH, c.Limit(sqlite3.LIMIT_LENGTH, max(r.MaxBytes, 1<<20)))
	defer c.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, c.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, maxPatternBytes))
	defer allowQuotedStrings(c, allowQuotedStrings(c, true))

	columns, err := e.runAsTenant(ctx, c, r, keep)
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("%w: %s", ctx.Err(), err.Error())
	}
	return columns, err
}

// runAsTenant runs a query for its tenant, if the policy has tenants.
func (e *engine) runAsTenant(ctx context.Context, c *sqlite3.Conn, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	if err := connectVirtualTables(c); err != nil {
		return nil, err
	}
	views, err := viewsOf(c)
	if err != nil {
		return nil, err
	}
	if e.Tenant != "" {
		remove, err := defineTenant(c, e.Tenant, r.Tenant)
		if err != nil {
			return nil, err
		}
		defer remove()
		if err := e.requireIsolation(c, views); err != nil {
			return nil, err
		}
	}
	return e.runMetered(ctx, c, views, r, keep)
}

// runMetered runs a query with its names in strict quotes and its searches metered. The query
// as it was written is compiled too, since SQLite names columns after the text.
func (e *engine) runMetered(ctx context.Context, c *sqlite3.Conn, views map[string]string, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	text := sqlitetext.Read(r.Query)
	meters, ok := text.Meter(meterFunction)
	if !ok {
		return nil, unclearOperand()
	}
	var m meter
	if len(meters) > 0 {
		remove, err := m.define(ctx, c)
		if err != nil {
			return nil, err
		}
		defer remove()
	}

	stmt, err := (&authorizer{engine: e, views: views}).prepare(c, r.Query)
	if err != nil {
		return nil, err
	}
	defer stmt.Close()
	columns := columnNames(stmt)
	edits := slices.Concat(meters, text.StrictNames(e.isColumn))
	if len(edits) > 0 {
		stmt, err = (&authorizer{engine: e, views: views, metered: true}).prepare(c, text.Apply(edits))
		if err != nil {
			return nil, err
		}
		defer stmt.Close()
	}

	err = read(stmt, r.MaxRowBytes(), keep)
	return columns, cmp.Or(m.refusal, err)
}

func allowQuotedStrings(c *sqlite3.Conn, on bool) (old bool) {
	old, _ = c.Config(sqlite3.DBCONFIG_DQS_DML) // only an unknown setting fails
	_, _ = c.Config(sqlite3.DBCONFIG_DQS_DML, on)
	return old
}

func defineFunction(c *sqlite3.Conn, name string, args int, function sqlite3.ScalarFunction) (remove func(), err error) {
	err = c.CreateFunction(name, args, sqlite3.DETERMINISTIC|sqlite3.INNOCUOUS, function)
	return func() { _ = c.CreateFunction(name, args, 0, nil) }, err
}

func columnNames(stmt *sqlite3.Stmt) []string {
	names := make([]string, stmt.ColumnCount())
	for i := range names {
		names[i] = stmt.ColumnName(i)
	}
	return names
}

// sizeOfRow copies nothing. SQLite can hold one long value for any number of columns.
func sizeOfRow(stmt *sqlite3.Stmt) (size int) {
	for i := range stmt.ColumnCount() {
		if kind := stmt.ColumnType(i); kind == sqlite3.TEXT || kind == sqlite3.BLOB {
			size += len(stmt.ColumnRawBlob(i))
		}
	}
	return size
}

func read(stmt *sqlite3.Stmt, maxRowBytes int, keep func([]any) bool) error {
	for stmt.Step() {
		if sizeOfRow(stmt) > maxRowBytes {
			return dialect.HugeValue()
		}
		row := make([]any, stmt.ColumnCount())
		if err := stmt.Columns(row...); err != nil {
			return err
		}
		if !keep(row) {
			break
		}
	}
	return stmt.Err()
}
