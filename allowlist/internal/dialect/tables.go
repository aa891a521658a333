package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/sqlwords"
)

// Pick returns the one table for each name, or all of them if there is no name. It drops each
// comment that names a table which is left out.
func Pick(tables []allowlist.Table, names []string, same SameName) ([]allowlist.Table, error) {
	if len(names) == 0 {
		return tables, nil
	}
	var picked []allowlist.Table
	for _, name := range names {
		found := tablesNamed(tables, name, same)
		if len(found) == 0 {
			return nil, fmt.Errorf("the database has no table %q", name)
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("the table %q is in both %s and %s; give its schema", name, found[0].Schema, found[1].Schema)
		}
		picked = append(picked, found[0])
	}
	return withoutMentions(picked, namesLeftOut(tables, picked)), nil
}

// namesLeftOut returns the names that some of all the tables have, and none of those picked.
func namesLeftOut(all, picked []allowlist.Table) []string {
	isPicked := map[string]bool{}
	for _, table := range picked {
		isPicked[table.Name] = true
	}
	var names []string
	for _, table := range all {
		if !isPicked[table.Name] {
			names = append(names, table.Name)
		}
	}
	return names
}

// withoutMentions drops the comments that have one of the names.
func withoutMentions(tables []allowlist.Table, names []string) []allowlist.Table {
	unlisted := sqlwords.NewSet(names...)
	for i := range tables {
		table := &tables[i]
		if unlisted.In(table.Comment) {
			table.Comment = ""
		}
		for column, details := range table.Details {
			if unlisted.In(details.Comment) {
				details.Comment = ""
				table.Details[column] = details
			}
		}
	}
	return tables
}

// tablesNamed returns the tables that "table" or "schema.table" could mean.
func tablesNamed(tables []allowlist.Table, name string, same SameName) []allowlist.Table {
	var found []allowlist.Table
	for _, table := range tables {
		if same(name, table.Name) || same(name, table.Schema+"."+table.Name) {
			found = append(found, table)
		}
	}
	return found
}

// Find returns the table that has a schema and a name, and reports whether there is one.
func Find(tables []allowlist.Table, schema, name string, same SameName) (allowlist.Table, bool) {
	for _, table := range tables {
		if same(table.Name, name) && same(table.Schema, schema) {
			return table, true
		}
	}
	return allowlist.Table{}, false
}

// Drift returns a problem for each way in which the database's live tables differ from the listed ones.
func Drift(listed, live []allowlist.Table, same SameName) []error {
	var problems []error
	for _, table := range listed {
		name := table.Schema + "." + table.Name
		actual, exists := Find(live, table.Schema, table.Name, same)
		if !exists {
			problems = append(problems, fmt.Errorf("%s does not exist", name))
			continue
		}

		expected := slices.Concat(table.Columns, table.Hidden)
		extra := same.Without(actual.Columns, expected)
		if len(extra) > 0 {
			problems = append(problems, fmt.Errorf("%s has columns that the policy neither lists nor hides: %s", name, strings.Join(extra, ", ")))
		}
		missing := same.Without(expected, actual.Columns)
		if len(missing) > 0 {
			problems = append(problems, fmt.Errorf("%s lacks columns that the policy has: %s", name, strings.Join(missing, ", ")))
		}
	}
	return problems
}
