package catalog

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// Whatever a column is called, it is read back from the definitions that a server prints.
func FuzzDefinitions(f *testing.F) {
	for _, name := range []string{"total", "a`b", "a\n  `b` int", ") AS select 1 AS ", "it's, (x)"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if name == "" || !utf8.ValidString(name) || strings.Contains(name, "\x00") { // no server has such a name
			return
		}
		column := syntax.Quote(name)

		query := "select (1) AS " + column + ",2 AS `last` from `t`"
		view := viewDefinition.FindStringSubmatch("CREATE ALGORITHM=MERGE DEFINER=`a`@`b` SQL SECURITY DEFINER VIEW " + column + " (" + column + ",`last`) AS " + query)
		require.NotNil(t, view)
		require.Equal(t, []string{name, "last"}, namesIn(view[1]))
		require.Equal(t, query, view[2])
		require.Equal(t, []string{name, "last"}, outputNames(query))

		var names []string
		for _, parts := range columnDefinition.FindAllStringSubmatch("CREATE TABLE `t` (\n  "+column+" int,\n  `last` int AS ("+column+")\n) ENGINE=InnoDB", -1) {
			names = append(names, syntax.Unquote(parts[1]))
		}
		require.Equal(t, []string{name, "last"}, names)
	})
}
