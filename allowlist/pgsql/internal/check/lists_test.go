package check

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestListsAgreeWithTheCatalogue(t *testing.T) {
	procs := sqltest.Direct(t, pgtest.New(t, "").DB, `
		SELECT proname::text, provolatile = 'v' OR prosecdef OR proacl IS NOT NULL,
			ARRAY(SELECT n FROM unnest(proargnames, proargmodes) a(n, m) WHERE m = 'o')::text
		FROM pg_proc`)
	var volatile []string
	for _, proc := range procs.Rows {
		name := proc[0].(string)
		if functions[name] && proc[1].(bool) {
			volatile = append(volatile, name)
		}
		if outputs, ok := setFunctions[name]; ok {
			assert.True(t, functions[name], name)
			assert.Equal(t, map[int]string{0: "{}", 1: "{value}", 2: "{key,value}"}[len(outputs)], fmt.Sprint(proc[2]), name)
		}
	}
	assert.Subset(t, []string{"random", "random_normal", "gen_random_uuid", "clock_timestamp", "array_sample", "array_shuffle"}, volatile)
}
