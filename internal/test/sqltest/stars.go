package sqltest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/sink"
)

// HideColumns hides some columns of each table, but never all.
func HideColumns(random *rand.Rand, all []allowlist.Table, rate float64) []allowlist.Table {
	var listed []allowlist.Table
	for _, table := range all {
		hiding := allowlist.Table{Schema: table.Schema, Name: table.Name}
		kept := random.IntN(len(table.Columns))
		for i, column := range table.Columns {
			if i != kept && random.Float64() < rate {
				hiding.Hidden = append(hiding.Hidden, column)
			} else {
				hiding.Columns = append(hiding.Columns, column)
			}
		}
		listed = append(listed, hiding)
	}
	return listed
}

var star = regexp.MustCompile(`(?i)(select|distinct|[,.])\s*\*|\btable\s|\bnatural\s`)

// HasStar reports whether a query seems to use columns that it does not name.
func HasStar(query string) bool { return star.MatchString(query) }

// SameRows compares two results in any order of rows. If the values vary, as a clock's do, only their number counts.
func SameRows(t testing.TB, want, got sink.Result, varies bool, query string) {
	t.Helper()
	assert.Equal(t, want.Columns, got.Columns, query)
	if varies {
		assert.Len(t, got.Rows, len(want.Rows), query)
		return
	}
	assert.Equal(t, sortedRows(want), sortedRows(got), query)
}

func sortedRows(result sink.Result) []string {
	rows := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = fmt.Sprintf("%#v", row)
	}
	slices.Sort(rows)
	return rows
}
