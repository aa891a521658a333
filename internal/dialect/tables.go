package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
)

// Quote returns name as a quoted identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Each returns what f makes of each name.
func Each(names []string, f func(string) string) []string {
	out := make([]string, len(names))
	for i, name := range names {
		out[i] = f(name)
	}
	return out
}

// Words returns the set of the words in a list.
func Words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// Describe takes tables whose names are spelt as a query would write them.
func Describe(product string, tables []allowlist.Table) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Write one read-only %s query. Name the columns that you need, from these tables:\n", product)
	for _, t := range tables {
		fmt.Fprintf(&b, "%s(%s)\n", t.Name, strings.Join(t.Columns, ", "))
	}
	return b.String()
}

// Pick returns the one table for each name, or all of them if there is no name.
func Pick(tables []allowlist.Table, names []string, same func(a, b string) bool) (picked []allowlist.Table, err error) {
	if len(names) == 0 {
		return tables, nil
	}
	for _, name := range names {
		found := slices.DeleteFunc(slices.Clone(tables), func(t allowlist.Table) bool {
			return !same(name, t.Name) && !same(name, t.Schema+"."+t.Name)
		})
		if len(found) == 0 {
			return nil, fmt.Errorf("the database has no table %q", name)
		} else if len(found) > 1 {
			return nil, fmt.Errorf("the table %q is in both %s and %s; give its schema", name, found[0].Schema, found[1].Schema)
		}
		picked = append(picked, found[0])
	}
	return picked, nil
}

// Drift returns a problem for each way in which live differs from listed.
func Drift(listed, live []allowlist.Table, same func(a, b string) bool) (problems []error) {
	without := func(names, others []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return slices.ContainsFunc(others, func(other string) bool { return same(name, other) })
		})
	}
	for _, t := range listed {
		i := slices.IndexFunc(live, func(l allowlist.Table) bool { return same(l.Schema, t.Schema) && same(l.Name, t.Name) })
		if i < 0 {
			problems = append(problems, fmt.Errorf("%s.%s does not exist", t.Schema, t.Name))
			continue
		}
		all := slices.Concat(t.Columns, t.Hidden)
		if extra := without(live[i].Columns, all); len(extra) > 0 {
			problems = append(problems, fmt.Errorf("%s.%s has columns that the policy neither lists nor hides: %s", t.Schema, t.Name, strings.Join(extra, ", ")))
		}
		if gone := without(all, live[i].Columns); len(gone) > 0 {
			problems = append(problems, fmt.Errorf("%s.%s lacks columns that the policy has: %s", t.Schema, t.Name, strings.Join(gone, ", ")))
		}
	}
	return problems
}
