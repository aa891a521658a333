package allowlist

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxQueryBytes = 64 << 10

// Tables is the policy that accepts one read-only query, written by a model, of
// listed tables, columns and functions. A hidden column cannot be read, filtered
// on, joined on or sorted by.
//
// It judges the query's text, and trusts what a view or a function that the program
// names computes. Every row of a listed table can be read, unless the database says
// otherwise; see [WithTenant].
type Tables struct{ r *tableRules }

type tableRules struct {
	engine   Engine
	byTenant bool
}

// NewTables returns a policy for the tables, in the Dialect() of pgsql, mysql or sqlite.
// It needs no database.
func NewTables(d Dialect, tables []Table, opts ...TablesOption) (Tables, error) {
	r, err := newTableRules(d, tables, opts)
	if err != nil {
		return Tables{}, fmt.Errorf("allowlist: %w", err)
	}
	return Tables{r}, nil
}

// MustTables is like [NewTables] but panics on error.
func MustTables(d Dialect, tables []Table, opts ...TablesOption) Tables {
	return must.Get(NewTables(d, tables, opts...))
}

func newTableRules(d Dialect, tables []Table, opts []TablesOption) (*tableRules, error) {
	if d == nil {
		return nil, errors.New("the dialect is nil")
	}
	if len(tables) == 0 {
		return nil, errors.New("at least one table is needed")
	}
	catalog, err := newCatalog(tables, opts)
	if err != nil {
		return nil, err
	}
	engine, err := d.Compile(catalog)
	if err != nil {
		return nil, err
	}
	return &tableRules{engine: engine, byTenant: catalog.Tenant != ""}, nil
}

// Check accepts a query of at most 64 KiB. A refusal says what may be used, and
// reads the same for a hidden name as for one that does not exist.
//
// Where a star would reach a hidden column, the proof has the visible columns in its place.
func (t Tables) Check(sql string) (Select, error) {
	switch {
	case t.r == nil:
		return Select{}, refuse.Zero()
	case len(sql) > maxQueryBytes:
		return Select{}, refuse.TooLarge("the query", maxQueryBytes)
	case !isSQLText(sql):
		return Select{}, refuse.New(sinksafe.CodeSyntax, "the query has a NUL or invalid UTF-8")
	case strings.HasPrefix(strings.TrimSpace(sql), "```"):
		return Select{}, refuse.New(sinksafe.CodeSyntax, "the query is in a code fence; send it without one")
	}
	const byteOrderMark = "\uFEFF"
	sql = strings.TrimPrefix(sql, byteOrderMark)
	prepared, err := t.r.prepare(sql)
	if err != nil {
		return Select{}, err
	}
	forSink := access.ViewOf[Engine](&sinkEngine{t.r.engine, prepared})
	return Select{forSink, t.r, prepared.String()}, nil
}

func (r *tableRules) prepare(query string) (Prepared, error) {
	if preparer, prepares := r.engine.(Preparer); prepares {
		return preparer.Prepare(query)
	}
	return unchanged(query), r.engine.Check(query)
}

// unchanged is a query that runs as the model wrote it.
type unchanged string

func (u unchanged) String() string { return string(u) }

// Grants returns the statements that let a role read just what t lists. It is an
// error for a database that has no roles.
func (t Tables) Grants(role string) (string, error) {
	if t.r == nil {
		return "", refuse.Zero()
	}
	if err := validateSQLName(role); err != nil {
		return "", fmt.Errorf("allowlist: role: %w", err)
	}
	return t.r.engine.Grants(role)
}

// Verify compares t with the database that the sink will use. Call it at start-up.
// Its error is for the operator, and has a line for each problem: a table that is
// missing, whose columns differ from the policy's, that shows a hidden column's data or
// that does not keep tenants apart, and on Postgres and MySQL a role that is a superuser, bypasses
// row security, can write, or can read more or less than t lists.
//
// What a listed view computes from a hidden column is trusted, so that it can offer a masked value.
func (t Tables) Verify(ctx context.Context, db *sql.DB) error {
	if t.r == nil {
		return refuse.Zero()
	}
	return t.r.engine.Verify(ctx, db)
}

// ByTenant reports whether t was made [WithTenant].
func (t Tables) ByTenant() bool { return t.r != nil && t.r.byTenant }

// A Select is the proof that [Tables] accepted a query. It guarantees that the text is
// one read-only statement, and that it uses only listed tables, columns and functions.
//
// It does not promise that the query is cheap or will succeed, that the database still
// matches the policy, or that the rows are the user's own. The sink's limits,
// [Tables.Verify] and [WithTenant] are for those.
type Select struct {
	engineView
	by    *tableRules
	query string
}

// engineView gives the sink the Engine that runs the query.
type engineView = access.View[Engine]

// Policy returns the policy that accepted s.
func (s Select) Policy() Tables { return Tables{s.by} }

// String returns the very text that was checked, which is the query that the sink runs. It is the
// model's own, but for each star that was written out.
func (s Select) String() string { return s.query }
