package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
)

func TestAStarDoesNotReachAColumnThatIsAddedLater(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "CREATE TABLE items (id int, name text); CREATE TABLE users (id int, email text); CREATE TABLE codes (pin text)")
		policy := allowlist.MustTables(mysql.Dialect(), must.Get(mysql.Load(t.Context(), db.DB)), allowlist.WithHidden("users.email"))
		mysqltest.Exec(t, db.DB, "ALTER TABLE items ADD pin text; ALTER TABLE users ADD pin text")

		for _, query := range []string{"SELECT * FROM items", "SELECT i.*, 1 FROM `items` i", "SELECT id FROM items NATURAL JOIN codes"} {
			_, err := sqltest.Select(t, db.DB, policy, query)
			assert.ErrorContains(t, err, "a table has changed", query)
		}
		for _, query := range []string{"SELECT id * 2, count(*) FROM items GROUP BY id", "SELECT * FROM codes"} {
			_, err := sqltest.Select(t, db.DB, policy, query)
			assert.NoError(t, err, query)
		}
		assert.Equal(t, []string{"id"}, must.Get(sqltest.Select(t, db.DB, policy, "SELECT * FROM users")).Columns)
	})
}
