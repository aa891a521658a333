package pgsql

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
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/pgbatch"
)

// settings last for the transaction. The search path starts with the schemas in which the
// check resolved names, and goes on with the session's own, where extensions keep their
// operators. Temporary tables would come first if they were not named.
//
// The cast fails if one of the query's tables is gone, when the path could lead to another of its name.
const settings = `SELECT
	pg_catalog.set_config('search_path', pg_catalog.concat_ws(',',
		'pg_catalog', $1::pg_catalog.text, pg_catalog.substring(pg_catalog.current_setting('search_path'), '.*\S.*'), 'public', 'pg_temp'), true),
	pg_catalog.set_config('statement_timeout', $2, true),
	$3::pg_catalog.regclass[] IS NULL`

// Run runs the query as a subquery with a LIMIT. The server lets a subquery be nothing but a
// query, and computes no more rows than the limit. Unlike a cursor, it can have a parallel plan.
func (e *engine) Run(ctx context.Context, db *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	used, err := e.usageOf(r.Query)
	if err != nil {
		return nil, err
	}
	text, err := withoutTerminators(r.Query)
	if err != nil {
		return nil, err
	}
	timeout := min(r.Timeout.Milliseconds()+1, math.MaxInt32)
	setup := []pgbatch.Statement{{SQL: settings, Args: []string{dialect.Quote(e.home), strconv.FormatInt(timeout, 10), pgbatch.Array(used.tables)}}}
	if len(used.functions) > 0 {
		setup = append(setup, unlistedOverloads.statement(pgbatch.Array(used.functions), pgbatch.Array(e.Functions)))
	}
	if e.Tenant != "" {
		setup = append(setup, e.tenantSetup(used, r.Tenant)...)
	}

	columns, err := pgbatch.Run(ctx, db, pgbatch.Batch{
		Setup:       setup,
		Query:       pgbatch.Statement{SQL: "SELECT * FROM (" + text + "\n) AS query LIMIT $1", Args: []string{strconv.Itoa(r.MaxRows + 1)}},
		MaxRowBytes: r.MaxRowBytes(),
	}, keep)
	if err != nil && ctx.Err() != nil { // the server has one error for a cancel request and a timeout
		return nil, fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return columns, explain(err)
}

// withoutTerminators blanks the semicolons of a single statement, which a subquery cannot have.
func withoutTerminators(query string) (string, error) {
	if !strings.Contains(query, ";") {
		return query, nil
	}
	scanned, err := scan(query)
	if err != nil {
		return "", syntaxError(err)
	}
	text := []byte(query)
	for _, token := range scanned.Tokens {
		if token.Token == ';' {
			text[token.Start] = ' '
		}
	}
	return string(text), nil
}

// mistakes are the classes of SQLSTATE that a better query avoids: unsupported
// features, cardinality, bad data, syntax or names, and the server's limits.
var mistakes = []string{"0A", "21", "22", "42", "54"}

// explain passes on only an error's message. Its hint can name a hidden column.
func explain(err error) error {
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return dialect.HugeValue()
	}
	server, ok := errors.AsType[interface {
		error
		SQLState() string
	}](err)
	if !ok {
		return err
	}
	if refusal := guardRefusal(server.Error()); refusal != nil {
		return refusal
	}
	switch state := server.SQLState(); {
	case state == "57014": // query_canceled
		return fmt.Errorf("%w: %w", context.DeadlineExceeded, err)
	case state == "42501": // insufficient_privilege is the operator's to fix
		return err
	case slices.ContainsFunc(mistakes, func(class string) bool { return strings.HasPrefix(state, class) }):
		return dialect.Failed(strings.TrimPrefix(server.Error(), "ERROR: "))
	}
	return err
}
