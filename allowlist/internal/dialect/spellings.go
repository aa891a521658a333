package dialect

import (
	"regexp"
	"sync"
)

// A spelling is how some other databases write a thing, and what to write in its place.
type spelling struct {
	from    string // who writes it so
	instead instead
}

// instead has what each product writes. It is empty for a product that has the spelling itself.
type instead struct{ postgres, mysql, sqlite string }

func (i instead) in(p Product) string {
	switch p {
	case Postgres:
		return i.postgres
	case MySQL, MariaDB:
		return i.mysql
	case SQLite:
		return i.sqlite
	}
	return ""
}

func everywhere(text string) instead { return instead{text, text, text} }

// The ways to do the commonest things with dates.
var (
	addToDate     = instead{"d + INTERVAL '7 days'", "d + INTERVAL 7 DAY", "date(d, '+7 days')"}
	subtractDates = instead{"b::date - a::date, or age(b, a)", "timestampdiff(DAY, a, b)", "julianday(b) - julianday(a)"}
	partOfDate    = instead{"extract(year FROM d)", "extract(YEAR FROM d)", "strftime('%Y', d)"}
	formatDate    = instead{"to_char(d, 'YYYY-MM')", "date_format(d, '%Y-%m')", "strftime('%Y-%m', d)"}
	currentTime   = instead{"now() or current_date", "now() or current_date", "datetime('now') or date('now')"}
)

// except returns the same advice, but none for the products that have the spelling.
func (i instead) except(products ...Product) instead {
	for _, p := range products {
		switch p {
		case Postgres:
			i.postgres = ""
		case MySQL:
			i.mysql = ""
		case SQLite:
			i.sqlite = ""
		}
	}
	return i
}

// foreignFunctions are those that models bring from one database to another.
var foreignFunctions = []struct {
	names string
	spelling
}{
	{"ifnull", spelling{"MySQL and SQLite", instead{postgres: "coalesce(a, b)"}}},
	{"nvl", spelling{"Oracle", everywhere("coalesce(a, b)")}},
	{"isnull", spelling{"SQL Server", everywhere("coalesce(a, b)").except(MySQL)}},
	{"if", spelling{"MySQL", instead{postgres: "CASE WHEN c THEN a ELSE b END", sqlite: "iif(c, a, b)"}}},
	{"iif", spelling{"SQL Server and SQLite", everywhere("CASE WHEN c THEN a ELSE b END").except(SQLite)}},
	{"greatest least", spelling{"PostgreSQL and MySQL", instead{sqlite: "max(a, b) or min(a, b)"}}},
	{"safe_divide", spelling{"BigQuery", everywhere("a / nullif(b, 0)")}},
	{"countif count_if", spelling{"BigQuery and Snowflake", everywhere("count(CASE WHEN c THEN 1 END)")}},
	{"rand", spelling{"MySQL", everywhere("random()").except(MySQL)}},
	{"random", spelling{"PostgreSQL and SQLite", instead{mysql: "rand()"}}},
	{"newid", spelling{"SQL Server", instead{"random()", "rand()", "random()"}}},
	{"truncate", spelling{"MySQL", instead{postgres: "trunc(x, n)", sqlite: "trunc(x * 100) / 100"}}},
	{"median", spelling{"Oracle and Snowflake", instead{postgres: "percentile_cont(0.5) WITHIN GROUP (ORDER BY x)"}}},
	{"stdev", spelling{"SQL Server", instead{"stddev(x)", "stddev_samp(x)", "sqrt(avg(x * x) - avg(x) * avg(x))"}}},
	{"stddev stddev_pop std", spelling{"MySQL", instead{"stddev_pop(x)", "", "sqrt(avg(x * x) - avg(x) * avg(x))"}}},
	{"bool_or bool_and", spelling{"PostgreSQL", everywhere("max(c) or min(c)").except(Postgres)}},

	{"group_concat", spelling{"MySQL and SQLite", instead{postgres: "string_agg(x::text, ',')"}}},
	{"string_agg", spelling{"PostgreSQL", instead{mysql: "group_concat(x SEPARATOR ',')"}}},
	{"listagg", spelling{"Oracle", instead{"string_agg(x::text, ',')", "group_concat(x SEPARATOR ',')", "group_concat(x, ',')"}}},
	{"array_agg json_agg jsonb_agg", spelling{"PostgreSQL", instead{mysql: "json_arrayagg(x)", sqlite: "json_group_array(x)"}}},
	{"json_group_array", spelling{"SQLite", instead{postgres: "json_agg(x)", mysql: "json_arrayagg(x)"}}},
	{"json_build_object jsonb_build_object", spelling{"PostgreSQL", everywhere("json_object('key', x)").except(Postgres)}},
	{"json_extract json_unquote", spelling{"MySQL", instead{postgres: "doc->>'key'", sqlite: "doc->>'$.key'"}}},
	{"unnest json_array_elements jsonb_array_elements", spelling{"PostgreSQL", instead{mysql: "JSON_TABLE", sqlite: "json_each(x)"}}},

	{"len", spelling{"SQL Server", instead{"length(s)", "char_length(s)", "length(s)"}}},
	{"char_length", spelling{"PostgreSQL and MySQL", instead{sqlite: "length(s)"}}},
	{"charindex", spelling{"SQL Server", instead{"strpos(s, part)", "instr(s, part)", "instr(s, part)"}}},
	{"instr locate", spelling{"MySQL", instead{postgres: "strpos(s, part)", sqlite: "instr(s, part)"}}},
	{"strpos", spelling{"PostgreSQL", everywhere("instr(s, part)").except(Postgres)}},
	{"substring_index", spelling{"MySQL", instead{postgres: "split_part(s, '@', 1)", sqlite: "substr(s, 1, instr(s, '@') - 1)"}}},
	{"split_part", spelling{"PostgreSQL", instead{mysql: "substring_index(s, '@', 1)", sqlite: "substr(s, 1, instr(s, '@') - 1)"}}},
	{"printf", spelling{"SQLite", instead{postgres: "to_char(x, 'FM990.00')", mysql: "format(x, 2)"}}},

	{"getdate getutcdate", spelling{"SQL Server", currentTime}},
	{"curdate curtime utc_timestamp", spelling{"MySQL", currentTime.except(MySQL)}},
	{"now", spelling{"PostgreSQL and MySQL", currentTime.except(Postgres, MySQL)}},
	{"dateadd", spelling{"SQL Server", addToDate}},
	{"date_add date_sub adddate subdate timestampadd", spelling{"MySQL", addToDate.except(MySQL)}},
	{"datetime", spelling{"SQLite", addToDate.except(SQLite)}},
	{"datediff timestampdiff", spelling{"MySQL", subtractDates.except(MySQL)}},
	{"date_diff", spelling{"BigQuery", subtractDates}},
	{"julianday", spelling{"SQLite", subtractDates.except(SQLite)}},
	{"age", spelling{"PostgreSQL", subtractDates.except(Postgres)}},
	{"year quarter month week day hour minute dayofweek dayofmonth weekday", spelling{"MySQL", partOfDate.except(MySQL)}},
	{"datepart", spelling{"SQL Server", partOfDate}},
	{"date_part", spelling{"PostgreSQL", partOfDate.except(Postgres)}},
	{"strftime", spelling{"SQLite", formatDate.except(SQLite)}},
	{"date_format dayname monthname", spelling{"MySQL", formatDate.except(MySQL)}},
	{"to_char", spelling{"PostgreSQL and Oracle", formatDate.except(Postgres)}},
	{"date_trunc", spelling{"PostgreSQL", instead{mysql: "date_format(d, '%Y-%m-01')", sqlite: "date(d, 'start of month')"}}},
	{"str_to_date", spelling{"MySQL", instead{postgres: "to_date(s, 'YYYY-MM-DD')", sqlite: "date(s)"}}},
	{"to_date", spelling{"PostgreSQL and Oracle", instead{mysql: "str_to_date(s, '%Y-%m-%d')", sqlite: "date(s)"}}},
	{"unix_timestamp unixepoch", spelling{"MySQL or SQLite", instead{"extract(epoch FROM d)", "unix_timestamp(d)", "unixepoch(d)"}}},
	{"from_unixtime", spelling{"MySQL", instead{postgres: "to_timestamp(n)", sqlite: "datetime(n, 'unixepoch')"}}},
	{"generate_series", spelling{"PostgreSQL", everywhere("WITH RECURSIVE").except(Postgres)}},
}

// A foreignForm is a piece of syntax that a pattern finds, in a query whose quotes were emptied.
type foreignForm struct {
	what    string
	pattern *regexp.Regexp
	spelling
}

// foreignSyntax is the syntax that models bring from one database to another.
var foreignSyntax = sync.OnceValue(func() []foreignForm {
	form := func(what, pattern, from string, instead instead) foreignForm {
		return foreignForm{what, regexp.MustCompile("(?i)" + pattern), spelling{from, instead}}
	}
	return []foreignForm{
		form("TOP", `\bSELECT\s+(?:DISTINCT\s+)?TOP\s*\(?\d`, "SQL Server", everywhere("LIMIT n at the end")),
		form("ROWNUM", `\bROWNUM\s*[<=]`, "Oracle", everywhere("LIMIT n at the end")),
		form("FETCH FIRST", `\bFETCH\s+(?:FIRST|NEXT)\b`, "PostgreSQL and Oracle", everywhere("LIMIT n").except(Postgres)),
		form("LIMIT m, n", `\bLIMIT\s+\d+\s*,`, "MySQL", instead{postgres: "LIMIT n OFFSET m"}),
		form("A name in backticks", "`", "MySQL", instead{postgres: "double quotes"}),
		form("A name in square brackets", `(?:\b(?:SELECT|FROM|JOIN|BY|AS)\s+|\.)\[\pL`, "SQL Server", instead{postgres: "double quotes", mysql: "backticks"}),
		form("Text in double quotes", `(?:[=>]|\bI?LIKE|\bIN\s*\()\s*""(?:[^.]|$)`, "MySQL", instead{postgres: "single quotes"}),
		form("A cast with ::", `::`, "PostgreSQL", everywhere("CAST(x AS type)").except(Postgres)),
		form("ILIKE", `\bILIKE\b`, "PostgreSQL", everywhere("LIKE, which ignores case").except(Postgres)),
		form("REGEXP", `\s(?:REGEXP|RLIKE)\s`, "MySQL", instead{postgres: "s ~ 'pattern'"}),
		form("DISTINCT ON", `\bDISTINCT\s+ON\s*\(`, "PostgreSQL", everywhere("row_number() in a subquery").except(Postgres)),
		form("QUALIFY", `\bQUALIFY\s+\w`, "Snowflake and BigQuery", everywhere("a subquery, and filter it with WHERE")),
		form("* EXCEPT", `\*\s*(?:EXCEPT|EXCLUDE)\b`, "BigQuery and DuckDB", everywhere("a list of the columns that you want")),
		form("GROUP BY ALL", `\bGROUP\s+BY\s+ALL\b`, "DuckDB and Snowflake", everywhere("a list of the columns")),
		form("APPLY", `\b(?:CROSS|OUTER)\s+APPLY\b`, "SQL Server", instead{"JOIN LATERAL", "a correlated subquery", "a correlated subquery"}),
		form("LATERAL", `\bLATERAL\b`, "PostgreSQL", instead{sqlite: "a correlated subquery, or row_number()"}),
		form("FULL JOIN", `\bFULL\s+(?:OUTER\s+)?JOIN\b`, "PostgreSQL", instead{mysql: "the UNION of a LEFT and a RIGHT JOIN"}),
		form("FILTER", `\)\s*FILTER\s*\(`, "PostgreSQL and SQLite", instead{mysql: "sum(CASE WHEN c THEN x END)"}),
		form("NULLS FIRST or LAST", `\bNULLS\s+(?:FIRST|LAST)\b`, "PostgreSQL and SQLite", instead{mysql: "ORDER BY x IS NULL, x"}),
		form("IS DISTINCT FROM", `\bIS\s+(?:NOT\s+)?DISTINCT\s+FROM\b`, "PostgreSQL and SQLite", instead{mysql: "a <=> b"}),
		form("WITH ROLLUP", `\bWITH\s+ROLLUP\b`, "MySQL", instead{postgres: "GROUP BY ROLLUP (a, b)", sqlite: "UNION ALL"}),
		form("ROLLUP (…)", `\bBY\s+(?:ROLLUP|CUBE|GROUPING\s+SETS)\s*\(`, "PostgreSQL", instead{mysql: "GROUP BY a, b WITH ROLLUP", sqlite: "UNION ALL"}),
		form("SEPARATOR", `\bSEPARATOR\s*''`, "MySQL", instead{postgres: "string_agg(x::text, ',')", sqlite: "group_concat(x, ',')"}),
		form("INTERVAL 7 DAY", `\bINTERVAL\s+-?\d+\s+\pL`, "MySQL", addToDate.except(MySQL)),
		form("INTERVAL '7 days'", `\bINTERVAL\s*''(?:\s*[),;]|\s*$|\s+(?:AND|OR|AS|FROM|GROUP|ORDER|LIMIT|THEN)\b)`, "PostgreSQL", addToDate.except(Postgres)),
		form("A unit before two dates", `\bDATEDIFF\s*\(\s*(?:year|month|week|day|hour|minute|second|dd)\s*,`, "SQL Server", subtractDates),
		form("dateadd()", `\bDATEADD\s*\(\s*(?:year|month|week|day|hour|minute|second|dd)\s*,`, "SQL Server", addToDate),
		form("DATE '…'", `\b(?:DATE|TIMESTAMP)\s+''`, "PostgreSQL and MySQL", instead{sqlite: "the text alone"}),
		form("= ANY", `=\s*ANY\s*\(`, "PostgreSQL", instead{sqlite: "IN (…)"}),
		form("EXTRACT", `\bEXTRACT\s*\(\s*\w+\s+FROM\b`, "PostgreSQL and MySQL", partOfDate.except(Postgres, MySQL)),
		form("date('now', …)", `\bDATE\s*\(\s*''\s*,`, "SQLite", addToDate.except(SQLite)),
		form("LEFT or RIGHT as a function", `\b(?:LEFT|RIGHT)\s*\(`, "PostgreSQL and MySQL", instead{sqlite: "substr(s, 1, n) or substr(s, -n)"}),
		form("A cast to SIGNED", `\bAS\s+(?:UN)?SIGNED\s*(?:\)|INT)`, "MySQL", instead{postgres: "AS bigint"}),
		form("A cast to INTEGER or TEXT", `\bAS\s+(?:INTEGER|INT|BIGINT|TEXT|VARCHAR|NUMERIC)\s*\)`, "PostgreSQL and SQLite", instead{mysql: "SIGNED, DECIMAL or CHAR"}),
	}
})
