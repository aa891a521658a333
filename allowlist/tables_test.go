package allowlist_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// A recorder is a dialect that keeps its catalog. The real ones have their own tests.
type recorder struct{ allowlist.Catalog }

func (r *recorder) Compile(c allowlist.Catalog) (allowlist.Engine, error) {
	r.Catalog = c
	return nil, nil
}

func TestTablesHideInACopy(t *testing.T) {
	var d recorder
	given := []allowlist.Table{{Name: "notes", Columns: []string{"secret", "id"}}}
	allowlist.MustTables(&d, given, allowlist.WithHidden("notes.secret", "notes.secret"))
	assert.Equal(t, []allowlist.Table{{Name: "notes", Columns: []string{"id"}, Hidden: []string{"secret"}}}, d.Tables)
	assert.Equal(t, []string{"secret", "id"}, given[0].Columns)
}

func TestBadTables(t *testing.T) {
	one := []allowlist.Table{{Name: "a", Columns: []string{"b"}}}
	with := func(opt allowlist.TablesOption) []allowlist.TablesOption { return []allowlist.TablesOption{opt} }
	for _, row := range []struct {
		name   string
		tables []allowlist.Table
		opts   []allowlist.TablesOption
		want   string
	}{
		{"no table", nil, nil, "at least one table"},
		{"no column", []allowlist.Table{{Name: "a"}}, nil, "no column that may be used"},
		{"no name", []allowlist.Table{{Columns: []string{"b"}}}, nil, "a name is empty"},
		{"a NUL in a column", []allowlist.Table{{Name: "a", Columns: []string{"b\x00"}}}, nil, "has a NUL"},
		{"a NUL in a schema", []allowlist.Table{{Schema: "\x00", Name: "a", Columns: []string{"b"}}}, nil, "has a NUL"},
		{"both visible and hidden", []allowlist.Table{{Name: "a", Columns: []string{"b"}, Hidden: []string{"b"}}}, nil, "listed twice"},
		{"a typo in a hidden name", one, with(allowlist.WithHidden("a.typo")), "no column \"a.typo\" to hide"},
		{"the only column is hidden", one, with(allowlist.WithHidden("a.b")), "no column that may be used"},
		{"a tenant with no name", one, with(allowlist.WithTenant("")), "a name is empty"},
		{"a function with no name", one, with(allowlist.WithFunctions("")), "a name is empty"},
	} {
		t.Run(row.name, func(t *testing.T) {
			_, err := allowlist.NewTables(new(recorder), row.tables, row.opts...)
			require.ErrorContains(t, err, row.want)
		})
	}
}

func TestTheZeroTablesAcceptsNothing(t *testing.T) {
	_, err := allowlist.Tables{}.Check("SELECT 1")
	testenv.Refused(t, err, sinksafe.CodeNoProof)
}
