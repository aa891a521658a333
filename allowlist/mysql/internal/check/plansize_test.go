package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// nested puts a query in place of its own %s, n times over.
func nested(step string) func(n int) string {
	return func(n int) string {
		query := "SELECT id AS a FROM tags"
		for range n {
			query = fmt.Sprintf(step, query)
		}
		return query
	}
}

// nestedValue does the same with an expression.
func nestedValue(step string) func(n int) string {
	return func(n int) string {
		value := "id"
		for range n {
			value = fmt.Sprintf(step, value)
		}
		return "SELECT id FROM tags WHERE " + value
	}
}

// chained writes n steps, each of which has its own number and that of the one before.
func chained(start, step, end string) func(n int) string {
	return func(n int) string {
		var query strings.Builder
		query.WriteString(start)
		for i := range n {
			fmt.Fprintf(&query, step, i+1, i)
		}
		return query.String() + strings.ReplaceAll(end, "#", fmt.Sprint(n))
	}
}

// doublings are short queries whose cost to plan doubles with each step.
var doublings = map[string]func(n int) string{
	"a derived column":          nested("SELECT a + a AS a FROM (%s) t"),
	"a condition on groups":     func(n int) string { return nested("SELECT a + a AS a FROM (%s) t GROUP BY 1")(n) + " HAVING a = 1" },
	"a CTE":                     chained("WITH c0 AS (SELECT id FROM tags)", ", c%d AS (SELECT x.id FROM c%d x, c%[2]d y LIMIT 1)", " SELECT * FROM c#"),
	"a CTE in a UNION":          chained("WITH c0 AS (SELECT id FROM tags)", ", c%d AS (SELECT id FROM c%d UNION SELECT id FROM c%[2]d)", " SELECT * FROM c#"),
	"an alias":                  chained("SELECT id AS a0", ", (SELECT a%[2]d + a%[2]d) AS a%[1]d", " FROM tags"),
	"a value before a list":     nestedValue("(%s) IN (id, 'a', 1.5)"),
	"a subquery beside another": nested("SELECT a FROM (%s) t JOIN (SELECT 1 a) u USING (a) LIMIT 5"),
	"NULLIF":                    nestedValue("nullif(%s, 1)"),
	"a value before IN":         nestedValue("(%s) IN (SELECT id FROM tags)"),
	"a value before WHEN":       nestedValue("CASE %s WHEN 1 THEN 2 WHEN 'a' THEN 3 END"),
	"a column after IN":         nestedValue("id NOT IN (SELECT %s FROM tags)"),
	"a column after ALL":        nestedValue("id > ALL (SELECT %s FROM tags GROUP BY id)"),
	"an alias in each clause":   nestedValue("(SELECT %s AS v FROM tags GROUP BY v HAVING v ORDER BY v LIMIT 1)"),
}

func TestQueriesThatDoubleWithEachStepAreRefused(t *testing.T) {
	for name, query := range doublings {
		t.Run(name, func(t *testing.T) {
			assert.NoError(t, errOf(policy.Check(query(4))))
			testenv.Refused(t, errOf(policy.Check(query(22))), sinksafe.CodeTooDeep)
		})
	}
}

func TestALongReportIsNotTooLargeToPlan(t *testing.T) {
	report := chained("WITH c0 AS (SELECT id FROM tags)",
		", c%d AS (SELECT x.id, sum(CASE WHEN x.id IN (1, 2, 3) THEN 1 END) n FROM c%d x JOIN c0 y USING (id) WHERE x.id > 0 GROUP BY 1)",
		" SELECT * FROM c# ORDER BY n")
	assert.NoError(t, errOf(policy.Check(report(12))))
}
