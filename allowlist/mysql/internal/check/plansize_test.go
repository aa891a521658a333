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
	"a derived column":      nested("SELECT a + a AS a FROM (%s) t"),
	"a condition on groups": func(n int) string { return nested("SELECT a + a AS a FROM (%s) t GROUP BY 1")(n) + " HAVING a = 1" },
	"a CTE":                 chained("WITH c0 AS (SELECT id FROM tags)", ", c%d AS (SELECT x.id FROM c%d x, c%[2]d y LIMIT 1)", " SELECT * FROM c#"),
	"a CTE in a UNION":      chained("WITH c0 AS (SELECT id FROM tags)", ", c%d AS (SELECT id FROM c%d UNION SELECT id FROM c%[2]d)", " SELECT * FROM c#"),
	"an alias":              chained("SELECT id AS a0", ", (SELECT a%[2]d + a%[2]d) AS a%[1]d", " FROM tags"),
	"a value before a list": nestedValue("(%s) IN (id, 'a', 1.5)"),
"TMP0": nestedValue("(SELECT %s UNION SELECT 1 LIMIT 1)"),
"TMP1": nestedValue("(%s) BETWEEN 'a' AND 2.5e0"),
"TMP2": nestedValue("(SELECT DISTINCT %s FROM tags ORDER BY 1)"),
"TMP3": nestedValue("(SELECT max(id) FROM tags HAVING %s)"),
"TMP4": nestedValue("(SELECT max(%s) FROM tags)"),
"TMP5": nestedValue("EXISTS (SELECT 1 FROM tags x WHERE x.id = (%s) + tags.id)"),
"TMP6": nestedValue("id IN (SELECT id FROM tags GROUP BY id HAVING %s)"),
"TMP7": nestedValue("id NOT IN (SELECT id FROM tags WHERE %s)"),
"TMP8": nestedValue("(SELECT sum(%s) OVER () FROM tags)"),
"TMP9": nestedValue("(SELECT id FROM tags GROUP BY id, %s WITH ROLLUP LIMIT 1)"),
"TMPa": nestedValue("(SELECT id FROM tags LEFT JOIN (SELECT 1) y ON %s)"),
"TMPb": nestedValue("if(1, concat(%s), 1.5)"),
"TMPc": nestedValue("date_add(%s, INTERVAL 1 DAY) IS NULL"),
"TMPd": nestedValue("ifnull(%s, 1) DIV 1"),
"TMPe": nested("SELECT a FROM (%s) t JOIN (SELECT 1 a) u USING (a) WHERE a > 0 GROUP BY a"),
	"NULLIF":                nestedValue("nullif(%s, 1)"),
	"a value before IN":     nestedValue("(%s) IN (SELECT id FROM tags)"),
	"a value before WHEN":              nestedValue("CASE %s WHEN 1 THEN 2 WHEN 'a' THEN 3 END"),
	"a column after IN":             nestedValue("id NOT IN (SELECT %s FROM tags)"),
	"a column after ALL":               nestedValue("id > ALL (SELECT %s FROM tags GROUP BY id)"),
	"an alias in each clause":            nestedValue("(SELECT %s AS v FROM tags GROUP BY v HAVING v ORDER BY v LIMIT 1)"),
		return "SELECT * FROM (" + nested("SELECT a FROM (%s) t UNION SELECT 1")(n) + ") t WHERE a = 1"
	},
}

func TestQueriesThatDoubleWithEachStepAreRefused(t *testing.T) {
	for name, query := range doublings {
		t.Run(name, func(t *testing.T) {
			assert.NoError(t, errOf(policy.Check(query(4))))
			testenv.Refused(t, errOf(policy.Check(query(22))), sinksafe.CodeTooDeep)
		})
	}
}
