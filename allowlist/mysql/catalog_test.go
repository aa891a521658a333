package mysql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
)

const shop = `
	CREATE TABLE customers (
		id int unsigned PRIMARY KEY, name varchar(40) NOT NULL COMMENT 'As on the card', email text,
		active tinyint(1), version int INVISIBLE
	) COMMENT 'People who buy';
	CREATE TABLE ` + "`order`" + ` (
		year smallint, number int, customer int unsigned, status enum('new', 'it''s \\, paid'), total decimal(10,2),
		PRIMARY KEY (number, year), FOREIGN KEY (customer) REFERENCES customers (id)
	);
	CREATE TABLE items (year smallint, number int, FOREIGN KEY (number, year) REFERENCES ` + "`order`" + ` (number, year));`

func TestLoadDescribesTables(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, shop)
		tables := loadTables(t, poolOfOne(t, db, "charset=latin1&sql_mode='ANSI'&sql_select_limit=1&sql_quote_show_create=0"))
		policy := allowlist.MustTables(mysql.Dialect(), tables, allowlist.WithHidden("customers.email"))

		for _, want := range []string{
			"customers(id int unsigned PRIMARY KEY, name varchar(40) NOT NULL /* As on the card */, active tinyint(1), version int) /* People who buy */",
			"items(year smallint, number int, FOREIGN KEY (number, year) REFERENCES `order`(number, year))",
			"customer int unsigned REFERENCES customers(id), status enum IN ('new', 'it''s \\, paid'), total decimal(10,2), PRIMARY KEY (number, year))",
		} {
			assert.Contains(t, policy.Describe(), want)
		}
		assert.NotContains(t, policy.Describe(), "email")
		assert.True(t, tables[0].Details["version"].Invisible)
		assert.False(t, tables[0].Details["name"].Invisible)

		_, pool := grantedUser(t, db, policy)
		assert.Equal(t, tables[0].Columns, loadTables(t, pool)[0].Columns, "the sink's own user can load the hidden columns, to hide them")
	})
}

func TestLoadDescribesTheServerItsJSONAndItsSearches(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "CREATE TABLE posts (doc json, title text, body longtext, email text, FULLTEXT (title, body), FULLTEXT (title, email), FULLTEXT (email))")
		policy := allowlist.MustTables(mysql.Dialect(), loadTables(t, db.DB, "posts"), allowlist.WithHidden("posts.email"))

		assert.Contains(t, policy.Describe(), "posts(doc json, title text, body longtext, FULLTEXT (title, body))")
		assert.Equal(t, server.IsMariaDB(), strings.Contains(policy.Describe(), "read-only MariaDB query"))
		assert.Equal(t, server.IsMariaDB(), strings.Contains(policy.Describe(), "There is no ->"))
	})
}

func TestLoadTakesNames(t *testing.T) {
	test := func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "CREATE TABLE Notes (a int); CREATE TABLE gone (a int); CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone")
		other := server.New(t, "CREATE TABLE Notes (b int)")

		tables := loadTables(t, db.DB, "Notes", other.Name+".Notes")
		require.Len(t, tables, 2)
		assert.Equal(t, []string{db.Name, "a", other.Name, "b"}, []string{tables[0].Schema, tables[0].Columns[0], tables[1].Schema, tables[1].Columns[0]})
		assert.ErrorContains(t, errorOf(mysql.Load(t.Context(), db.DB, "missing")), `no table "missing"`)
		assert.Equal(t, server.LowerCaseTableNames, errorOf(mysql.Load(t.Context(), db.DB, "NOTES")) == nil)
		assert.True(t, strings.EqualFold("notes", loadTables(t, db.DB)[len(loadTables(t, db.DB))-1].Name), "a broken view does not stop it")

		nowhere := db.Config.Clone()
		nowhere.DBName = ""
		pool := mysqltest.Open(t, nowhere)
		assert.ErrorContains(t, errorOf(mysql.Load(t.Context(), pool)), "no default database")
		assert.Len(t, loadTables(t, pool, db.Name+".Notes"), 1)
	}
	mysqltest.Each(t, test)
	mysqltest.EachLowerCase(t, test)
}

func TestLoadOnMariaDBsOwnKindsOfTable(t *testing.T) {
	db := mysqltest.MariaDB.New(t, `
		CREATE SEQUENCE numbers;
		CREATE TABLE prices (id int, cost int) WITH SYSTEM VERSIONING;
		CREATE VIEW history AS SELECT id, cost AS was FROM prices FOR SYSTEM_TIME ALL;
		CREATE VIEW changes AS SELECT id, row_start AS since FROM prices`)
	assert.Equal(t, map[string]string{"prices": "id", "changes": "id since"}, visibleWith(loadTables(t, db.DB), "prices.cost"))
	assert.Len(t, loadTables(t, db.DB, "numbers"), 1)
}
