// Package sqlite is the SQLite dialect for allowlist.Tables. It needs no cgo.
//
//	tables, err := sqlite.Load(ctx, db, "orders", "customers")
//	policy, err := allowlist.NewTables(sqlite.Dialect(), tables, allowlist.WithHidden("customers.email"))
//	err = policy.Verify(ctx, db)
//
// The check has SQLite itself compile the query against empty copies of the listed
// tables. Text in double quotes that names no column is a string, as models expect.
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
	"strings"
	"sync"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
)

const mainSchema = "main"

// Dialect returns the dialect of SQLite.
func Dialect() allowlist.Dialect { return sqlite{} }

type sqlite struct{}

type engine struct {
	allowlist.Catalog
	tables map[string]*allowlist.Table // by folded name
	shown  []allowlist.Table           // as a query would spell them

	mu   sync.Mutex
	idle []*shadows
}

func (sqlite) Compile(c allowlist.Catalog) (allowlist.Engine, error) {
	if c.Tenant != "" && (!plainName.MatchString(c.Tenant) || functions[fold(c.Tenant)]) {
		return nil, errors.New(`the tenant's function needs a new name such as "current_tenant"`)
	}
	e := &engine{Catalog: c, tables: map[string]*allowlist.Table{}}
	e.Functions = dialect.Each(e.Functions, fold)
	for i := range e.Tables {
		t := &e.Tables[i]
		if t.Schema = fold(cmp.Or(t.Schema, mainSchema)); t.Schema != mainSchema {
			return nil, fmt.Errorf("table %q: only the schema main can be listed", t.Name)
		}
		e.tables[fold(t.Name)] = t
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

func (e *engine) Describe() string { return dialect.Describe("SQLite", e.shown) }

func (*engine) Grants(string) (string, error) {
	return "", errors.New("sqlite: there are no roles; open the database with mode=ro instead")
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// fold lowers ASCII letters alone, as SQLite does to compare names.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

func same(a, b string) bool { return len(a) == len(b) && fold(a) == fold(b) }

func contains(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return same(n, name) })
}
