package engine

import (
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/rawconn"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// requireIsolation refuses to go on unless the database keeps tenants apart.
func (e *Engine) requireIsolation(conn *sqlite3.Conn, views map[string]string) error {
	problems, err := e.findSharedTables(conn, views)
	if err != nil {
		return err
	}
	if len(problems) > 0 {
		return dialect.NoIsolation(errors.Join(problems...).Error())
	}
	return nil
}

// verifyTenants returns the problems that would make Run refuse every query.
func (e *Engine) verifyTenants(conn *sqlite3.Conn) (problems []error, err error) {
	if e.listed.Tenant == "" {
		return nil, nil
	}
	views, err := catalog.Views(conn)
	if err != nil {
		return nil, err
	}
	remove, err := rawconn.DefineConstant(conn, e.listed.Tenant, "")
	if err != nil {
		return nil, err
	}
	defer remove()
	return e.findSharedTables(conn, views)
}

// findSharedTables returns a problem for each listed table that could show another tenant's rows.
// The tenant's function must be defined.
func (e *Engine) findSharedTables(conn *sqlite3.Conn, views map[string]string) ([]error, error) {
	function := e.listed.Tenant
	var problems []error
	judged := map[string]bool{}
	for _, table := range e.listed.Tables {
		used, err := catalog.UsageOf(conn, table.Name)
		if errors.Is(err, sqlite3.ERROR) {
			problems = append(problems, fmt.Errorf("%s cannot be read: %s", table.Name, rawconn.Message(err)))
			continue
		}
		if err != nil {
			return nil, err
		}

		if !sqltext.HasName(used.Functions, function) {
			problems = append(problems, fmt.Errorf("%s does not use %s(), so every tenant sees all of it", table.Name, function))
		}
		for _, name := range used.Tables {
			definition, isView := views[name]
			if !isView || judged[name] {
				continue
			}
			judged[name] = true
			if sqltext.Read(definition).CallsOutsideBarrier(function) {
				problems = append(problems, fmt.Errorf("the view %s must end in LIMIT -1 OFFSET 0, or an error can show other tenants' values", name))
			}
		}
	}
	return problems, nil
}
