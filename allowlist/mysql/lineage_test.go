package mysql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
)

// A catalogSpy notes what a policy lists.
type catalogSpy struct{ visible map[string]string }

func (s catalogSpy) Compile(listed allowlist.Catalog) (allowlist.Engine, error) {
	for _, table := range listed.Tables {
		s.visible[table.Name] = strings.Join(table.Columns, " ")
	}
	return mysql.Dialect().Compile(listed)
}

// visibleWith returns the columns of each table that are left once some are hidden.
func visibleWith(tables []allowlist.Table, hidden ...string) map[string]string {
	spy := catalogSpy{map[string]string{}}
	allowlist.MustTables(spy, tables, allowlist.WithHidden(hidden...))
	return spy.visible
}

const people = `
	CREATE TABLE people (id int, Email varchar(50), name varchar(50));
	CREATE TABLE pets (id int, email varchar(50));
	CREATE FUNCTION lookup() RETURNS text DETERMINISTIC RETURN (SELECT max(email) FROM people);`

func TestAHiddenColumnIsHiddenInViews(t *testing.T) {
	views := []struct{ name, definition, found, named string }{
		{"copy", "AS SELECT id, email AS a FROM people", "id", "id"},
		{"star", "AS SELECT * FROM people", "id name", "id name"},
		{"renamed", "(a, b) AS SELECT email, id FROM people", "b", "b"},
		{"masked", "AS SELECT id, left(email, 1) AS a FROM people", "id", "id a"},
		{"unnamed", "AS SELECT id, left(email, 1), length(name) FROM people", "id length(name)", "id left(email, 1) length(name)"},
		{"namesake", "AS SELECT p.id, t.email FROM people p JOIN pets t ON p.email = t.email", "id email", "id email"},
		{"swapped", "AS SELECT people.email AS a, pets.email AS b FROM people pets, pets people", "a", "a"},
		{"joined", "AS SELECT * FROM people NATURAL JOIN pets", "id name", "id name"},
		{"stacked", "AS SELECT id, a AS b FROM copy", "id", "id"},
		{"derived", "AS SELECT d.x AS a, d.y AS b FROM (SELECT id AS x, email AS y FROM people) d", "a", "a"},
		{"united", "AS SELECT id, name FROM people UNION SELECT id, email FROM people", "id", "id"},
		{"bracketed", "AS (SELECT id, name FROM people LIMIT 1) UNION (SELECT id, email FROM people LIMIT 1)", "id", "id"},
		{"cte", "AS WITH c (x, y) AS (SELECT id, email FROM people) SELECT x, y FROM c", "x", "x"},
		{"rotated", "AS WITH RECURSIVE c (n, x, y) AS (SELECT 1, name, email FROM people UNION ALL SELECT n + 1, y, x FROM c WHERE n < 2) SELECT n, x FROM c", "n", "n"},
		{"subquery", "AS SELECT id, (SELECT count(*) FROM people p WHERE p.email = t.email) AS a, (SELECT max(name) FROM people) AS b FROM pets t", "id b", "id a b"},
		{"windowed", "AS SELECT id, rank() OVER w AS a, rank() OVER (ORDER BY id) AS b FROM people WINDOW w AS (ORDER BY email)", "id b", "id a b"},
		{"grouped", "AS SELECT id, group_concat(name ORDER BY email) AS a, count(*) AS b FROM people GROUP BY id", "id b", "id a b"},
		{"called", "AS SELECT id, lookup() AS a FROM pets", "id", "id a"},
		{"checked", "AS SELECT id, email FROM people WHERE id > 0 WITH CHECK OPTION", "id", "id"},
		{"unparsed", `AS SELECT j.a FROM people, JSON_TABLE(json_array(email), '$[*]' COLUMNS (a text PATH '$')) j`, "", ""},
		{"unparsed_clean", `AS SELECT j.a FROM people, JSON_TABLE(json_array(name), '$[*]' COLUMNS (a text PATH '$')) j`, "a", "a"},
		{"sampled", "AS SELECT 1 AS a, table_name AS b FROM information_schema.tables", "a", "a"},
	}
	script := people
	names := []string{"people"}
	for _, view := range views {
		script += "CREATE VIEW " + view.name + " " + view.definition + ";"
		names = append(names, view.name)
	}

	test := func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, script)
		found := visibleWith(loadTables(t, db.DB), "people.Email")
		named := visibleWith(loadTables(t, db.DB, names...), "people.Email")
		for _, view := range views {
			assert.Equal(t, view.found, found[view.name], "%s, found by Load", view.name)
			assert.Equal(t, view.named, named[view.name], "%s, named to Load", view.name)
		}
	}
	mysqltest.Each(t, test)
	mysqltest.EachLowerCase(t, test)
}

func TestAHiddenColumnIsHiddenThroughAnotherDatabase(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, people)
		other := server.New(t, "CREATE VIEW abroad AS SELECT id, email AS a FROM "+db.Name+".people")
		mysqltest.Exec(t, other.DB, "CREATE TABLE people (id int, email text)") // a namesake, which the view does not read
		mysqltest.Exec(t, db.DB, "CREATE VIEW home AS SELECT id, a FROM "+other.Name+".abroad")
		assert.Equal(t, "id", visibleWith(loadTables(t, db.DB), "people.Email")["home"])
	})
}

func TestAHiddenColumnIsHiddenInGeneratedColumnsAndMergeTables(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, `
			CREATE TABLE t (
				id int COMMENT 'not `+"`email`"+`', email varchar(50), twice int AS (id * 2),
				host varchar(50) AS (substring_index(EMAIL, '@', -1)) STORED, tld char(2) AS (right(host, 2)), first varchar(50) DEFAULT (lower(email))
			);
			CREATE TABLE part (id int, card int) ENGINE=MyISAM;
			CREATE TABLE whole (n int, m int) ENGINE=MERGE UNION=(part)`)
		tables := loadTables(t, db.DB)
		assert.Equal(t, map[string]string{"t": "id twice", "part": "id", "whole": "n"}, visibleWith(tables, "t.email", "part.card"))
		assert.Equal(t, "id", visibleWith(tables, "whole.m")["part"])
	})
}

func TestAViewThatCannotBeFollowedIsHiddenWithAnything(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, people+`
			CREATE VIEW unreadable AS SELECT id FROM pets;
			CREATE VIEW unseen AS SELECT email FROM people;
			CREATE VIEW above AS SELECT 1 AS a, email FROM unseen`)
		user, pool := db.User(t)
		mysqltest.Exec(t, db.DB, "GRANT SELECT ON people TO "+user+"; GRANT SELECT ON unreadable TO "+user+"; GRANT SELECT, SHOW VIEW ON above TO "+user)

		tables := loadTables(t, pool, "people", "unreadable", "above")
		assert.Equal(t, map[string]string{"people": "id name", "above": "a"}, visibleWith(tables, "people.Email"))
		assert.Len(t, visibleWith(tables), 3, "with nothing hidden, nothing is lost")
	})
}
