package allowlist

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxQueryBytes = 64 << 10

// Tables is the policy that accepts one read-only query, written by a model, of
// listed tables, columns and functions. A hidden column cannot be read, filtered
// on, joined on or sorted by.
//
// It judges the query's text, and trusts what a view or a function that the program
// names computes.
// Every row of a listed table can be read, unless the database says otherwise; see
// [WithTenant].
type Tables struct{ r *tableRules }

type tableRules struct {
	engine   Engine
	byTenant bool
}

// NewTables returns a policy for the tables, in pgsql.Dialect() or sqlite.Dialect().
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
	if d == nil || len(tables) == 0 {
		return nil, errors.New("a dialect and at least one table are needed")
	}
	var c Catalog
	for _, t := range tables {
		t.Columns = slices.Clone(t.Columns)
		t.Hidden = slices.Clone(t.Hidden)
		c.Tables = append(c.Tables, t)
	}
	for _, opt := range opts {
		if err := opt.apply(&c); err != nil {
			return nil, err
		}
	}
	for _, t := range c.Tables {
		if err := t.vet(); err != nil {
			return nil, fmt.Errorf("table %q: %w", t.Name, err)
		}
	}
	c.Hidden = hiddenColumns(c.Tables)
	for i := range c.Tables {
		c.Tables[i].hideCopies(c.Hidden)
	}
	c.Tables = slices.DeleteFunc(c.Tables, func(t Table) bool { return len(t.Columns) == 0 })
	if len(c.Tables) == 0 {
		return nil, errors.New("every column is hidden, or holds the data of one that is")
	}
	engine, err := d.Compile(c)
	return &tableRules{engine, c.Tenant != ""}, err
}

// Check accepts a query of at most 64 KiB. A refusal says what may be used, and
// reads the same for a hidden name as for one that does not exist.
func (t Tables) Check(sql string) (Select, error) {
	switch {
	case t.r == nil:
		return Select{}, refuse.Zero()
	case len(sql) > maxQueryBytes:
		return Select{}, refuse.TooLarge("the query", maxQueryBytes)
	case !isText(sql):
		return Select{}, refuse.New(sinksafe.CodeSyntax, "the query has a NUL or invalid UTF-8")
	case strings.HasPrefix(strings.TrimSpace(sql), "```"):
		return Select{}, refuse.New(sinksafe.CodeSyntax, "the query is in a code fence; send it without one")
	}
	sql = strings.TrimPrefix(sql, "\uFEFF")
	if err := t.r.engine.Check(sql); err != nil {
		return Select{}, err
	}
	return Select{t.r, sql}, nil
}

// Describe returns text for a prompt: the dialect, and a line for each table with
// the columns that may be used.
func (t Tables) Describe() string {
	if t.r == nil {
		return ""
	}
	return t.r.engine.Describe()
}

// Grants returns the statements that let a role read just what t lists. It is an
// error for a database that has no roles.
func (t Tables) Grants(role string) (string, error) {
	if t.r == nil {
		return "", refuse.Zero()
	}
	if err := vetNames([]string{role}); err != nil {
		return "", fmt.Errorf("allowlist: role: %w", err)
	}
	return t.r.engine.Grants(role)
}

// Verify compares t with the database that the sink will use. Call it at start-up.
// Its error is for the operator, and has a line for each problem: a table that is
// missing, whose columns differ from the policy's, that shows a hidden column's data or
// that does not keep tenants apart, and on Postgres a role that is a superuser, bypasses
// row security, can write, or can read more or less than t lists.
func (t Tables) Verify(ctx context.Context, db *sql.DB) error {
	if t.r == nil {
		return refuse.Zero()
	}
	return t.r.engine.Verify(ctx, db)
}

// ByTenant reports whether t was made [WithTenant].
func (t Tables) ByTenant() bool { return t.r != nil && t.r.byTenant }

// Engine is how a sink runs the queries of t. It is nil for the zero Tables.
func (t Tables) Engine() Engine {
	if t.r == nil {
		return nil
	}
	return t.r.engine
}

// A Select is the proof that [Tables] accepted a query.
type Select struct {
	by    *tableRules
	query string
}

// Policy returns the policy that accepted s.
func (s Select) Policy() Tables { return Tables{s.by} }

// String returns the very text that was checked, which is the query that the sink runs.
func (s Select) String() string { return s.query }
