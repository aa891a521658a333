package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Run returns at the deadline even if SQLite does not. SQLite stops only between
// steps, and one call of a text function on long values can take minutes.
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
	defer c.SetInterrupt(c.SetInterrupt(ctx))
	views, err := viewsOf(c)
	if err != nil {
		return nil, err
	}

	// Each of these returns the old value, which the deferred call puts back.
	defer c.Limit(sqlite3.LIMIT_LENGTH, c.Limit(sqlite3.LIMIT_LENGTH, max(r.MaxBytes, 1<<20)))
	defer c.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, c.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, 1000))
	defer allowQuotedStrings(c, allowQuotedStrings(c, true))
	if e.Tenant != "" {
		remove, err := defineTenant(c, e.Tenant, r.Tenant)
		if err != nil {
			return nil, err
		}
		defer remove()
	}

	stmt, err := (&authorizer{engine: e, views: views}).prepare(c, r.Query)
	if err == nil {
		defer stmt.Close()
		var columns []string
		if columns, err = read(stmt, r.MaxRowBytes(), keep); err == nil {
			return columns, nil
		}
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("%w: %s", ctx.Err(), err.Error())
	}
	return nil, err
}

func allowQuotedStrings(c *sqlite3.Conn, on bool) (old bool) {
	old, _ = c.Config(sqlite3.DBCONFIG_DQS_DML) // only an unknown setting fails
	_, _ = c.Config(sqlite3.DBCONFIG_DQS_DML, on)
	return old
}

func defineTenant(c *sqlite3.Conn, function, tenant string) (remove func(), err error) {
	err = c.CreateFunction(function, 0, sqlite3.DETERMINISTIC|sqlite3.INNOCUOUS, func(ctx sqlite3.Context, _ ...sqlite3.Value) {
		ctx.ResultText(tenant)
	})
	return func() { _ = c.CreateFunction(function, 0, 0, nil) }, err
}

func viewsOf(c *sqlite3.Conn) (map[string]string, error) {
	stmt, _, err := c.Prepare("SELECT name, sql FROM main.sqlite_schema WHERE type = 'view'")
	if err != nil {
		return nil, err
	}
	defer stmt.Close()
	views := map[string]string{}
	for stmt.Step() {
		views[fold(stmt.ColumnText(0))] = fold(stmt.ColumnText(1))
	}
	return views, stmt.Err()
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

func read(stmt *sqlite3.Stmt, maxRowBytes int, keep func([]any) bool) ([]string, error) {
	columns := columnNames(stmt)
	for stmt.Step() {
		if sizeOfRow(stmt) > maxRowBytes {
			return nil, dialect.HugeValue()
		}
		row := make([]any, len(columns))
		if err := stmt.Columns(row...); err != nil {
			return nil, err
		}
		if !keep(row) {
			break
		}
	}
	return columns, stmt.Err()
}
