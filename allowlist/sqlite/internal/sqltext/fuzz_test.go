package sqltext

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// FuzzDefinition reads any text as a CREATE statement, since a database's file can hold one that
// this SQLite never wrote.
func FuzzDefinition(f *testing.F) {
	for _, seed := range []string{
		"CREATE TABLE t ( -- a\n x /* b */ CHECK (x IN ('a', \"b\")), -- c\n y AS (x))",
		"CREATE VIEW v(a) /* d */ AS SELECT main.w.a FROM main.w WHERE f() LIMIT -1 OFFSET 0",
		"CREATE VIRTUAL TABLE t USING fts5(a UNINDEXED, content = 'u')",
		"CREATE TABLE t (", "CREATE VIEW v AS", "CHECK (a IN (",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, definition string) {
		text := Read(definition)
		assert.NotPanics(t, func() {
			text.Enums()
			text.Comments()
			text.ViewComment()
			text.Module()
			text.GeneratedColumns()
			text.ViewForTenant("f", func(string) bool { return true })
		})
	})
}
