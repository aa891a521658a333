package sqlite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/sqlitetext"
)

func defineTenant(c *sqlite3.Conn, function, tenant string) (remove func(), err error) {
	return defineFunction(c, function, 0, func(call sqlite3.Context, _ ...sqlite3.Value) { call.ResultText(tenant) })
}

// sharedTables returns a problem for each listed table that could show another tenant's rows.
// The tenant's function must be defined.
func (e *engine) sharedTables(c *sqlite3.Conn, views map[string]string) ([]error, error) {
	var problems []error
	var reached []string
	for _, t := range e.Tables {
		used, err := usageOf(c, t.Name)
		if errors.Is(err, sqlite3.ERROR) {
			problems = append(problems, fmt.Errorf("%s cannot be read: %s", t.Name, message(err)))
			continue
		}
		if err != nil {
			return nil, err
		}
		if !contains(used.functions, e.Tenant) {
			problems = append(problems, fmt.Errorf("%s does not use %s(), so every tenant sees all of it", t.Name, e.Tenant))
		}
		for _, view := range used.tables {
			if slices.Contains(reached, view) {
				continue
			}
			reached = append(reached, view)
			if sqlitetext.Read(views[view]).CallsOutsideBarrier(e.Tenant) {
				problems = append(problems, fmt.Errorf("the view %s must end in LIMIT -1 OFFSET 0, or an error can show other tenants' values", view))
			}
		}
	}
	return problems, nil
}

// requireIsolation refuses to go on unless the database keeps tenants apart.
func (e *engine) requireIsolation(c *sqlite3.Conn, views map[string]string) error {
	problems, err := e.sharedTables(c, views)
	if len(problems) > 0 {
		return dialect.NoIsolation(errors.Join(problems...).Error())
	}
	return err
}

// verifyTenancy returns the problems that would make Run refuse every query.
func (e *engine) verifyTenancy(c *sqlite3.Conn) ([]error, error) {
	views, err := viewsOf(c)
	if err != nil {
		return nil, err
	}
	remove, err := defineTenant(c, e.Tenant, "")
	if err != nil {
		return nil, err
	}
	defer remove()
	return e.sharedTables(c, views)
}
