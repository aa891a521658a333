package allowlist_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/sink"
)

// This file imports nothing internal, since it stands for a dialect in a user's own module.

// A tinyDialect knows one table, and one kind of query: "GET column".
type tinyDialect struct{ values map[string][]string }

func (d tinyDialect) Compile(c allowlist.Catalog) (allowlist.Engine, error) {
	return tinyEngine{visible: c.Tables[0].Columns, values: d.values}, nil
}

type tinyEngine struct {
	visible []string
	values  map[string][]string
}

func (e tinyEngine) Check(query string) error {
	column, isQuery := strings.CutPrefix(query, "GET ")
	if !isQuery || !slices.Contains(e.visible, column) {
		return &sinksafe.Rejection{Code: sinksafe.CodeNotListed, Reason: e.Describe()}
	}
	return nil
}

func (e tinyEngine) Run(_ context.Context, _ *sql.DB, r allowlist.Run, keep func([]any) bool) ([]string, error) {
	if !r.Granted() {
		return nil, &sinksafe.Rejection{Code: sinksafe.CodeNotGranted, Reason: "use a sink"}
	}
	column := strings.TrimPrefix(r.Query, "GET ")
	for _, value := range e.values[column] {
		if !keep([]any{r.Tenant + value}) {
			break
		}
	}
	return []string{column}, nil
}

func (e tinyEngine) Describe() string                    { return "GET one of " + strings.Join(e.visible, ", ") }
func (tinyEngine) Grants(string) (string, error)         { return "", errors.ErrUnsupported }
func (tinyEngine) Verify(context.Context, *sql.DB) error { return nil }

// noServer makes a pool that the tiny dialect has no use for.
type noServer struct{}

func (noServer) Connect(context.Context) (driver.Conn, error) { return nil, errors.ErrUnsupported }
func (noServer) Driver() driver.Driver                        { return nil }

func TestADialectOfAUsersOwn(t *testing.T) {
	dialect := tinyDialect{map[string][]string{"name": {"/ann", "/bob", "/cy"}, "email": {"hidden"}}}
	people := []allowlist.Table{{Name: "people", Columns: []string{"name", "email"}}}
	policy, err := allowlist.NewTables(dialect, people, allowlist.WithHidden("people.email"), allowlist.WithTenant("tenant"))
	require.NoError(t, err)
	pool := sql.OpenDB(noServer{})
	defer pool.Close()
	db := sink.NewSQL(pool, sink.WithMaxRows(2))
	query, err := policy.Check("GET name")
	require.NoError(t, err)

	t.Run("runs under a grant, with the sink's tenant and limits", func(t *testing.T) {
		result, err := db.Select(t.Context(), capability.New(db.AllowTenantSelect(policy, "acme")), query)
		require.NoError(t, err)
		assert.Equal(t, []string{"name"}, result.Columns)
		assert.Equal(t, [][]any{{"acme/ann"}, {"acme/bob"}}, result.Rows)
		assert.True(t, result.Truncated)
		assert.Contains(t, result.Note, "ORDER BY and LIMIT 2, adding 2 to OFFSET")
	})
	t.Run("describes its tables all together", func(t *testing.T) {
		described, err := policy.DescribeTable("people")
		require.NoError(t, err)
		assert.Equal(t, "GET one of name", described)
		assert.Equal(t, "GET one of name\n", policy.ListTables())
	})
	t.Run("does not run without one", func(t *testing.T) {
		_, err := db.Select(t.Context(), capability.New(), query)
		assert.Equal(t, sinksafe.CodeNotGranted, sinksafe.Code(err))
	})
	t.Run("does not run outside the sink", func(t *testing.T) {
		engine, err := dialect.Compile(allowlist.Catalog{Tables: people})
		require.NoError(t, err)
		_, err = engine.Run(t.Context(), pool, allowlist.Run{Query: "GET email"}, nil)
		assert.Equal(t, sinksafe.CodeNotGranted, sinksafe.Code(err))
	})
	t.Run("is told what is hidden", func(t *testing.T) {
		_, err := policy.Check("GET email")
		assert.EqualError(t, err, "GET one of name")
	})
}
