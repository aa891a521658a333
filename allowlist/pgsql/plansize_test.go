package pgsql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// A shape writes a query with some number of levels.
type shape func(levels int) string

const innermost = "SELECT id AS a FROM tags"

// nested puts each level in place of the @ of the next, and the last in that of outer.
func nested(outer, level, inner string) shape {
	return func(levels int) string {
		text := inner
		for range levels {
			text = strings.Replace(level, "@", text, 1)
		}
		return strings.Replace(outer, "@", text, 1)
	}
}

func subqueries(level string) shape { return nested("@", level, innermost) }

// chained repeats a step, in which $new is its own name and $old that of the step before.
func chained(start, step, end string) shape {
	return func(levels int) string {
		text := start
		for i := range levels {
			text += strings.NewReplacer("$old", fmt.Sprint("t", i), "$new", fmt.Sprint("t", i+1)).Replace(step)
		}
		return text + strings.ReplaceAll(end, "$old", fmt.Sprint("t", levels))
	}
}

func ctes(step string) shape { return chained("WITH t0 AS ("+innermost+")", ", "+step, " TABLE $old") }
func laterals(step string) shape {
	return chained("SELECT 1 FROM ("+innermost+") t0", ", "+step, " WHERE $old.a > 0")
}

var multiplying = map[string]shape{
	"subqueries":           subqueries("SELECT a+a AS a FROM (@) t"),
	"qualified names":      subqueries("SELECT t.a+t.a AS a FROM (@) t"),
	"column aliases":       subqueries("SELECT b+b AS a FROM (@) t(b)"),
	"stars between":        subqueries("SELECT a+a AS a FROM (SELECT * FROM (@) s) t"),
	"two columns":          nested("@", "SELECT a+b AS a, a-b AS b FROM (@) t", "SELECT id a, id b FROM tags"),
	"whole rows":           subqueries("SELECT length(concat(t, t)) AS a FROM (@) t"),
	"fields":               subqueries("SELECT (t).a+(t).a AS a FROM (@) t"),
	"scalar subqueries":    subqueries("SELECT (SELECT a+a) AS a FROM (@) t"),
	"the right of a union": subqueries("SELECT 1 AS a UNION ALL SELECT a+a FROM (@) t"),
	"grouping":             nested("SELECT a FROM (@) t WHERE a > 0", "SELECT a+a AS a FROM (@) t GROUP BY 1", innermost),
	"a join's key":         subqueries("SELECT a+a AS a FROM (@) t JOIN (SELECT 1 AS a) u USING (a)"),
	"a join's alias":       subqueries("SELECT j.a+j.a AS a FROM ((@) t CROSS JOIN hints) j"),
	"constants":            nested("@", "SELECT a||a AS a FROM (@) t", "SELECT 'a' AS a"),
	"CTEs":                 ctes("$new AS (SELECT a+a AS a FROM $old)"),
	"CTEs with aliases":    ctes("$new(a) AS (SELECT a+a FROM $old)"),
	"inlined CTEs":         ctes("$new AS NOT MATERIALIZED (TABLE $old UNION ALL TABLE $old)"),
	"lateral subqueries":   laterals("LATERAL (SELECT $old.a+$old.a AS a) $new"),
	"lateral values":       laterals("LATERAL (VALUES ($old.a+$old.a)) $new(a)"),
	"lateral functions":    laterals("abs($old.a+$old.a) $new(a)"),
	"BETWEEN":              nested("SELECT @ FROM tags", "(@ BETWEEN false AND true)", "(id > 0)"),
	"SYMMETRIC bounds":     nested("SELECT @ FROM tags", "(true BETWEEN SYMMETRIC @ AND true)", "(id > 0)"),
	"IN":                   nested("SELECT @ FROM tags", "(@ IN (id > 1, id > 2))", "(id > 0)"),
	"rows compared":        nested("SELECT @ FROM tags", "((@, 1) IN ((true, 1), (false, 2)))", "(id > 0)"),
	"expanded fields":      nested("SELECT @", "to_json(ROW((json_each(@)).*))", "'{}'::json"),
	"EXISTS":               subqueries("SELECT id AS a FROM tags t WHERE id = 0 OR EXISTS (SELECT FROM tags u WHERE u.id = t.id AND u.id IN (@))"),
	"extremes":             subqueries("SELECT min(a) + max(-a) AS a FROM (SELECT a FROM (@) s UNION ALL SELECT id FROM tags) t LIMIT 1"),
}

func TestAPlanThatMultipliesIsRefused(t *testing.T) {
	db := pgtest.New(t, sqltest.Script)
	for name, query := range multiplying {
		t.Run(name, func(t *testing.T) {
			testenv.Refused(t, errOf(policy.Check(query(22))), sinksafe.CodeTooDeep)
			require.NoError(t, errOf(policy.Check(query(2))))
			assert.Empty(t, stateOf(t, db.DB, query(2)), "Postgres takes the shape")
		})
	}
}

func TestAPlanThatOnlyAddsUpIsAllowed(t *testing.T) {
	db := pgtest.New(t, sqltest.Script)
	for name, query := range map[string]shape{
		"one use at each level": subqueries("SELECT a+1 AS a FROM (@) t"),
		"a plain column reused": nested("@", "SELECT id, a+id*id AS a FROM (@) t WHERE id > 0", "SELECT id, id AS a FROM tags"),
		"an OFFSET between":     subqueries("SELECT a+a AS a FROM (@) t OFFSET 0"),
		"materialized CTEs":     ctes("$new AS MATERIALIZED (SELECT a+a AS a FROM $old)"),
		"CTEs used twice":       ctes("$new AS (SELECT x.a FROM $old x JOIN $old y ON x.a = y.a)"),
		"a chain of joins":      chained("SELECT id FROM tags t0", " JOIN tags $new USING (id)", ""),
	} {
		assert.NoError(t, errOf(sqltest.Select(t, db.DB, policy, query(22))), name)
	}
}

func TestAConditionIsCountedForEachPartOfAUnion(t *testing.T) {
	query := func(parts, values int) string {
		return "WITH u AS (TABLE tags" + strings.Repeat(" UNION ALL TABLE tags", parts) + ") SELECT * FROM u WHERE id IN (0" + strings.Repeat(",1", values) + ")"
	}
	testenv.Refused(t, errOf(policy.Check(query(500, 20_000))), sinksafe.CodeTooDeep)
	assert.NoError(t, errOf(policy.Check(query(500, 100))))
	assert.NoError(t, errOf(policy.Check(query(5, 20_000))))
}
