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
	// Sources gives, for a column, the other columns whose data it holds, as a partition
	// holds its parent's. If one of them is hidden, so is the column. A dialect's Load
	// fills it in.
	Sources map[string][]Column
}

// A Column names a column of a table. Among [Table.Sources] the zero Column stands for
// every column, since statistics can hold samples of any.
type Column struct{ Schema, Table, Name string }

// A TablesOption changes what [Tables] accepts.
type TablesOption struct{ apply func(*Catalog) error }

// WithHidden hides columns, each written as "table.column" or "schema.table.column".
// It suits tables that were loaded from the database. A name that matches no
// column is an error.
//
// A loaded column that holds a hidden column's data is hidden with it; see
// [Table.Sources]. A table that is left with no other column is not listed.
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
//
// Before each query the sink checks that every listed table is set up for that, and
// refuses the query if one is not.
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

// hiddenColumns returns the hidden columns of all the tables.
func hiddenColumns(tables []Table) []Column {
	var hidden []Column
	for _, t := range tables {
		for _, name := range t.Hidden {
			hidden = append(hidden, Column{t.Schema, t.Name, name})
		}
	}
	return hidden
}

// hideCopies hides each column that holds the data of a hidden one.
func (t *Table) hideCopies(hidden []Column) {
	isHidden := func(source Column) bool { return slices.ContainsFunc(hidden, source.covers) }
	var visible []string
	for _, name := range t.Columns {
		if slices.ContainsFunc(t.Sources[name], isHidden) {
			t.Hidden = append(t.Hidden, name)
		} else {
			visible = append(visible, name)
		}
	}
	t.Columns = visible
}

// covers reports whether c is or stands for a listed column, whose schema may be left out.
func (c Column) covers(listed Column) bool {
	if listed.Schema == "" {
		listed.Schema = c.Schema
	}
	return c == listed || c == Column{}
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
