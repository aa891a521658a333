package check

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestListsAgreeWithTheCatalogue(t *testing.T) {
	t.Run("Postgres", func(t *testing.T) {
		compareLists(t, pgtest.New(t, ""), "citext", "fuzzystrmatch", "hstore", "pg_trgm", "unaccent")
	})
	t.Run("with pgvector", func(t *testing.T) { compareLists(t, pgtest.WithVector(t, ""), Extensions...) })
}

// mayBeVolatile are the listed functions that read the clock or chance.
var mayBeVolatile = dialect.Words("random random_normal gen_random_uuid uuidv4 uuidv7 clock_timestamp timeofday array_sample array_shuffle")

// forIndexes are the operators with which hstore orders its values in an index.
var forIndexes = dialect.Words("#<# #<=# #>=# #>#")

func compareLists(t *testing.T, db *pgtest.Database, extensions ...string) {
	for _, extension := range extensions {
		pgtest.Exec(t, db.DB, "CREATE EXTENSION "+extension)
	}
	procs := sqltest.Direct(t, db.DB, `
		SELECT proname::text, provolatile = 'v' OR prosecdef OR proacl IS NOT NULL, typname::text, typtype::text,
			array_to_string(ARRAY(SELECT n FROM unnest(proargnames, proargmodes) a(n, m) WHERE m IN ('o', 'b', 't')), ' ')
		FROM pg_proc JOIN pg_type t ON t.oid = prorettype`)
	for _, proc := range procs.Rows {
		name, isImpure, result, kind, outputs := proc[0].(string), proc[1].(bool), proc[2].(string), proc[3].(string), proc[4].(string)
		if !functions[name] && !extensionFunctions[name] {
			continue
		}
		assert.True(t, !isImpure || mayBeVolatile[name], "%s may have an effect", name)
		assert.False(t, revealingTypes[result] && result != "record", "%s gives a %s", name, result)
		switch {
		case name == "unnest" && result == "record":
			assert.Equal(t, lexeme.Fields, strings.Fields(outputs))
		case pairFunctions[name]:
			assert.Equal(t, pair.Fields, strings.Fields(outputs), name)
		default:
			assert.Equal(t, scalarOutputs[name], outputs, name)
			givesRow := result == "record" || kind == "c"
			assert.True(t, !givesRow || recordFunctions[name] || polymorphicFunctions[name], "%s gives a row", name)
			assert.Equal(t, result == "tsvector", documentFunctions[name], name)
			assert.True(t, !strings.HasPrefix(result, "any") || polymorphicFunctions[name] || populatingFunctions[name], "%s gives %s", name, result)
		}
	}

	for _, row := range sqltest.Direct(t, db.DB, "SELECT oprname::text FROM pg_operator WHERE oprnamespace = 'public'::regnamespace").Rows {
		name := row[0].(string)
		assert.True(t, forIndexes[name] || extensionOperators[name] || everydayOperators[name], name)
	}
}
