package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestEachTenantSeesItsOwnRows(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), *pgtest.New(t, "REVOKE CREATE ON SCHEMA public FROM PUBLIC").Config, &out))
	assert.Contains(t, out.String(), `acme    allowed  {"columns":["customer","cents"],"rows":[["Ann",1200],["Ben",800]],"truncated":false}`)
	assert.Contains(t, out.String(), `globex  allowed  {"columns":["customer","cents"],"rows":[["Cho",9900]],"truncated":false}`)
	assert.Equal(t, 4, strings.Count(out.String(), "refused  not_listed"))
}
