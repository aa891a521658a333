// Package sqlite is the SQLite dialect for allowlist.Tables. It needs no cgo.
//
//	tables, err := sqlite.Load(ctx, db, "orders", "customers")
//	policy, err := allowlist.NewTables(sqlite.Dialect(), tables, allowlist.WithHidden("customers.email"))
//	err = policy.Verify(ctx, db)
//
// The check has SQLite itself compile the query against empty copies of the listed
// tables. Text in double quotes is a name. Only where it names no column, and is compared
// with one, is it a string, as models expect of status = "paid".
//
// The database must be opened with github.com/ncruces/go-sqlite3/driver. While a
// query runs, the sink puts its own authorizer on the connection, and then removes
// it. A pool that has an authorizer of its own must not be shared with the sink.
package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/sqlitetext"
)

const mainSchema = "main"

// Dialect returns the dialect of SQLite.
func Dialect() allowlist.Dialect { return sqlite{} }

type sqlite struct{}

type engine struct {
	allowlist.Catalog
	tables  map[string]*allowlist.Table // by folded name
	columns map[string]bool             // the visible ones of all tables, folded
	shown   []allowlist.Table           // as a query would spell them

	mu   sync.Mutex
	idle []*shadows
}

func (sqlite) Compile(c allowlist.Catalog) (allowlist.Engine, error) {
	if c.Tenant != "" && (!plainName.MatchString(c.Tenant) || functions[fold(c.Tenant)]) {
		return nil, errors.New(`the tenant's function needs a new name such as "current_tenant"`)
	}
	e := &engine{Catalog: c, tables: map[string]*allowlist.Table{}, columns: map[string]bool{}}
	e.Functions = dialect.Each(e.Functions, fold)
	for i := range e.Tables {
		t := &e.Tables[i]
		if t.Schema = fold(cmp.Or(t.Schema, mainSchema)); t.Schema != mainSchema {
			return nil, fmt.Errorf("table %q: only the schema main can be listed", t.Name)
		}
		e.tables[fold(t.Name)] = t
		for _, column := range t.Columns {
			e.columns[fold(column)] = true
		}
	}
	for i := range e.Hidden {
		e.Hidden[i].Schema = mainSchema
	}
	s, err := e.borrow()
	if err != nil {
		return nil, err
	}
	for _, t := range e.Tables {
		e.shown = append(e.shown, allowlist.Table{Name: s.visible.spell(t.Name), Columns: dialect.Each(t.Columns, s.visible.spell)})
	}
	e.giveBack(s)
	return e, nil
}

func (e *engine) isColumn(folded string) bool { return e.columns[folded] }

func (e *engine) Describe() string { return dialect.Describe("SQLite", e.shown) }

func (*engine) Grants(string) (string, error) {
	return "", errors.New("sqlite: there are no roles; open the database with mode=ro instead")
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func fold(name string) string { return sqlitetext.Fold(name) }

func same(a, b string) bool { return len(a) == len(b) && fold(a) == fold(b) }

func contains(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return same(n, name) })
}
