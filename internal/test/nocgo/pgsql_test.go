//go:build !cgo

package nocgo

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
)

func TestPostgresSaysThatItNeedsCgo(t *testing.T) {
	const want = "the Postgres dialect is unavailable: it needs cgo"

	_, err := pgsql.Load(t.Context(), nil) // it fails before it uses the pool
	assert.ErrorContains(t, err, want)

	_, err = allowlist.NewTables(pgsql.Dialect(), []allowlist.Table{{Name: "notes", Columns: []string{"id"}}})
	assert.ErrorContains(t, err, want)
	assert.ErrorContains(t, err, "CGO_ENABLED=1")
}
