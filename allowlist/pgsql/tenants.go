package pgsql

import (
	"strings"

	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/pgbatch"
)

// sharedTables takes the listed tables and the tenant's setting, and gives a sentence for each
// table that would show the role every tenant's rows.
//
// A table needs row security that binds the role. A view runs as its owner, so it must be a
// security_barrier that reads the setting itself, or else a security_invoker of what passes here.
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
	quotedSetting = `pg_catalog.lower(pg_catalog.quote_literal($2::text))`

	isInvoker     = `coalesce(c.reloptions::text ~* 'security_invoker=(t|on|1|y)', false)`
	filtersItself = `CASE WHEN c.reloptions::text ~* 'security_barrier=(t|on|1|y)'
		THEN pg_catalog.strpos(pg_catalog.lower(pg_catalog.pg_get_viewdef(c.oid)), ` + quotedSetting + `) > 0 ELSE false END`

	readByView = `ARRAY(SELECT d.refobjid FROM pg_catalog.pg_depend d
		WHERE d.classid = 'pg_catalog.pg_rewrite'::regclass::oid AND d.refclassid = 'pg_catalog.pg_class'::regclass::oid
			AND d.objid = (SELECT r.oid FROM pg_catalog.pg_rewrite r WHERE r.ev_class = c.oid AND r.rulename = '_RETURN'))`

	// A row passes if any permissive policy passes it, and every restrictive one.
	policyIsOverridden = `(
		SELECT pg_catalog.bool_or(permissive AND condition = 'true') AND pg_catalog.bool_or(pg_catalog.strpos(condition, ` + quotedSetting + `) > 0)
			AND pg_catalog.bool_and(permissive)
		FROM (SELECT p.polpermissive, pg_catalog.lower(pg_catalog.pg_get_expr(p.polqual, p.polrelid)) FROM pg_catalog.pg_policy p
			WHERE p.polrelid = c.oid AND p.polcmd IN ('r', '*') AND p.polqual IS NOT NULL
				AND EXISTS (SELECT FROM pg_catalog.unnest(p.polroles) r WHERE CASE r WHEN 0::oid THEN true ELSE pg_catalog.pg_has_role(r, 'USAGE') END OFFSET 0)
		) policies(permissive, condition))`
)

var isolation = guard{name: "tenants", query: sharedTables, refuse: dialect.NoIsolation}

// tenantSetup names the tenant, and stops the batch unless the database keeps tenants apart.
func (e *engine) tenantSetup(used usage, tenant string) []pgbatch.Statement {
	setup := []pgbatch.Statement{{SQL: "SELECT pg_catalog.set_config($1, $2, true)", Args: []string{e.Tenant, tenant}}}

	// Reading the tables locks them, so no migration can come between the guard and the query.
	// LOCK TABLE would need a grant on the whole table.
	var reads []string
	for _, table := range used.tables {
		reads = append(reads, "SELECT FROM "+table+" WHERE false")
	}
	if len(reads) > 0 {
		setup = append(setup, pgbatch.Statement{SQL: strings.Join(reads, " UNION ALL ")})
	}
	return append(setup, isolation.statement(e.tableNames, e.Tenant))
}
