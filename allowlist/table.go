package allowlist

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Table is a table or a view that a model may query. Its names are spelt as the
// database's catalogue has them, without quotes.
type Table struct {
	// Schema may be empty for "public" on Postgres and "main" on SQLite.
	Schema, Name string
	// Columns may be used and Hidden may not. Together they must be all of the
	// table's columns, or * would show the rest; [Tables.Verify] checks that.
	Columns, Hidden []string
}

// A TablesOption changes what [Tables] accepts.
type TablesOption struct{ apply func(*Catalog) error }

// WithHidden hides columns, each written as "table.column" or "schema.table.column".
// It suits tables that were loaded from the database. A name that matches no
// column is an error.
func WithHidden(columns ...string) TablesOption {
	return TablesOption{func(c *Catalog) error {
		for _, name := range columns {
			found := false
			for i := range c.Tables {
				found = c.Tables[i].hide(name) || found
			}
			if !found {
				return fmt.Errorf("there is no column %q to hide", name)
			}
		}
		return nil
	}}
}

// WithFunctions lets queries call more functions, each named as a query would
// write it: "similarity" or "geo.distance". On Postgres, a name also allows the
// type or the operator that has it, such as "vector" or "<=>".
//
// The check cannot see what a function reads or does.
func WithFunctions(names ...string) TablesOption {
	return TablesOption{func(c *Catalog) error {
		c.Functions = append(c.Functions, names...)
		return vetNames(names)
	}}
}

// WithTenant makes every query run for the tenant that its permit names; see
// sink.SQL's AllowTenantSelect. The database reads the tenant under this name, and
// must itself keep the rows apart. On Postgres the name is a setting for row-level
// security, such as "app.tenant". On SQLite it is a function for views to call,
// such as "current_tenant".
func WithTenant(name string) TablesOption {
	return TablesOption{func(c *Catalog) error {
		c.Tenant = name
		return vetNames([]string{name})
	}}
}

func (t *Table) hide(name string) bool {
	named := func(column string) bool {
		return name == t.Name+"."+column || name == t.Schema+"."+t.Name+"."+column
	}
	if i := slices.IndexFunc(t.Columns, named); i >= 0 {
		t.Hidden = append(t.Hidden, t.Columns[i])
		t.Columns = slices.Delete(t.Columns, i, i+1)
	}
	return slices.ContainsFunc(t.Hidden, named)
}

func (t *Table) vet() error {
	if len(t.Columns) == 0 {
		return errors.New("it has no column that may be used; list some, or leave the table out")
	}
	all := slices.Concat(t.Columns, t.Hidden)
	slices.Sort(all)
	for i := 1; i < len(all); i++ {
		if all[i] == all[i-1] {
			return fmt.Errorf("the column %q is listed twice", all[i])
		}
	}
	return vetNames(append(all, t.Name, t.Schema+t.Name))
}

func vetNames(names []string) error {
	for _, name := range names {
		if name == "" || !isText(name) {
			return fmt.Errorf("%q is not a name", name)
		}
	}
	return nil
}

// isText reports whether a parser written in C would see all of s, and as Go does.
func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }
