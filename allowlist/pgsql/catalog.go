package pgsql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
)

const (
	relations = `pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace AND c.relkind IN ('r', 'p', 'v', 'm', 'f')`
	ownSchema = `n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'`
	reachable = `pg_catalog.has_schema_privilege(n.oid, 'USAGE')`
)

func columnsWhere(condition string) string {
	return `SELECT n.nspname, c.relname, a.attname FROM ` + relations + `
		JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
		WHERE ` + condition + ` ORDER BY 1, 2, a.attnum`
}

func equal(a, b string) bool { return a == b }

// Load returns the named tables and views, each written as "table" or
// "schema.table", with all of their columns visible. With no name, it returns all
// that are outside the system's schemas.
//
// A column that is added later will be visible after the next Load. Where that is
// not wanted, write the tables out, and let Verify report the change.
func Load(ctx context.Context, db *sql.DB, names ...string) ([]allowlist.Table, error) {
	tables, err := dialect.Load(ctx, db, columnsWhere(ownSchema))
	if err == nil {
		tables, err = dialect.Pick(tables, names, equal)
	}
	if err != nil {
		return nil, fmt.Errorf("pgsql: %w", err)
	}
	return tables, nil
}

func (e *engine) Grants(role string) (string, error) {
	var b strings.Builder
	var schemas []string
	for _, t := range e.Tables {
		if !slices.Contains(schemas, t.Schema) {
			schemas = append(schemas, t.Schema)
			fmt.Fprintf(&b, "GRANT USAGE ON SCHEMA %s TO %s;\n", spell(t.Schema), dialect.Quote(role))
		}
		columns := strings.Join(dialect.Each(t.Columns, spell), ", ")
		fmt.Fprintf(&b, "GRANT SELECT (%s) ON %s.%s TO %s;\n", columns, spell(t.Schema), spell(t.Name), dialect.Quote(role))
	}
	return b.String(), nil
}

// powers gives what the role can do, other than read.
const powers = `
	SELECT pg_catalog.format('the role %s%s', CASE WHEN rolname <> current_user THEN 'can become ' || rolname || ', which ' END, power)
	FROM pg_catalog.pg_roles, LATERAL (VALUES
		(rolsuper, 'is a superuser'), (rolbypassrls, 'bypasses row security'), (rolcreaterole, 'can create roles'),
		(rolcreatedb, 'can create databases'), (rolreplication, 'can replicate the database'),
		(rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'), 'reaches outside the database')
	) p(held, power)
	WHERE held AND pg_catalog.pg_has_role(session_user, oid, 'MEMBER')
UNION ALL
	SELECT 'the role can write: it can create schemas' WHERE pg_catalog.has_database_privilege(pg_catalog.current_database(), 'CREATE')
UNION ALL
	SELECT 'the role can write: it can create tables in ' || n.nspname
	FROM pg_catalog.pg_namespace n WHERE ` + ownSchema + ` AND pg_catalog.has_schema_privilege(n.oid, 'CREATE')
UNION ALL
	SELECT pg_catalog.format(problem, n.nspname, c.relname) FROM ` + relations + `, LATERAL (VALUES
		(pg_catalog.has_table_privilege(c.oid, 'DELETE, TRUNCATE') OR pg_catalog.has_any_column_privilege(c.oid, 'INSERT, UPDATE'),
			'the role can write to %s.%s'),
		(c.relrowsecurity AND NOT pg_catalog.row_security_active(c.oid), 'the role bypasses row security on %s.%s')
	) p(found, problem)
	WHERE found AND ` + ownSchema + ` AND ` + reachable

// shared picks what does nothing to keep tenants apart. A view runs as its owner
// unless it is a security_invoker, so it must then read the setting itself.
const shared = `NOT c.relrowsecurity AND NOT coalesce(
	c.reloptions::text ~* 'security_invoker=(t|on|1|y)' OR
	c.reloptions::text ~* 'security_barrier=(t|on|1|y)' AND pg_catalog.strpos(pg_catalog.pg_get_viewdef(c.oid), $1) > 0, false)`

func (e *engine) Verify(ctx context.Context, db *sql.DB) error {
	var failures, problems []error
	load := func(query string, args ...any) []allowlist.Table {
		tables, err := dialect.Load(ctx, db, query, args...)
		failures = append(failures, err)
		return tables
	}
	for _, found := range load("SELECT '', '', p FROM (" + powers + ") powers(p)") {
		for _, problem := range found.Columns {
			problems = append(problems, errors.New(problem))
		}
	}
	for _, t := range load(columnsWhere(ownSchema+" AND "+shared), "'"+e.Tenant+"'") {
		if e.Tenant != "" && e.columns[name{t.Schema, t.Name}] != nil {
			problems = append(problems, fmt.Errorf("%s.%s has no row security, so every tenant sees all of it", t.Schema, t.Name))
		}
	}
	problems = append(problems, e.compareReads(load(columnsWhere(reachable+" AND pg_catalog.has_column_privilege(c.oid, a.attnum, 'SELECT')")))...)
	problems = append(problems, dialect.Drift(e.Tables, load(columnsWhere("true")), equal)...)
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("pgsql: cannot read the catalogue: %w", err)
	}
	if len(problems) > 0 {
		return errors.Join(problems...)
	}

	for _, t := range e.Tables { // a view can need grants on what is beneath it
		r := allowlist.Run{Query: "SELECT FROM " + spell(t.Schema) + "." + spell(t.Name) + " LIMIT 0", Tenant: "0", Timeout: time.Minute}
		if _, err := e.Run(ctx, db, r, func([]any) bool { return false }); err != nil && sinksafe.Code(err) == "" {
			problems = append(problems, fmt.Errorf("the role cannot read %s.%s: %w", t.Schema, t.Name, err))
		}
	}
	return errors.Join(problems...)
}

// compareReads takes the columns that the role can read.
func (e *engine) compareReads(readable []allowlist.Table) (problems []error) {
	granted := map[name][]string{}
	for _, t := range readable {
		granted[name{t.Schema, t.Name}] = t.Columns
		listed := e.columns[name{t.Schema, t.Name}]
		extra := slices.DeleteFunc(slices.Clone(t.Columns), func(c string) bool { return slices.Contains(listed, column{name: c}) })
		if len(extra) > 0 && t.Schema != builtIn && t.Schema != "information_schema" {
			problems = append(problems, fmt.Errorf("the role can read more of %s.%s than the policy lists: %s", t.Schema, t.Name, strings.Join(extra, ", ")))
		}
	}
	for _, t := range e.Tables {
		lacking := slices.DeleteFunc(slices.Clone(t.Columns), func(c string) bool { return slices.Contains(granted[name{t.Schema, t.Name}], c) })
		if len(lacking) > 0 {
			problems = append(problems, fmt.Errorf("the role cannot read these columns of %s.%s: %s", t.Schema, t.Name, strings.Join(lacking, ", ")))
		}
	}
	return problems
}
