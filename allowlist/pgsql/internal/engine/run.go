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
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/batch"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/check"
)

// searchPath takes what goes before the session's own path, what goes after it, and the query's
// tables. It lasts for the transaction.
//
// The search path starts with the schemas in which the check resolved names,
// and goes on with the session's own, where extensions keep their operators.
// Temporary tables would come first if they were not named.
//
// The cast fails if one of the query's tables is gone, when the path could lead to another of its name.
const searchPath = `SELECT
	pg_catalog.set_config('search_path', pg_catalog.textcat($1, pg_catalog.textcat(` + sessionPath + `, $2)), true),
	$3::pg_catalog.regclass[] IS NULL`

// sessionPath is never empty, since a list cannot have an empty item.
const sessionPath = `coalesce(nullif(pg_catalog.btrim(pg_catalog.current_setting('search_path')), ''), 'public')`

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
	guarding := e.guarding(r, prepared)
	request := batch.Batch{
		Settings:    []batch.Setting{statementTimeout(r.Timeout)},
		Setup:       guarding.quickly(),
		Retry:       guarding.retry,
		Query:       asSubquery(prepared.Subquery, r.MaxRows+1),
		MaxRowBytes: r.MaxRowBytes(),
	}
	columns, err := batch.Run(ctx, db, request, keep)
	if err == nil {
		return columns, nil
	}
	if ctx.Err() != nil { // the server has one error for a cancel request and a timeout
		return nil, fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return nil, explain(prepared, err)
}

// asSubquery puts a statement in a subquery with a LIMIT. The server lets a subquery be nothing but
// a query, and computes no more rows than the limit. Unlike a cursor, it can have a parallel plan.
func asSubquery(text string, limit int) batch.Statement {
	return batch.Statement{
		SQL:  "SELECT * FROM (" + text + "\n) AS query LIMIT $1", // the newline ends a trailing comment
		Args: []string{strconv.Itoa(limit)},
	}
}

func statementTimeout(timeout time.Duration) batch.Setting {
	milliseconds := min(timeout.Milliseconds()+1, math.MaxInt32) // zero would mean no timeout
	return batch.Setting{Name: "statement_timeout", Value: strconv.FormatInt(milliseconds, 10)}
}

// guarding returns what must succeed before a query runs.
func (e *Engine) guarding(r allowlist.Run, query *check.Prepared) guarding {
	used := query.Usage
	before := "pg_catalog," + dialect.Quote(e.policy.HomeSchema()) + ","
	last := slices.Concat([]string{"public"}, dialect.Map(used.TypeSchemas, dialect.Quote), []string{"pg_temp"})
	after := "," + strings.Join(last, ",")
	path := batch.Statement{SQL: searchPath, Args: []string{before, after, batch.Array(used.Tables)}}

	questions := slices.Concat(e.questionsOfNames(used), e.questionsOfColumns(query))
	g := guarding{first: []batch.Statement{path}, questions: questions, doubted: &e.doubted}
	if e.listed.Tenant != "" {
		g.first = append(g.first, e.tenantSetup(r.Tenant, used.Tables)...)
		g.questions = append(g.questions, tenantIsolation.ask(e.tableArray, e.listed.Tenant))
	}
	return g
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
	"23", // integrity constraint violation, as by a cast to a domain
	"42", // syntax error or access rule violation
	"54", // program limit exceeded
}

// explain turns an error that the model can act on into a rejection. It passes on only the
// server's message, since the hint can name a hidden column.
func explain(query *check.Prepared, err error) error {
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
	if !isMistake(server.SQLState()) {
		return err
	}
	if query.HasTableRows && mayNameType(server.SQLState()) {
		return dialect.Failed("a function, an operator or a cast does not fit the types of its arguments; read a column of the type record with to_jsonb")
	}
	failure := dialect.Failed(strings.TrimPrefix(server.Error(), "ERROR: "))
	return dialect.Postgres.Advise(query.String(), failure)
}

// aboutClauses are the states of a syntax error, an ambiguous column, a wrong GROUP BY and a wrong ORDER BY.
var aboutClauses = dialect.Words("42601 42702 42803 42P10")

// mayNameType reports whether the message for an SQLSTATE can have the name of a column's type.
func mayNameType(state string) bool { return strings.HasPrefix(state, "42") && !aboutClauses[state] }

// isMistake reports whether an SQLSTATE is the model's to fix, and not the operator's.
func isMistake(state string) bool {
	if state == insufficientPrivilege {
		return false
	}
	isClass := func(class string) bool { return strings.HasPrefix(state, class) }
	return slices.ContainsFunc(mistakeClasses, isClass)
}
