package engine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/catalog"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// tenantViews has the views that call the tenant's function, themselves or through others. That function
// is never defined, since not every driver could remove it again. Instead a CTE stands in for each
// of these views, with a parameter in the place of the call. All the names are folded.
type tenantViews struct {
	cteOf   map[string]string
	beneath map[string][]string // for each listed view, those that reading it involves, with itself
}

func (v tenantViews) has(name string) bool { return v.cteOf[name] != "" }

// standInFor returns the CTEs that a query needs, and the query so that its names resolve to them.
func (v tenantViews) standInFor(query sqltext.Text) (sqltext.Text, []string) {
	var ctes []string
	for listed, views := range v.beneath {
		if !query.Mentions(listed) {
			continue
		}
		for _, name := range views {
			ctes = dialect.AppendNew(ctes, v.cteOf[name])
		}
	}
	if len(ctes) == 0 {
		return query, nil
	}
	unqualified, _ := query.WithoutSchemaOf(v.has).OneQuery()
	return unqualified, ctes
}

// findTenantViews also returns a problem for each listed table that could show another tenant's rows.
func (e *Engine) findTenantViews(live *catalog.Database) (_ tenantViews, problems []error, err error) {
	function := e.listed.Tenant
	if function == "" {
		return tenantViews{}, nil, nil
	}
	views := tenantViews{cteOf: map[string]string{}, beneath: map[string][]string{}}
	var involved []string
	for _, table := range e.listed.Tables {
		beneath, err := viewsThatCall(live, table.Name, function)
		switch {
		case errors.Is(err, sqlite3.ERROR):
			problems = append(problems, fmt.Errorf("%s cannot be read: %s", table.Name, private.Message(err)))
		case err != nil:
			return tenantViews{}, nil, err
		case len(beneath) == 0:
			problems = append(problems, fmt.Errorf("%s does not use %s(), so every tenant sees all of it", table.Name, function))
		}
		views.beneath[sqltext.Fold(table.Name)] = beneath
		for _, name := range beneath {
			involved = dialect.AppendNew(involved, name)
		}
	}

	isInvolved := func(name string) bool { return sqltext.HasName(involved, name) }
	for _, name := range involved {
		definition, _ := live.View(name)
		if definition.CallsOutsideBarrier(function) {
			problems = append(problems, fmt.Errorf("the view %s must end in LIMIT -1 OFFSET 0, or an error can show other tenants' values", name))
		}
		columns := strings.Join(dialect.Map(live.ColumnsOf(name), dialect.Quote), ",")
		body := definition.ViewForTenant(function, isInvolved)
		views.cteOf[name] = fmt.Sprintf("%s(%s) AS NOT MATERIALIZED (%s)", dialect.Quote(name), columns, body)
	}
	return views, problems, nil
}

// viewsThatCall returns the views that reading a table involves, and that lead to a call of a function.
func viewsThatCall(live *catalog.Database, table, function string) ([]string, error) {
	used, err := live.UsageOf(table)
	if err != nil || !sqltext.HasName(used.Functions, function) {
		return nil, err
	}
	var views []string
	for _, name := range used.Tables {
		if _, isView := live.View(name); !isView {
			continue
		}
		own, err := live.UsageOf(name)
		if err != nil {
			return nil, err
		}
		if sqltext.HasName(own.Functions, function) {
			views = append(views, name)
		}
	}
	return views, nil
}
