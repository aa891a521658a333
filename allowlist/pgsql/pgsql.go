// Package pgsql is the Postgres dialect for allowlist.Tables.
//
//	tables, err := pgsql.Load(ctx, db, "orders", "customers")
//	policy, err := allowlist.NewTables(pgsql.Dialect(), tables, allowlist.WithHidden("customers.email"))
//	err = policy.Verify(ctx, db)
//
// It reads queries with Postgres's own grammar, through pg_query_go, and so needs
// cgo. It links v5 of that module, or v6 on macOS or with the build tag pgquery6.
//
// Queries may leave out one schema: public if a listed table is in it, and
// otherwise that of the first table.
package pgsql

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/pgbatch"
)

const (
	public  = "public"
	builtIn = "pg_catalog"

	maxNameBytes = 63 // Postgres cuts a longer name short
)

// Dialect returns the dialect of Postgres.
func Dialect() allowlist.Dialect { return postgres{} }

type postgres struct{}

// A name is that of a table, a function, an operator or a type.
type name struct{ schema, name string }

func (n name) quoted() string { return dialect.Quote(n.schema) + "." + dialect.Quote(n.name) }

type engine struct {
	allowlist.Catalog
	home    string // the schema of unqualified tables
	columns map[name][]column
	added   map[name]bool
	shown   []allowlist.Table // as a query would spell them

	tableNames string // an array of every listed table, with its schema
}

// Only a name with a dot is free for applications to set.
var customSetting = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$`)

func (postgres) Compile(c allowlist.Catalog) (allowlist.Engine, error) {
	if c.Tenant != "" && !customSetting.MatchString(c.Tenant) {
		return nil, errors.New(`the tenant's setting needs a name such as "app.tenant"`)
	}
	e := &engine{Catalog: c, columns: map[name][]column{}, added: map[name]bool{}}
	for i := range c.Tables {
		t := &c.Tables[i]
		if t.Schema = cmp.Or(t.Schema, public); i == 0 || t.Schema == public {
			e.home = t.Schema
		}
	}
	var quotedNames []string
	for _, t := range c.Tables {
		if err := e.add(t); err != nil {
			return nil, fmt.Errorf("table %q: %w", t.Name, err)
		}
		quotedNames = append(quotedNames, name{t.Schema, t.Name}.quoted())
	}
	for i := range c.Hidden {
		c.Hidden[i].Schema = cmp.Or(c.Hidden[i].Schema, public)
	}
	for _, function := range c.Functions {
		e.added[qualified(strings.Split(function, "."))] = true
	}
	e.tableNames = pgbatch.Array(quotedNames)
	return e, nil
}

func (e *engine) add(t allowlist.Table) error {
	key, all := name{t.Schema, t.Name}, slices.Concat(t.Columns, t.Hidden)
	if e.columns[key] != nil {
		return errors.New("it is listed twice")
	}
	for i, c := range all {
		e.columns[key] = append(e.columns[key], column{name: c, hidden: i >= len(t.Columns)})
	}
	if slices.ContainsFunc(append(all, t.Schema, t.Name), func(n string) bool { return len(n) > maxNameBytes }) {
		return fmt.Errorf("a name is over Postgres's limit of %d bytes", maxNameBytes)
	}
	shown := allowlist.Table{Name: spell(t.Name), Columns: dialect.Each(t.Columns, spell)}
	if t.Schema != e.schemaOf(t.Name) {
		shown.Name = spell(t.Schema) + "." + shown.Name
	}
	e.shown = append(e.shown, shown)
	return nil
}

// schemaOf returns where the search path of Run finds an unqualified table.
func (e *engine) schemaOf(table string) string {
	if strings.HasPrefix(table, "pg_") {
		return builtIn
	}
	return e.home
}

func (e *engine) Describe() string { return dialect.Describe("PostgreSQL", e.shown) }

// qualified gives a name of more than two parts a schema that nothing has.
func qualified(parts []string) name {
	last := len(parts) - 1
	return name{strings.Join(parts[:last], "\x00"), parts[last]}
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// spell quotes a name if a query must.
func spell(name string) string {
	if plainName.MatchString(name) {
		if s, err := scan(name); err == nil && !slices.Contains([]string{"RESERVED_KEYWORD", "TYPE_FUNC_NAME_KEYWORD"}, s.Tokens[0].KeywordKind.String()) {
			return name
		}
	}
	return dialect.Quote(name)
}
