package dialect

import (
	"regexp"
	"slices"
	"sync"
)

// A gap is syntax that MySQL or MariaDB has, and that the other or the check lacks.
type gap struct {
	in      []Product
	pattern *regexp.Regexp
	hint    string
}

var gaps = sync.OnceValue(func() []gap {
	both := []Product{MySQL, MariaDB}
	mariaDB := []Product{MariaDB}
	gapIn := func(products []Product, pattern, hint string) gap {
		return gap{products, regexp.MustCompile("(?i)" + pattern), hint}
	}
	return []gap{
		gapIn(mariaDB, `->`, "MariaDB has no -> or ->>; use json_value(doc, '$.key'), or json_extract for JSON"),
		gapIn(mariaDB, `\bLATERAL\s*\(`, "MariaDB has no LATERAL; use a correlated subquery, or row_number()"),
		gapIn(mariaDB, `\bMEMBER\s+OF\b`, "MariaDB has no MEMBER OF; use json_contains(doc, json_quote(s))"),
		gapIn(mariaDB, `\bAS\s+JSON\s*\)`, "MariaDB has no cast to JSON; leave it out"),
		gapIn(mariaDB, `''\s*RETURNING\b`, "MariaDB has no RETURNING in json_value; use CAST"),
		gapIn(both, `\bVALUES\s*(?:ROW\s*)?\(`, "In place of VALUES, use SELECT … UNION ALL SELECT …"),
		gapIn(both, `\)\s*(?:AS\s+)?\w+\s*\(\s*\w+(?:\s*,\s*\w+)*\s*\)\s*(?:$|[;)]|(?:ON|JOIN|WHERE|GROUP|ORDER)\b)`,
			"A subquery's alias cannot list its columns; name them in the subquery, or use WITH t (a, b) AS (…)"),
		gapIn(both, `\b(?:MEDIAN|PERCENTILE_CONT|PERCENTILE_DISC)\s*\(`, "For a median or a percentile, use row_number() and count(*) OVER ()"),
		gapIn(both, `\bJSON_ARRAYAGG\s*\((?:\s*DISTINCT\b|[^()]*\bORDER\s+BY\b)`, "json_arrayagg cannot have DISTINCT or ORDER BY; use a subquery, or group_concat"),
		gapIn(both, `\bGROUP_CONCAT\s*\([^()]*\bLIMIT\b`, "group_concat cannot have a LIMIT; use substring_index(group_concat(x), ',', n)"),
		gapIn(both, `\bAT\s+TIME\s+ZONE\b`, "In place of AT TIME ZONE, use convert_tz(d, '+00:00', '+02:00')"),
	}
})

// gapHints returns a sentence for each gap in a query whose quotes were emptied.
func (p Product) gapHints(code string) []string {
	var hints []string
	for _, gap := range gaps() {
		if slices.Contains(gap.in, p) && gap.pattern.MatchString(code) {
			hints = append(hints, gap.hint)
		}
	}
	return hints
}
