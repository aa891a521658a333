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
	for _, tables := range [][]allowlist.Table{
		nil, {{Name: "a"}}, {{Columns: []string{"b"}}}, {{Name: "a", Columns: []string{"b\x00"}}}, {{Name: "a", Columns: []string{"b"}, Hidden: []string{"b"}}},
	} {
		_, err := allowlist.NewTables(new(recorder), tables)
		require.Error(t, err, tables)
	}
	for i, opt := range []allowlist.TablesOption{allowlist.WithHidden("a.typo"), allowlist.WithHidden("a.b"), allowlist.WithTenant(""), allowlist.WithFunctions("")} {
		_, err := allowlist.NewTables(new(recorder), []allowlist.Table{{Name: "a", Columns: []string{"b"}}}, opt)
		require.Error(t, err, i)
	}
	_, err := allowlist.Tables{}.Check("SELECT 1")
	testenv.Refused(t, err, sinksafe.CodeNoProof)
}
