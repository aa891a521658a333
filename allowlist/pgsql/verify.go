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

func (e *engine) Verify(ctx context.Context, db *sql.DB) error {
	problems, err := readProblems(ctx, db, powers)
	if err != nil {
		return err
	}
	if e.Tenant != "" {
		shared, err := readProblems(ctx, db, sharedTables, e.tableNames, e.Tenant)
		if err != nil {
			return err
		}
		problems = append(problems, shared...)
	}
	readable, err := tablesWhere(ctx, db, reachable+" AND pg_catalog.has_column_privilege(c.oid, a.attnum, 'SELECT')")
	if err != nil {
		return err
	}
	live, err := tablesWhere(ctx, db, "true")
	if err != nil {
		return err
	}
	lineage, err := readLineage(ctx, db, live)
	if err != nil {
		return err
	}
	problems = slices.Concat(problems, e.compareReads(readable), dialect.Drift(e.Tables, live, equal), lineage.Exposed(e.Catalog, equal))
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	return e.tryTables(ctx, db)
}

// readProblems takes a query that gives a sentence for each problem.
func readProblems(ctx context.Context, db *sql.DB, query string, args ...string) ([]error, error) {
	rows, err := readCatalog(ctx, db, query, args...)
	var problems []error
	for _, row := range rows {
		problems = append(problems, errors.New(row[0]))
	}
	return problems, err
}

// tryTables reads each table, since a view can need grants on what is beneath it.
func (e *engine) tryTables(ctx context.Context, db *sql.DB) error {
	var problems []error
	for _, t := range e.Tables {
		r := allowlist.Run{Query: "SELECT FROM " + name{t.Schema, t.Name}.quoted() + " LIMIT 0", Tenant: "0", Timeout: time.Minute}
		_, err := e.Run(ctx, db, r, func([]any) bool { return false })
		if err != nil && sinksafe.Code(err) == "" {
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
