package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/batch"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/check"
)

// settings takes the home schema, the timeout and the query's tables. What it sets lasts for the transaction.
//
// The search path starts with the schemas in which the check resolved names,
// and goes on with the session's own, where extensions keep their operators.
// Temporary tables would come first if they were not named.
//
// The cast fails if one of the query's tables is gone, when the path could lead to another of its name.
const settings = `SELECT
	pg_catalog.set_config('search_path', pg_catalog.concat_ws(',',
		'pg_catalog', $1::pg_catalog.text, pg_catalog.substring(pg_catalog.current_setting('search_path'), '.*\S.*'), 'public', 'pg_temp'), true),
	pg_catalog.set_config('statement_timeout', $2, true),
	$3::pg_catalog.regclass[] IS NULL`

// Run runs a query for a sink, which has checked its grant.
func (e *Engine) Run(ctx context.Context, db *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	if !r.Granted() {
		return nil, dialect.NotGranted()
	}
	return e.run(ctx, db, r, keep)
}

func (e *Engine) run(ctx context.Context, db *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	prepared, err := e.policy.ForRun(r) // this also refuses more than one statement
	if err != nil {
		return nil, err
	}
	query := asSubquery(prepared.Subquery, r.MaxRows+1)

	request := batch.Batch{Setup: e.setup(r, prepared.Usage), Query: query, MaxRowBytes: r.MaxRowBytes()}
	columns, err := batch.Run(ctx, db, request, keep)
	if err == nil {
		return columns, nil
	}
	if ctx.Err() != nil { // the server has one error for a cancel request and a timeout
		return nil, fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return nil, explain(err)
}

// asSubquery puts a statement in a subquery with a LIMIT. The server lets a subquery be nothing but
// a query, and computes no more rows than the limit. Unlike a cursor, it can have a parallel plan.
func asSubquery(text string, limit int) batch.Statement {
	return batch.Statement{
		SQL:  "SELECT * FROM (" + text + "\n) AS query LIMIT $1", // the newline ends a trailing comment
		Args: []string{strconv.Itoa(limit)},
	}
}

// setup returns the statements that must succeed before a query runs.
func (e *Engine) setup(r allowlist.Run, used check.Usage) []batch.Statement {
	home := dialect.Quote(e.policy.HomeSchema())
	milliseconds := min(r.Timeout.Milliseconds()+1, math.MaxInt32) // zero would mean no timeout
	timeout := strconv.FormatInt(milliseconds, 10)
	setup := []batch.Statement{{SQL: settings, Args: []string{home, timeout, batch.Array(used.Tables)}}}

	if len(used.Functions) > 0 {
		called := batch.Array(used.Functions)
		added := batch.Array(e.listed.Functions)
		setup = append(setup, unlistedOverloads.statement(called, added))
	}
	if e.listed.Tenant != "" {
		setup = append(setup, e.tenantSetup(r.Tenant, used.Tables)...)
	}
	return setup
}

// A serverError is an error from Postgres itself, as any driver gives it.
type serverError interface {
	error
	SQLState() string
}

// Some values of SQLSTATE.
const (
	queryCanceled         = "57014"
	insufficientPrivilege = "42501"
)

// mistakeClasses are the classes of SQLSTATE that a better query avoids.
var mistakeClasses = []string{
	"0A", // feature not supported
	"21", // cardinality violation
	"22", // data exception
	"42", // syntax error or access rule violation
	"54", // program limit exceeded
}

// explain turns an error that the model can act on into a rejection. It passes on only the
// server's message, since the hint can name a hidden column.
func explain(err error) error {
	if _, isHuge := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); isHuge {
		return dialect.HugeValue()
	}
	server, fromServer := errors.AsType[serverError](err)
	if !fromServer {
		return err
	}
	if refusal := guardRefusal(server.Error()); refusal != nil {
		return refusal
	}
	if server.SQLState() == queryCanceled {
		return fmt.Errorf("%w: %w", context.DeadlineExceeded, err)
	}
	if isMistake(server.SQLState()) {
		return dialect.Failed(strings.TrimPrefix(server.Error(), "ERROR: "))
	}
	return err
}

// isMistake reports whether an SQLSTATE is the model's to fix, and not the operator's.
func isMistake(state string) bool {
	if state == insufficientPrivilege {
		return false
	}
	isClass := func(class string) bool { return strings.HasPrefix(state, class) }
	return slices.ContainsFunc(mistakeClasses, isClass)
}
