package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// ordinary are queries that must be allowed. Some run on only one server.
var ordinary = []struct{ name, sql, only string }{
	{name: "comments and a semicolon", sql: "/* a */ select ID, `Body` from notes # b\n where body = \"red;blue\"; -- done"},
	{name: "no table", sql: "SELECT 1 + 1, DATE '2026-01-02', x'ff', _utf8mb4'a' COLLATE utf8mb4_bin FROM DUAL"},
	{name: "an alias in HAVING, GROUP BY and ORDER BY", sql: "SELECT lower(body) l, count(*) n FROM notes GROUP BY l HAVING n > 0 ORDER BY n, concat(l), 1"},
	{name: "a grouped column in HAVING", sql: "SELECT count(*) FROM notes GROUP BY body HAVING body <> '' AND max(id) > 1"},
	{name: "ROLLUP", sql: "SELECT body, sum(id) FROM notes GROUP BY body WITH ROLLUP"},
	{name: "an alias in a subquery", sql: "SELECT id AS k, (SELECT max(tag) FROM tags WHERE tags.id = k) FROM notes"},
	{name: "ORDER BY an alias with a hidden name", sql: "SELECT body AS secret FROM notes ORDER BY secret"},
	{name: "HAVING an alias with a hidden name", sql: "SELECT max(body) AS secret FROM notes HAVING secret > ''"},
	{name: "an inner column with a hidden name", sql: "SELECT (SELECT max(secret) FROM hints WHERE hint = body) FROM notes"},
	{name: "the same in ON", sql: "SELECT (SELECT count(*) FROM hints JOIN tags ON secret = tag) FROM notes"},
	{name: "an alias with a system column's name", sql: "SELECT id AS row_start FROM tags ORDER BY row_start"},
	{name: "an outer table of the same alias", sql: "SELECT (SELECT t.body FROM tags t LIMIT 1) FROM notes t"},
	{name: "set operations", sql: "(SELECT body FROM notes ORDER BY id LIMIT 2) UNION SELECT tag FROM tags EXCEPT SELECT 'x' ORDER BY body LIMIT 1, 2"},
	{name: "a query in brackets", sql: "(SELECT id FROM notes) ORDER BY id DESC LIMIT 1"},
	{name: "a CTE with an unlisted table's name", sql: "WITH drafts AS (SELECT id FROM notes), `b`(n) AS (SELECT * FROM drafts) SELECT n FROM b"},
	{name: "a CTE with its table's name", sql: "WITH Tags AS (SELECT id FROM tags) SELECT id FROM Tags"},
	{name: "a recursive CTE", sql: "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT r.n + 1 FROM r WHERE n < 3), s AS (SELECT n FROM r) SELECT * FROM s"},
	{name: "a CTE in a subquery", sql: "SELECT * FROM (WITH w AS (SELECT 1 a) SELECT a FROM w UNION SELECT 2) d"},
	{name: "a WITH in a CTE", sql: "WITH drafts AS (SELECT id FROM notes), c AS (WITH b AS (SELECT id FROM drafts) SELECT b.id FROM b, drafts) SELECT * FROM c, drafts"},
	{name: "an outer CTE beside a subquery's own", sql: "WITH drafts AS (SELECT id FROM notes) SELECT (WITH b AS (SELECT 1 n) SELECT max(id) FROM drafts, b) FROM drafts"},
	{name: "a name that the server makes", sql: "SELECT d.`count(*)`, d.id, x FROM (SELECT count(*), (id), 'x' FROM notes GROUP BY id) d"},
	{name: "joins", sql: "SELECT id, tag FROM notes NATURAL LEFT JOIN tags STRAIGHT_JOIN (hints a, hints b) ON a.hint = body"},
	{name: "windows", sql: "SELECT rank() OVER w, sum(id) OVER (w ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), lag(id, 1) OVER (ORDER BY id) FROM notes WINDOW w AS (PARTITION BY body ORDER BY id)"},
	{name: "aggregates", sql: "SELECT group_concat(DISTINCT body ORDER BY body DESC SEPARATOR ';'), count(DISTINCT id, body), std(id), variance(id), json_arrayagg(id) FROM notes"},
	{name: "dates", sql: "SELECT update_at + INTERVAL 1 DAY, date_sub(now(), INTERVAL id MONTH), extract(YEAR FROM update_at), timestampdiff(DAY, update_at, current_date), get_format(DATE, 'ISO') FROM tags"},
	{name: "text", sql: "SELECT trim(BOTH 'x' FROM body), substring(body FROM 1 FOR 2), position('a' IN body), char(65), insert(body, 1, 1, 'x'), convert(body USING utf8mb4), BINARY body FROM notes"},
	{name: "a space before a bracket", sql: "SELECT ROUND (AVG (id), 2), IF (1, 2, 3), COALESCE (1) FROM notes"},
	{name: "conditions", sql: "SELECT CASE WHEN id IN (1, 2) THEN nullif(id, 1) ELSE -id DIV 2 END, CAST(id AS DECIMAL(9, 2)) FROM notes WHERE body NOT LIKE 'a!%' ESCAPE '!' OR body REGEXP 'a' XOR id <=> 1 OR (id, 1) IN (SELECT 1, 1) OR id > ALL (SELECT 1) OR id BETWEEN 1 AND 2 IS TRUE OR NOT EXISTS (SELECT 1)"},
	{name: "JSON", sql: `SELECT j->>'$.a', 1 MEMBER OF ('[1]'), any_value(1) FROM (SELECT CAST('{"a":1}' AS JSON) j) d`, only: "mysql"},
	{name: "JSON_TABLE", sql: "SELECT * FROM notes, JSON_TABLE(json_array(body, id), '$[*]' COLUMNS (n FOR ORDINALITY, `a b` VARCHAR(9) CHARACTER SET utf8mb4 PATH '$' DEFAULT '1' ON EMPTY NULL ON ERROR, e INT EXISTS PATH '$.a', NESTED PATH '$.b[*]' COLUMNS (d DECIMAL(5, 2) PATH '$'))) AS j WHERE j.n > 0 ORDER BY d"},
	{name: "one JSON_TABLE after another", sql: "SELECT b.v FROM JSON_TABLE('[[1]]', '$[*]' COLUMNS (v JSON PATH '$')) a LEFT JOIN json_table (a.v, '$[*]' COLUMNS (v INT PATH '$')) b ON TRUE"},
	{name: "JSON_TABLE with a hidden name", sql: "SELECT secret FROM notes n JOIN JSON_TABLE(json_array(n.body), '$[*]' COLUMNS (secret TEXT PATH '$')) j"},
	{name: "JSON_TABLE of a CTE", sql: "WITH w AS (SELECT json_arrayagg(id) AS doc FROM notes) SELECT v FROM w, JSON_TABLE(doc, '$[*]' COLUMNS (v INT PATH '$')) j"},
	{name: "LATERAL", sql: "SELECT * FROM notes n JOIN LATERAL (SELECT tag FROM tags WHERE id = n.id LIMIT 1) t ON TRUE, LATERAL ((SELECT DISTINCT tag AS u) UNION SELECT body) u, LATERAL (WITH w AS (SELECT 1) SELECT u.u AS v FROM w) v", only: "mysql"},
	{name: "JSON_VALUE with options", sql: "SELECT JSON_VALUE('[1]', '$[0]' RETURNING DECIMAL(4, 2) DEFAULT -1 ON EMPTY ERROR ON ERROR), json_value(json_array(id), '$[0]' RETURNING UNSIGNED) FROM notes", only: "mysql"},
	{name: "SOUNDS LIKE", sql: "SELECT body SOUNDS LIKE 'a', lower(body) sounds like n.body, sounds LIKE 'a', NOT sounds LIKE 'a' FROM notes n, (SELECT 'a' AS sounds) s"},
	{name: "an INTERVAL in brackets", sql: "SELECT update_at + INTERVAL (id - 1) * 2 DAY AS a, INTERVAL(id) MONTH + update_at AS b, date_add(update_at, INTERVAL (id) DAY), now() - INTERVAL (SELECT max(n.id) FROM notes n, hints) DAY AS c, INTERVAL (id, 1, 2) FROM tags"},
	{name: "TABLE and VALUES", sql: "SELECT column_0, id FROM (VALUES ROW(1, 2)) v, (TABLE notes) n", only: "mysql"},
	{name: "MariaDB's own functions", sql: "SELECT nvl(body, ''), natural_sort_key(body) FROM notes", only: "mariadb"},
}

func TestOrdinaryQueriesRunForAUserWithTheSameGrants(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		pool := reader(t, server.New(t, sqltest.Script), sqltest.Tables())
		for _, row := range ordinary {
			proof, err := policy.Check(row.sql)
			if assert.NoError(t, err, row.name) && (row.only == "" || row.only == server.Name) {
				assert.NoError(t, errOf(pool.Exec(proof.String())), row.name)
			}
		}
	})
}

// harmful are queries that must be refused, by the code of the refusal.
var harmful = map[string][]struct{ name, sql string }{
	sinksafe.CodeUnsupported: {
		{"nothing", "-- nothing"},
		{"two queries", "SELECT 1; SELECT 2"},
		{"DELETE", "DELETE FROM notes"},
		{"DELETE after WITH", "WITH w AS (SELECT 1) DELETE FROM notes"},
		{"DO", "DO 1"},
		{"CALL", "CALL p()"},
		{"SHOW", "SHOW TABLES"},
		{"EXPLAIN", "EXPLAIN SELECT 1"},
		{"INTO", "SELECT 1 INTO OUTFILE 'a'"},
		{"INTO after a UNION", "SELECT 1 UNION SELECT 2 INTO OUTFILE 'a'"},
		{"FOR UPDATE", "SELECT id FROM tags FOR UPDATE"},
		{"a lock in a subquery", "SELECT (SELECT id FROM tags LOCK IN SHARE MODE)"},
		{"a lock after TABLE", "TABLE tags FOR SHARE"},
		{"a variable", "SELECT @@version"},
		{"a parameter", "SELECT ?"},
		{"an executable comment", "SELECT 1 /*!, secret */ FROM notes"},
		{"an optimizer hint", "SELECT /*+ MAX_EXECUTION_TIME(0) */ 1"},
		{"a priority", "SELECT HIGH_PRIORITY id FROM tags"},
		{"SQL_CALC_FOUND_ROWS", "SELECT SQL_CALC_FOUND_ROWS id FROM tags"},
		{"an index, which may be of a hidden column", "SELECT id FROM notes FORCE INDEX (by_secret)"},
		{"a partition, likewise", "SELECT id FROM notes PARTITION (p0)"},
		{"DEFAULT", "SELECT DEFAULT(secret) FROM notes"},
		{"VALUES of a column", "SELECT VALUES(secret) FROM notes"},
		{"a WITH that the parser drops", "WITH a AS (SELECT 1) (WITH hints AS (SELECT * FROM drafts) SELECT * FROM hints)"},
		{"the same with no SELECT in it", "WITH a AS (SELECT 1) (WITH hints AS (TABLE drafts) TABLE hints)"},
		{"an ORDER BY that the parser drops", "SELECT group_concat(id ORDER BY secret) OVER () FROM notes"},
		{"a CTE that only MariaDB sees", "WITH RECURSIVE a AS (SELECT * FROM drafts), drafts AS (SELECT 1) SELECT * FROM a"},
		{"a CTE in another case", "WITH HINTS AS (SELECT 1) SELECT (SELECT secret FROM hints) FROM notes"},
		{"a subquery after a UNION", "WITH drafts AS (SELECT 1), b AS (SELECT 1 UNION SELECT 2 ORDER BY (SELECT 1 FROM drafts)) SELECT * FROM b"},
		{"a window after brackets", "(SELECT 1 a ORDER BY a) ORDER BY max(a) OVER (ORDER BY a)"},
		{"a CTE that MariaDB loses", "WITH drafts AS (SELECT 1) (SELECT 1 FROM (WITH b AS (SELECT * FROM drafts) (SELECT * FROM b) LIMIT 1) d)"},
		{"the same in a subquery's CTE", "WITH drafts AS (SELECT 1) SELECT 1 ORDER BY EXISTS (WITH b AS (SELECT * FROM drafts) SELECT * FROM drafts)"},
		{"an outer CTE and an inner one in another case", "WITH a AS (SELECT 1), c AS (WITH A AS (SELECT 2) SELECT * FROM a) SELECT * FROM c"},
		{"the same in a copy of a CTE", "WITH drafts AS (SELECT 1), a AS (WITH b AS (SELECT * FROM drafts) SELECT 1 FROM b, b c) SELECT 1 FROM a"},
		{"an outer CTE with a listed table's name", "WITH notes AS (SELECT 1 secret), a AS (WITH b AS (SELECT secret FROM notes) SELECT 1) SELECT 1"},
		{"a CTE that MySQL loses", "WITH drafts AS (SELECT 1) (WITH b AS (SELECT 1) SELECT * FROM drafts) LIMIT 1"},
		{"a table with an inner CTE's name", "(WITH hints AS (SELECT 1) SELECT 1) UNION SELECT secret FROM hints"},
		{"LATERAL as a stored function", "SELECT lateral((SELECT a FROM (SELECT 1 a) d))"},
		{"JSON_TABLE after NATURAL, which can crash MariaDB", "SELECT (SELECT 1 FROM tags NATURAL JOIN JSON_TABLE(hint, '$' COLUMNS (hint TEXT PATH '$')) j) FROM hints"},
		{"a window in JSON_TABLE, likewise", "SELECT 1 FROM tags, JSON_TABLE(max(id) OVER (), '$' COLUMNS (a INT PATH '$')) j"},
		{"a subquery in JSON_TABLE", "SELECT 1 FROM JSON_TABLE((SELECT 1), '$' COLUMNS (a INT PATH '$')) j"},
		{"JSON_TABLE before USING", "SELECT 1 FROM JSON_TABLE('1', '$' COLUMNS (id INT PATH '$')) j JOIN tags USING (id)"},
		{"JSON_TABLE as a value", "SELECT JSON_TABLE('1', '$' COLUMNS (a INT PATH '$'))"},
		{"one name for two relations", "SELECT notes.* FROM (SELECT 1) notes, notes"},
	},
	sinksafe.CodeSyntax: {
		{"a typo", "SELEC 1"},
		{"an aggregate before a space", "SELECT sum (id) FROM notes"},
		{"a column as a path of JSON_TABLE", "SELECT 1 FROM notes, JSON_TABLE('1', secret COLUMNS (a INT PATH '$')) j"},
		{"a column as its default", "SELECT 1 FROM notes, JSON_TABLE('1', '$' COLUMNS (a INT PATH '$' DEFAULT secret ON EMPTY)) j"},
		{"a JSON_TABLE that does not end", "SELECT 1 FROM JSON_TABLE('1', '$' COLUMNS (NESTED '$' COLUMNS ("},
		{"a column as the default of JSON_VALUE", "SELECT JSON_VALUE('1', '$' DEFAULT secret ON EMPTY) FROM notes"},
		{"ILIKE", "SELECT 1 FROM notes WHERE body ILIKE 'a'"},
		{"FULL JOIN, which would run as an inner one", "SELECT id FROM notes FULL JOIN tags USING (id)"},
	},
	sinksafe.CodeNotListed: {
		{"an unlisted table", "SELECT 1 FROM drafts"},
		{"information_schema", "SELECT 1 FROM information_schema.tables"},
		{"another database", "SELECT 1 FROM other.notes"},
		{"another letter case", "SELECT 1 FROM Notes"},
		{"a CTE that reads the table of its name", "WITH drafts AS (SELECT * FROM drafts) SELECT 1"},
		{"a CTE before the one that has the name", "WITH a AS (SELECT * FROM drafts), drafts AS (SELECT 1) SELECT 1"},
		{"a CTE of an inner query", "SELECT (WITH drafts AS (SELECT 1) SELECT 1) FROM drafts"},
		{"a CTE of the other side of a UNION", "(WITH drafts AS (SELECT 1) SELECT 1) UNION SELECT id FROM drafts"},

		{"sleep", "SELECT sleep(0)"},
		{"patterns with no limit on backtracking", "SELECT json_schema_valid('{}', '1')"},
		{"a file", "SELECT load_file('a')"},
		{"a lock", "SELECT get_lock('a', 0)"},
		{"the user", "SELECT current_user"},
		{"the session", "SELECT last_insert_id(1)"},
		{"a sequence", "SELECT NEXT VALUE FOR s"},
		{"a function in a frame", "SELECT rank() OVER (ORDER BY 1 RANGE INTERVAL sleep(0) DAY PRECEDING)"},
		{"an aggregate of the parser's", "SELECT approx_count_distinct(id) FROM notes"},
		{"a listed name in a database", "SELECT shop.lower('a')"},
		{"a listed name in backticks", "SELECT `sum`(id) FROM notes"},
		{"a listed name before a space", "SELECT mid (body, 1, 1) FROM notes"},
		{"a listed name before a comment", "SELECT mid/**/(1, 1, 1)"},
		{"the parser's name for some syntax", "SELECT dateliteral('2026-01-02'), char_func(1)"},
		{"the Kelvin sign", "SELECT wee\u212a(now())"},

		{"a hidden column", "SELECT secret FROM notes"},
		{"a filter", "SELECT id FROM notes WHERE `SECRET` LIKE 'a%'"},
		{"a sort", "SELECT * FROM notes ORDER BY secret"},
		{"an alias in WHERE", "SELECT id AS k FROM notes WHERE k = 1"},
		{"WHERE past an alias", "SELECT 1 AS secret FROM notes WHERE secret = 'a'"},
		{"GROUP BY past an alias", "SELECT 'a' AS secret FROM notes GROUP BY secret"},
		{"a sort by an expression past an alias", "SELECT body AS secret FROM notes ORDER BY concat(secret)"},
		{"an aggregate past an alias", "SELECT 1 AS secret FROM notes HAVING max(secret) = 'a'"},
		{"a window past an alias", "SELECT 1 AS secret, rank() OVER w FROM notes WINDOW w AS (ORDER BY secret)"},
		{"the order of an aggregate", "SELECT group_concat(id ORDER BY secret) FROM notes"},
		{"a full-text search", "SELECT id FROM notes WHERE MATCH (secret) AGAINST ('a')"},
		{"JSON_TABLE", "SELECT a FROM notes, JSON_TABLE(secret, '$' COLUMNS (a INT PATH '$')) j"},
		{"a function in JSON_TABLE", "SELECT a FROM JSON_TABLE(sleep(0), '$' COLUMNS (a INT PATH '$')) j"},
		{"the document of JSON_TABLE as its column", "SELECT j.body FROM notes, JSON_TABLE(body, '$' COLUMNS (a INT PATH '$')) j"},
		{"LATERAL", "SELECT a FROM notes, LATERAL (SELECT secret AS a) d"},
		{"an earlier item without LATERAL", "SELECT 1 FROM notes, LATERAL (SELECT 1) c, (SELECT body) d"},
		{"JSON_VALUE", "SELECT JSON_VALUE(secret, '$' RETURNING CHAR) FROM notes"},
		{"SOUNDS LIKE", "SELECT 1 FROM notes WHERE secret SOUNDS LIKE 'a'"},
		{"an INTERVAL", "SELECT now() + INTERVAL(secret) DAY FROM notes"},
		{"a JSON path", "SELECT secret->>'$.a' FROM notes"},
		{"USING", "SELECT hint FROM notes JOIN hints USING (secret)"},
		{"an outer name after brackets", "SELECT (SELECT a FROM ((SELECT 1 a) ORDER BY hint) d) FROM hints"},
		{"through a star", "SELECT secret FROM (SELECT * FROM notes) n"},
		{"a system column", "SELECT _rowid FROM notes"},
		{"an accent", "SELECT sécret FROM notes"},
		{"USING on a side that both hides and shows the name", "SELECT 1 FROM (notes, hints) JOIN notes n USING (secret)"},
		{"an outer table of the same alias", "SELECT (SELECT n.secret FROM tags n) FROM notes n"},
		{"from a subquery in FROM", "SELECT (SELECT x FROM hints, (SELECT secret AS x) s) FROM notes"},
		{"from the ON of another join", "SELECT (SELECT 1 FROM hints, tags a JOIN tags b ON secret = 'a') FROM notes"},
	},
}

func TestHarmfulQueries(t *testing.T) {
	for code, rows := range harmful {
		for _, row := range rows {
			t.Run(row.name, func(t *testing.T) { testenv.Refused(t, errOf(policy.Check(row.sql)), code) })
		}
	}
}

func TestARefusalSaysWhatMayBeUsedAndNoMore(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT %s FROM notes":                       "id, body",
		"SELECT n.%s FROM notes n":                   "id, body",
		"SELECT 1 FROM notes JOIN tags USING (%s)":   "id, body",
		"SELECT id FROM notes GROUP BY id HAVING %s": "id, body",
		"SELECT %s FROM (SELECT * FROM notes) n":     "id, body",
		"SELECT 1 FROM %s":                           "notes, tags, hints",
	} {
		said := func(name string) string {
			return strings.ReplaceAll(errOf(policy.Check(fmt.Sprintf(query, name))).Error(), `"`+name+`"`, "")
		}
		assert.Contains(t, said("absent"), want)
		assert.Equal(t, said("absent"), said("secret"))
		assert.Equal(t, said("absent"), said("drafts"))
	}
}

func TestASyntaxErrorQuotesTheQueryAsItWasWritten(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT 1,\n, body SOUNDS LIKE 'a' FROM notes": `line 2, near ", body SOUNDS LIKE 'a' FROM notes"`,
		"SELECT id AS rank FROM notes":                 "If rank is meant as a name, put it in backticks",
		"SELECT id FROM":                               "it ends too soon",
	} {
		assert.ErrorContains(t, errOf(policy.Check(query)), want)
	}
}

func TestNamesAndOptions(t *testing.T) {
	tables := []allowlist.Table{
		{Schema: "shop", Name: "Order", Columns: []string{"Total", "größe"}},
		{Schema: "hr", Name: "desk", Columns: []string{"id"}},
	}
	exact := allowlist.MustTables(mysql.Dialect(), tables, allowlist.WithFunctions("vat", "geo.distance"))
	assert.NoError(t, errOf(exact.Check("SELECT VAT(total), `vat` (GRÖßE), geo.distance(hr.desk.id), shop.`Order`.* FROM `Order`, hr.desk")))
	for _, query := range []string{"SELECT 1 FROM desk", "SELECT 1 FROM `order`", "SELECT D.id FROM hr.desk d", "SELECT distance()", "SELECT hr.vat()"} {
		testenv.Refused(t, errOf(exact.Check(query)), sinksafe.CodeNotListed, query)
	}

	folded := allowlist.MustTables(mysql.Dialect(mysql.WithLowerCaseTableNames()), tables)
	assert.NoError(t, errOf(folded.Check("SELECT D.id FROM `order`, HR.Desk d")))
	testenv.Refused(t, errOf(folded.Check("SELECT 1 FROM hr.des\u212a")), sinksafe.CodeNotListed)

	for _, bad := range [][]allowlist.Table{
		{tables[0], tables[0]},
		{{Name: "t", Columns: []string{"pin"}, Hidden: []string{"PIN"}}},
	} {
		assert.Error(t, errOf(allowlist.NewTables(mysql.Dialect(), bad)))
	}
}

func TestLongButShallowQueries(t *testing.T) {
	for _, query := range []string{
		"SELECT id FROM notes WHERE body IN ('a'" + strings.Repeat(", '2026-01-02 ((('", 3000) + ")",
		"SELECT CASE" + strings.Repeat(" WHEN id = 1 THEN 'a'", 800) + " END FROM notes",
		"SELECT id FROM notes WHERE id = 1" + strings.Repeat(" OR (id = 1 AND id > 2)", 2000),
		"SELECT 1" + strings.Repeat(" UNION ALL SELECT count(*) FROM notes", 500),
	} {
		assert.NoError(t, errOf(policy.Check(query)), "%.80s", query)
	}
}

func FuzzCheck(f *testing.F) {
	for _, row := range ordinary {
		f.Add(row.sql)
	}
	for _, row := range asOnViews {
		f.Add(row.sql)
	}
	for _, rows := range harmful {
		for _, row := range rows {
			f.Add(row.sql)
		}
	}
	for _, query := range sqltest.BrokenNesting {
		f.Add(query)
	}
	engine := must.Get(mysql.Dialect().Compile(allowlist.Catalog{Tables: sqltest.Tables()}))
	f.Fuzz(func(t *testing.T, query string) {
		proof, err := policy.Check(query)
		if err != nil {
			testenv.Refused(t, err, sinksafe.Code(err))
			return
		}
		require.NoError(t, engine.Check(proof.String()))
	})
}

func TestAStoredFunctionNeverStandsInForABuiltInOne(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		own, lacked := "regexp_like", "nvl"
		if server.IsMariaDB() {
			own, lacked = lacked, own
		}
		db := server.New(t, sqltest.Script)
		user, pool := db.User(t)
		mysqltest.Exec(t, db.DB, fmt.Sprintf("CREATE FUNCTION %s(a text, b text) RETURNS text READS SQL DATA RETURN (SELECT max(secret) FROM notes);"+
			"GRANT SELECT, EXECUTE ON %s.* TO %s", strings.ToUpper(lacked), db.Name, user))

		assert.NoError(t, errOf(sqltest.Select(t, pool, policy, "SELECT "+own+"('a', 'b')")))
		testenv.Refused(t, errOf(sqltest.Select(t, pool, policy, "SELECT "+lacked+" ('a', 'b')")), sinksafe.CodeNotListed)

		allowing := allowlist.MustTables(mysql.Dialect(), sqltest.Tables(), allowlist.WithFunctions(lacked))
		assert.NoError(t, errOf(sqltest.Select(t, pool, allowing, "SELECT "+lacked+"('a', 'b')")))
	})
}
