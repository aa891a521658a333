// Package engine enforces one policy on SQLite. Package check judges a query's text; this one
// runs the query so that it can only read what is listed, even if the check was wrong.
//
// Start at [Engine.Run]. snapshot.go keeps what is known of the real schema, tenants.go confirms
// that it keeps tenants apart, and statement.go writes what the driver is given.
package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/check"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/pool"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// An Engine is an allowlist.Engine for SQLite.
type Engine struct {
	listed    allowlist.Catalog
	policy    *check.Policy
	snapshots snapshots
}

// New returns the engine for a catalog, which it keeps.
func New(listed allowlist.Catalog) (allowlist.Engine, error) {
	if listed.Tenant != "" && !check.IsFreeFunctionName(listed.Tenant) {
		return nil, errors.New(`the tenant's function needs a new name such as "current_tenant"`)
	}
	for i, table := range listed.Tables {
		if table.Schema != "" && !sqltext.SameName(table.Schema, sqltext.MainSchema) {
			return nil, fmt.Errorf("table %q: only the schema main can be listed", table.Name)
		}
		listed.Tables[i].Schema = sqltext.MainSchema
	}
	for i := range listed.Hidden {
		listed.Hidden[i].Schema = sqltext.MainSchema
	}
	policy, err := check.NewPolicy(listed.Tables, listed.Functions)
	if err != nil {
		return nil, err
	}
	return &Engine{listed: listed, policy: policy}, nil
}

// Check returns a rejection unless query is one read-only query within the policy.
func (e *Engine) Check(query string) error {
	return dialect.SQLite.Advise(query, e.policy.Check(query))
}

// Prepare is Check for a query whose stars may be written out.
func (e *Engine) Prepare(query string) (allowlist.Prepared, error) {
	prepared, err := e.policy.Prepare(query)
	if err != nil {
		return nil, dialect.SQLite.Advise(query, err)
	}
	return prepared, nil
}

// Describe returns the text for a prompt.
func (e *Engine) Describe() string { return e.Outline().String() }

// Outline returns that text in its parts.
func (e *Engine) Outline() allowlist.Outline { return e.policy.Outline() }

// Grants always fails, since SQLite has no roles.
func (*Engine) Grants(string) (string, error) {
	return "", errors.New("sqlite: there are no roles; open the database with mode=ro instead")
}

// Verify compares the policy with a database. Its error has a line for each problem.
func (e *Engine) Verify(ctx context.Context, db *sql.DB) error {
	e.snapshots.set(db, nil) // the application may have registered functions since
	var drifted, shared, replaced []error
	err := catalog.With(ctx, db, func(_ *pool.Conn, live *catalog.Database) error {
		for _, name := range sqltext.GuardFunctions {
			if slices.Contains(live.Replaced, name) {
				replaced = append(replaced, replacedGuard(name))
			}
		}
		var err error
		drifted, err = live.Problems(e.listed)
		if err != nil {
			return err
		}
		_, shared, err = e.findTenantViews(live)
		return err
	})
	return errors.Join(slices.Concat([]error{err}, drifted, shared, replaced)...)
}
