package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
)

// Load returns the named tables and views, with all of their columns visible. With
// no name, it returns all but SQLite's own.
//
// A column that is added later will be visible after the next Load. Where that is
// not wanted, write the tables out, and let Verify report the change.
func Load(ctx context.Context, db *sql.DB, names ...string) ([]allowlist.Table, error) {
	return load(ctx, db, func(all []allowlist.Table) ([]allowlist.Table, error) { return dialect.Pick(all, names, same) })
}

func (e *engine) Verify(ctx context.Context, db *sql.DB) error {
	live, err := load(ctx, db, func(all []allowlist.Table) ([]allowlist.Table, error) {
		return slices.DeleteFunc(all, func(t allowlist.Table) bool { return e.tables[fold(t.Name)] == nil }), nil
	})
	if err != nil {
		return err
	}
	problems := dialect.Drift(e.Tables, live, same)
	if e.Tenant != "" {
		problems = append(problems, withConn(ctx, db, func(c *sqlite3.Conn) error { return e.verifyTenancy(c, live) }))
	}
	return errors.Join(problems...)
}

var barrier = regexp.MustCompile(`\boffset\s+0\b`)

func (e *engine) verifyTenancy(c *sqlite3.Conn, listed []allowlist.Table) error {
	views, err := viewsOf(c)
	problems := []error{err}
	for _, view := range slices.Sorted(maps.Keys(views)) {
		if strings.Contains(views[view], fold(e.Tenant)) && !barrier.MatchString(views[view]) {
			problems = append(problems, fmt.Errorf("the view %s must end in LIMIT -1 OFFSET 0, or an error can show other tenants' values", view))
		}
	}
	for _, t := range listed {
		// What depends on the tenant's function does not compile without it.
		if stmt, _, err := c.Prepare("SELECT * FROM main." + dialect.Quote(t.Name)); err == nil {
			problems = append(problems, stmt.Close(), fmt.Errorf("%s does not use %s(), so every tenant sees all of it", t.Name, e.Tenant))
		}
	}
	return errors.Join(problems...)
}

// load asks for the columns of only the picked tables, since a broken view has none.
func load(ctx context.Context, db *sql.DB, pick func([]allowlist.Table) ([]allowlist.Table, error)) (tables []allowlist.Table, err error) {
	const names = `SELECT 'main', name, '' FROM main.sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name`
	if tables, err = dialect.Load(ctx, db, names); err == nil {
		tables, err = pick(tables)
	}
	if err == nil {
		err = withConn(ctx, db, func(c *sqlite3.Conn) (err error) {
			for i := 0; i < len(tables) && err == nil; i++ {
				tables[i].Columns, err = columnsIn(c, tables[i].Name)
			}
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("sqlite: %w", err)
	}
	return tables, nil
}

func columnsIn(c *sqlite3.Conn, table string) ([]string, error) {
	stmt, _, err := c.Prepare("SELECT * FROM main." + dialect.Quote(table))
	if err == nil {
		defer stmt.Close()
		return columnNames(stmt), nil
	}
	// A view may call the tenant's function, which exists only while a query runs.
	if m := missingName.FindStringSubmatch(message(err)); m != nil && m[1] == "function" {
		remove, err := defineTenant(c, m[2], "")
		if err != nil {
			return nil, err
		}
		defer remove()
		return columnsIn(c, table)
	}
	return nil, fmt.Errorf("%s: %w", table, err)
}
