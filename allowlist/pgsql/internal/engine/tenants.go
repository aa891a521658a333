package engine

import (
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/batch"
)

// sharedTables takes the listed tables and the tenant's setting, and gives a sentence for each
// table that would show the role every tenant's rows.
//
// A table needs row security that binds the role. A view runs as its owner, so it must be a
// security_barrier that reads the setting itself, or else a security_invoker of what passes here.
//
// reached is the listed tables and all that their security_invoker views read. Each OFFSET 0 keeps
// the planner from merging a subquery into the query around it.
const sharedTables = `
	WITH RECURSIVE reached(oid) AS (
		SELECT pg_catalog.to_regclass(t)::oid FROM pg_catalog.unnest($1::text[]) t
	UNION
		SELECT pg_catalog.unnest((SELECT ` + readByView + ` FROM pg_catalog.pg_class c WHERE c.oid = reached.oid AND ` + isInvoker + ` AND NOT ` + filtersItself + `))
		FROM reached
	)
	SELECT problem FROM (
		SELECT (SELECT pg_catalog.format(nullif(CASE
			WHEN c.relkind = 'S' OR ` + isInvoker + ` OR ` + filtersItself + ` THEN ''
			WHEN NOT c.relrowsecurity THEN '%s.%s has no row security, so every tenant sees all of it'
			WHEN NOT pg_catalog.row_security_active(c.oid) THEN 'the role bypasses row security on %s.%s, so every tenant sees all of it'
			WHEN ` + policyIsOverridden + ` THEN 'a policy USING (true) on %s.%s overrides the one that reads the tenant, so every tenant sees all of it'
			ELSE '' END, ''), c.relnamespace::regnamespace, c.relname)
		FROM pg_catalog.pg_class c WHERE c.oid = reached.oid) AS problem
		FROM reached OFFSET 0
	) judged WHERE problem IS NOT NULL`

// The parts of sharedTables, each of the relation c.
const (
	// quotedSetting is the tenant's setting as it stands in a lowered definition.
	quotedSetting = `pg_catalog.lower(pg_catalog.quote_literal($2::text))`

	isInvoker     = `coalesce(c.reloptions::text ~* 'security_invoker=(t|on|1|y)', false)`
	filtersItself = `CASE WHEN c.reloptions::text ~* 'security_barrier=(t|on|1|y)'
		THEN pg_catalog.strpos(pg_catalog.lower(pg_catalog.pg_get_viewdef(c.oid)), ` + quotedSetting + `) > 0 ELSE false END`

	// readByView is an array of the relations that the view's definition names.
	readByView = `ARRAY(SELECT d.refobjid FROM pg_catalog.pg_depend d
		WHERE d.classid = 'pg_catalog.pg_rewrite'::regclass::oid AND d.refclassid = 'pg_catalog.pg_class'::regclass::oid
			AND d.objid = (SELECT r.oid FROM pg_catalog.pg_rewrite r WHERE r.ev_class = c.oid AND r.rulename = '_RETURN'))`

	// policyIsOverridden is true if USING (true) defeats the policy that reads the tenant.
	// A row passes if any permissive policy passes it, and every restrictive one.
	policyIsOverridden = `(
		SELECT pg_catalog.bool_or(permissive AND condition = 'true') AND pg_catalog.bool_or(pg_catalog.strpos(condition, ` + quotedSetting + `) > 0)
			AND pg_catalog.bool_and(permissive)
		FROM (SELECT p.polpermissive, pg_catalog.lower(pg_catalog.pg_get_expr(p.polqual, p.polrelid)) FROM pg_catalog.pg_policy p
			WHERE p.polrelid = c.oid AND p.polcmd IN ('r', '*') AND p.polqual IS NOT NULL
				AND EXISTS (SELECT FROM pg_catalog.unnest(p.polroles) r WHERE CASE r WHEN 0::oid THEN true ELSE pg_catalog.pg_has_role(r, 'USAGE') END OFFSET 0)
		) policies(permissive, condition))`
)

// tenantIsolation stops the batch unless the database keeps tenants apart. A table that is bound by
// row security, with at most one policy to let rows be read, can have no problem.
var tenantIsolation = &guard{
	name:  "tenants",
	query: sharedTables,
	doubts: `pg_catalog.unnest($1::text[]) t WHERE pg_catalog.row_security_active(pg_catalog.to_regclass(t)::oid) IS NOT TRUE
		OR EXISTS (SELECT FROM pg_catalog.pg_policy
			WHERE polrelid = pg_catalog.to_regclass(t)::oid AND polpermissive AND polcmd IN ('r', '*') OFFSET 1)`,
	refuse: dialect.NoIsolation,
}

// tenantSetup names the tenant. It takes the quoted names of the query's tables.
func (e *Engine) tenantSetup(tenant string, tables []string) []batch.Statement {
	setup := []batch.Statement{{SQL: "SELECT pg_catalog.set_config($1, $2, true)", Args: []string{e.listed.Tenant, tenant}}}
	if len(tables) > 0 {
		setup = append(setup, lockTables(tables))
	}
	return setup
}

// lockTables keeps a migration from coming between the guard and the query. It locks the tables
// by reading them, since LOCK TABLE would need a grant on every column.
func lockTables(tables []string) batch.Statement {
	reads := make([]string, len(tables))
	for i, table := range tables {
		reads[i] = "SELECT FROM " + table + " WHERE false"
	}
	return batch.Statement{SQL: strings.Join(reads, " UNION ALL ")}
}
