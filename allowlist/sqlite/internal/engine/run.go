package engine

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
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/check"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/rawconn"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxPatternBytes = 1000 // of LIKE, GLOB and REGEXP

	// minValueLimit keeps a small limit on results from refusing values that are only read in passing.
	minValueLimit = 1 << 20
)

// Run runs a query for a sink, which has checked its grant. It returns when ctx ends, though
// SQLite may need a moment more to stop.
func (e *Engine) Run(ctx context.Context, db *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	if !r.Granted() {
		return nil, dialect.NotGranted()
	}
	columns, err := contain.Until(ctx, func() ([]string, error) {
		return e.runOnPool(ctx, db, r, keep)
	})
	if err != nil {
		return nil, explain(err)
	}
	return columns, nil
}

func (e *Engine) runOnPool(ctx context.Context, db *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	var columns []string
	err := rawconn.With(ctx, db, func(conn *sqlite3.Conn) error {
		var err error
		columns, err = e.runWithinLimits(ctx, conn, r, keep)
		return err
	})
	return columns, err
}

// runWithinLimits changes a connection's settings for one query, and then puts them back.
func (e *Engine) runWithinLimits(ctx context.Context, conn *sqlite3.Conn, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()

	oldInterrupt := conn.SetInterrupt(ctx)
	defer conn.SetInterrupt(oldInterrupt)
	oldValueLimit := conn.Limit(sqlite3.LIMIT_LENGTH, max(r.MaxBytes, minValueLimit))
	defer conn.Limit(sqlite3.LIMIT_LENGTH, oldValueLimit)
	oldPatternLimit := conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, maxPatternBytes)
	defer conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, oldPatternLimit)
	oldQuoting := rawconn.AllowQuotedStrings(conn, true)
	defer rawconn.AllowQuotedStrings(conn, oldQuoting)

	columns, err := e.runAsTenant(ctx, conn, r, keep)
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("%w: %s", ctx.Err(), err.Error())
	}
	return columns, err
}

// runAsTenant runs a query for its tenant, if the policy has tenants.
func (e *Engine) runAsTenant(ctx context.Context, conn *sqlite3.Conn, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	if err := connectVirtualTables(conn); err != nil {
		return nil, err
	}
	views, err := catalog.Views(conn)
	if err != nil {
		return nil, err
	}
	if e.listed.Tenant != "" {
		remove, err := rawconn.DefineConstant(conn, e.listed.Tenant, r.Tenant)
		if err != nil {
			return nil, err
		}
		defer remove()
		if err := e.requireIsolation(conn, views); err != nil {
			return nil, err
		}
	}
	return e.runMetered(ctx, conn, views, r, keep)
}

// connectVirtualTables has each module read its own settings, which it does on a connection's
// first use of a table. Under the authorizer, that would look like the work of a query.
func connectVirtualTables(conn *sqlite3.Conn) error {
	const virtualTables = "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND rootpage = 0"
	return rawconn.EachRow(conn, virtualTables, func(row *sqlite3.Stmt) {
		query := rawconn.SelectAll(row.ColumnText(0))
		_ = rawconn.Compile(conn, query) // if it fails, only a query of that table will
	})
}

// runMetered runs a query with its names in strict quotes and its searches metered. The query
// as it was written is compiled too, since SQLite names columns after the text.
func (e *Engine) runMetered(ctx context.Context, conn *sqlite3.Conn, views map[string]string, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	text := sqltext.Read(r.Query)
	meterEdits, err := check.MeterEdits(text)
	if err != nil {
		return nil, err
	}
	var searches meter
	if len(meterEdits) > 0 {
		remove, err := searches.define(ctx, conn)
		if err != nil {
			return nil, err
		}
		defer remove()
	}

	written, err := e.policy.Prepare(conn, r.Query, check.Trust{Views: views})
	if err != nil {
		return nil, err
	}
	defer written.Close()
	columns := rawconn.ColumnNames(written)

	toRun := written
	edits := slices.Concat(meterEdits, text.StrictNames(e.policy.IsColumn))
	if len(edits) > 0 {
		edited, err := e.policy.Prepare(conn, text.Apply(edits), check.Trust{Views: views, Meter: true})
		if err != nil {
			return nil, err
		}
		defer edited.Close()
		toRun = edited
	}

	err = readRows(toRun, r.MaxRowBytes(), keep)
	return columns, cmp.Or(searches.refusal, err)
}

// readRows passes each row to keep until that returns false.
func readRows(stmt *sqlite3.Stmt, maxRowBytes int, keep func([]any) bool) error {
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

// sizeOfRow copies nothing. SQLite can hold one long value for any number of columns.
func sizeOfRow(stmt *sqlite3.Stmt) int {
	size := 0
	for i := range stmt.ColumnCount() {
		if hasLength(stmt.ColumnType(i)) {
			size += len(stmt.ColumnRawBlob(i))
		}
	}
	return size
}

func hasLength(kind sqlite3.Datatype) bool { return kind == sqlite3.TEXT || kind == sqlite3.BLOB }

// explain turns an error that the model can act on into a rejection.
func explain(err error) error {
	switch {
	case errors.Is(err, sqlite3.TOOBIG), errors.Is(err, rawconn.ErrExhausted):
		return dialect.HugeValue()
	case errors.Is(err, sqlite3.ERROR), errors.Is(err, sqlite3.MISMATCH):
		return dialect.Failed(rawconn.Message(err))
	case sinksafe.Code(err) == sinksafe.CodeNotListed: // it has a name that the query did not, which may be hidden
		refusal := refuse.New(sinksafe.CodeNotListed, "the query would read something that is not listed; name the columns that you need")
		refusal.Detail = "the database may have drifted from the policy: " + err.Error()
		return refusal
	}
	return err
}
