package pgsql_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
)

func TestAColumnThatIsAddedLaterCannotBeRead(t *testing.T) {
	db := pgtest.New(t, `CREATE TABLE items (id int, name text); CREATE TABLE users (id int, name text, email text);
		CREATE TABLE codes (pin text); INSERT INTO items VALUES (1, 'tea'); INSERT INTO users VALUES (1, 'ann', 'a@x')`)
	policy := allowlist.MustTables(pgsql.Dialect(), must.Get(pgsql.Load(t.Context(), db.DB)), allowlist.WithHidden("users.email"))
	reaching := []string{
		"SELECT * FROM items",
		"TABLE items",
		"SELECT i.* FROM codes c, items i",
		"SELECT to_json(i) FROM items i",
		"SELECT id FROM items NATURAL JOIN codes",
		"SELECT (SELECT pin FROM items) FROM (SELECT '' AS pin) outside",
		"SELECT 1 AS pin FROM items GROUP BY pin",
	}
	others := []string{
		"SELECT id, name FROM items ORDER BY 1",
		"SELECT count(*) FROM items",
		"SELECT * FROM codes",
		"SELECT * FROM users",
		"SELECT name AS label FROM items GROUP BY label",
	}
	for _, query := range append(reaching, others...) {
		_, err := sqltest.Select(t, db.DB, policy, query)
		assert.NoError(t, err, query)
	}

	pgtest.Exec(t, db.DB, "ALTER TABLE items ADD pin text DEFAULT '4711'; ALTER TABLE users ADD pin text DEFAULT '4711'")
	for _, query := range reaching {
		_, err := sqltest.Select(t, db.DB, policy, query)
		assert.Equal(t, sinksafe.CodeNotListed, sinksafe.Code(err), query)
		assert.ErrorContains(t, err, "a table has changed", query)
	}
	for _, query := range others {
		_, err := sqltest.Select(t, db.DB, policy, query)
		assert.NoError(t, err, query)
	}
}
