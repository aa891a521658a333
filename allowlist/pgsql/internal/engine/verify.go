package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// schemaIsUsable is true if the role may look into the schema n.
const schemaIsUsable = `pg_catalog.has_schema_privilege(n.oid, 'USAGE')`

// columnIsReadable is true if the role may read the column a.
const columnIsReadable = schemaIsUsable + ` AND pg_catalog.has_column_privilege(c.oid, a.attnum, 'SELECT')`

// excessPrivileges gives a sentence for each thing that the role can do, other than read.
const excessPrivileges = `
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
	FROM pg_catalog.pg_namespace n WHERE ` + catalog.InUserSchema + ` AND pg_catalog.has_schema_privilege(n.oid, 'CREATE')
UNION ALL
	SELECT pg_catalog.format(problem, n.nspname, c.relname) FROM ` + catalog.Relations + `, LATERAL (VALUES
		(pg_catalog.has_table_privilege(c.oid, 'DELETE, TRUNCATE') OR pg_catalog.has_any_column_privilege(c.oid, 'INSERT, UPDATE'),
			'the role can write to %s.%s'),
		(c.relrowsecurity AND NOT pg_catalog.row_security_active(c.oid), 'the role bypasses row security on %s.%s')
	) p(found, problem)
	WHERE found AND ` + catalog.InUserSchema + ` AND ` + schemaIsUsable

// Verify compares the policy with a database and its role. Its error has a line for each problem.
func (e *Engine) Verify(ctx context.Context, db *sql.DB) error {
	var problems []error
	for _, find := range []problemFinder{findExcessPrivileges, e.findSharedTables, e.findWrongGrants, e.findDrift} {
		found, err := find(ctx, db)
		if err != nil {
			return err
		}
		problems = append(problems, found...)
	}
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	return e.tryTables(ctx, db)
}

// A problemFinder returns the problems of one kind. Its error means that it could not look.
type problemFinder func(ctx context.Context, db *sql.DB) (problems []error, err error)

func findExcessPrivileges(ctx context.Context, db *sql.DB) ([]error, error) {
	return queryProblems(ctx, db, excessPrivileges)
}

func (e *Engine) findSharedTables(ctx context.Context, db *sql.DB) ([]error, error) {
	if e.listed.Tenant == "" {
		return nil, nil
	}
	return queryProblems(ctx, db, sharedTables, e.tableArray, e.listed.Tenant)
}

// queryProblems takes a query that gives a sentence for each problem.
func queryProblems(ctx context.Context, db *sql.DB, query string, args ...string) ([]error, error) {
	rows, err := catalog.Query(ctx, db, query, args...)
	if err != nil {
		return nil, err
	}
	var problems []error
	for _, row := range rows {
		problems = append(problems, errors.New(row[0]))
	}
	return problems, nil
}

// findWrongGrants finds the tables of which the role can read more or less than the policy lists.
func (e *Engine) findWrongGrants(ctx context.Context, db *sql.DB) ([]error, error) {
	readable, err := catalog.TablesWhere(ctx, db, columnIsReadable)
	if err != nil {
		return nil, err
	}
	var problems []error
	for _, table := range readable {
		isSystems := table.Schema == syntax.BuiltInSchema || table.Schema == "information_schema"
		extra := columnsNotIn(e.listed.Tables, table)
		if len(extra) > 0 && !isSystems {
			problems = append(problems, fmt.Errorf("the role can read more of %s.%s than the policy lists: %s", table.Schema, table.Name, strings.Join(extra, ", ")))
		}
	}
	for _, table := range e.listed.Tables {
		lacking := columnsNotIn(readable, table)
		if len(lacking) > 0 {
			problems = append(problems, fmt.Errorf("the role cannot read these columns of %s.%s: %s", table.Schema, table.Name, strings.Join(lacking, ", ")))
		}
	}
	return problems, nil
}

// columnsNotIn returns the columns of a table that the table of its name among others lacks.
func columnsNotIn(others []allowlist.Table, table allowlist.Table) []string {
	other, _ := dialect.Find(others, table.Schema, table.Name, catalog.SameName)
	return catalog.SameName.Without(table.Columns, other.Columns)
}

// findDrift finds the tables whose columns are not the policy's, or show a hidden column's data.
func (e *Engine) findDrift(ctx context.Context, db *sql.DB) ([]error, error) {
	live, err := catalog.TablesWhere(ctx, db, "true")
	if err != nil {
		return nil, err
	}
	lineage, err := catalog.ReadLineage(ctx, db, live)
	if err != nil {
		return nil, err
	}
	drifted := dialect.Drift(e.listed.Tables, live, catalog.SameName)
	exposed := lineage.Exposed(e.listed, catalog.SameName)
	return append(drifted, exposed...), nil
}

// tryTables reads no rows from each table, since a view can need grants on what is beneath it.
func (e *Engine) tryTables(ctx context.Context, db *sql.DB) error {
	const anyTenant = "0" // which a policy can cast to an integer
	keepNone := func([]any) bool { return false }
	var problems []error
	for _, table := range e.listed.Tables {
		trial := allowlist.Run{Query: "SELECT FROM " + quotedName(table) + " LIMIT 0", Tenant: anyTenant, Timeout: time.Minute}
		_, err := e.run(ctx, db, trial, keepNone)
		isRejection := sinksafe.Code(err) != ""
		if err != nil && !isRejection {
			problems = append(problems, fmt.Errorf("the role cannot read %s.%s: %w", table.Schema, table.Name, err))
		}
	}
	return errors.Join(problems...)
}
