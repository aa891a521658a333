package sqlite_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func TestNoQueryRunsWithoutIsolation(t *testing.T) {
	const (
		filtered = "SELECT item FROM orders WHERE tenant = current_tenant()"
		barrier  = filtered + " LIMIT -1 OFFSET 0"
	)
	mine := allowlist.MustTables(sqlite.Dialect(), []allowlist.Table{{Name: "mine", Columns: []string{"item"}}}, allowlist.WithTenant("current_tenant"))
	query := must.Get(mine.Check("SELECT item FROM mine"))
	for _, row := range []struct{ name, replacement, problem string }{
		{"a table", "CREATE TABLE mine AS SELECT item FROM orders", "mine does not use current_tenant()"},
		{"a view with no filter", "CREATE VIEW mine AS SELECT item FROM orders /* current_tenant() */ LIMIT -1 OFFSET 0", "mine does not use current_tenant()"},
		{"a view with no barrier", "CREATE VIEW mine AS " + filtered, "the view mine must end in"},
		{"a barrier in a comment", "CREATE VIEW mine AS " + filtered + " /* OFFSET 0 */ AND 1", "the view mine must end in"},
		{"a barrier beneath the filter", "CREATE VIEW mine AS SELECT item FROM (SELECT * FROM orders LIMIT -1 OFFSET 0) WHERE tenant = current_tenant()", "the view mine must end in"},
		{"a view beneath with no barrier", "CREATE VIEW own AS " + filtered + "; CREATE VIEW mine AS SELECT * FROM own", "the view own must end in"},

		{"a barrier in a subquery", "CREATE VIEW mine AS SELECT * FROM (" + barrier + ")", ""},
		{"a barrier in a view beneath", "CREATE VIEW own AS " + barrier + "; CREATE VIEW mine AS SELECT * FROM own", ""},
		{"another view with no barrier", "CREATE VIEW other AS " + filtered + "; CREATE VIEW mine AS " + barrier + " -- mine\n", ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			db := open(t, "CREATE TABLE orders (tenant, item); INSERT INTO orders VALUES ('a', 1), ('b', 2); CREATE VIEW mine AS "+barrier)
			s := sink.NewSQL(db)
			grant := capability.New(s.AllowTenantSelect(mine, "a"))
			require.NoError(t, errOf(s.Select(t.Context(), grant, query)))

			must.Get(db.Exec("DROP VIEW mine; " + row.replacement))
			result, err := s.Select(t.Context(), grant, query)
			if row.problem == "" {
				require.NoError(t, err)
				assert.Equal(t, [][]any{{int64(1)}}, result.Rows)
				assert.NoError(t, mine.Verify(t.Context(), db))
				return
			}
			assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeUnavailable).Detail, row.problem)
			assert.ErrorContains(t, mine.Verify(t.Context(), db), row.problem)
		})
	}
}
