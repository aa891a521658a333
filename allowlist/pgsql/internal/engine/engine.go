// Package engine enforces one policy on Postgres. Package check judges a query's text; this
// one runs the query so that it can only read, even if the check was wrong.
//
// Start at [Engine.Run]. guards.go says how the server confirms something before each query,
// names.go and tenants.go what it confirms, and verify.go what it is asked at start-up.
package engine

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/batch"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/check"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// An Engine is an allowlist.Engine for Postgres.
type Engine struct {
	listed     allowlist.Catalog
	policy     *check.Policy
	tableArray string // every listed table with its schema, as the text of an array

	knownColumns map[string][]string // see knownColumnsOf

	doubted sync.Map // has each *guard whose quick form has not been enough
}

// customSetting matches a name with a dot, since only such a setting is free for applications to use.
var customSetting = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$`)

// New returns the engine for a catalog, which it keeps.
func New(listed allowlist.Catalog) (allowlist.Engine, error) {
	if listed.Tenant != "" && !customSetting.MatchString(listed.Tenant) {
		return nil, errors.New(`the tenant's setting needs a name such as "app.tenant"`)
	}
	check.DefaultSchemas(listed)
	policy, err := check.NewPolicy(listed.Tables, listed.Functions)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, table := range listed.Tables {
		names = append(names, quotedName(table))
	}
	return &Engine{listed: listed, policy: policy, tableArray: batch.Array(names), knownColumns: knownColumnsOf(listed.Tables)}, nil
}

// Check returns a rejection unless query is one read-only query within the policy.
func (e *Engine) Check(query string) error {
	return e.policy.Check(query)
}

// Prepare checks a query, and keeps what Run needs to know of it.
func (e *Engine) Prepare(query string) (allowlist.Prepared, error) {
	prepared, err := e.policy.Prepare(query)
	if err != nil {
		return nil, err
	}
	return prepared, nil
}

// Describe returns the text for a prompt.
func (e *Engine) Describe() string { return e.Outline().String() }

// Outline returns that text in its parts.
func (e *Engine) Outline() allowlist.Outline { return e.policy.Outline() }

// Grants returns the statements that let a role read just the visible columns, and name their types.
func (e *Engine) Grants(role string) (string, error) {
	var out strings.Builder
	grantee := dialect.Quote(role)
	var schemas []string
	for _, table := range e.listed.Tables {
		schemas = dialect.AppendNew(schemas, table.Schema)
	}
	for _, schema := range e.policy.TypeSchemas() {
		schemas = dialect.AppendNew(schemas, schema)
	}
	for _, schema := range schemas {
		fmt.Fprintf(&out, "GRANT USAGE ON SCHEMA %s TO %s;\n", syntax.Spell(schema), grantee)
	}

	for _, table := range e.listed.Tables {
		schema := syntax.Spell(table.Schema)
		columns := strings.Join(dialect.Map(table.Columns, syntax.Spell), ", ")
		fmt.Fprintf(&out, "GRANT SELECT (%s) ON %s.%s TO %s;\n", columns, schema, syntax.Spell(table.Name), grantee)
	}
	return out.String(), nil
}

func quotedName(table allowlist.Table) string {
	return syntax.Name{Schema: table.Schema, Name: table.Name}.Quoted()
}
