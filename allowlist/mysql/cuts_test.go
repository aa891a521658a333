package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func TestAWarningOfAWrongResultIsNotMissed(t *testing.T) {
	// Each row of these makes a warning of its own, since its text is compared with a number.
	const (
		hundredWarnings      = " FROM digits a, digits b WHERE concat(a.n, b.n, 'x') >= 0"
		tenThousandWarnings  = " FROM digits a, digits b, digits c, digits d WHERE concat(a.n, b.n, c.n, d.n, 'x') >= 0"
		moreThanAServerKeeps = " FROM digits a, digits b, digits c, digits d, digits e WHERE concat(a.n, b.n, c.n, d.n, e.n, 'x') >= 0"
	)
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, digits)
		policy := allowlist.MustTables(mysql.Dialect(), loadTables(t, db.DB))
		_, pool := grantedUser(t, db, policy) // who, on MySQL, may not have more warnings kept

		for _, test := range []struct {
			name, query string
			want        any // or nil, if it must fail
		}{
			{"an aggregate that is cut after other warnings", "SELECT length(group_concat(repeat('x', 200)))" + tenThousandWarnings, nil},
			{"or after too many to tell", "SELECT length(group_concat(repeat('x', 15)))" + moreThanAServerKeeps, nil},
			{"a whole aggregate among warnings", "SELECT length(group_concat('x'))" + hundredWarnings, int64(199)},
			{"any number of warnings, with no aggregate of text", "SELECT count(*)" + moreThanAServerKeeps, int64(100_000)},
			{"a recursion that is cut after other warnings", "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE concat(n, 'x') < 5000) SELECT count(*) FROM r", nil},
			{"a text beyond max_allowed_packet", "SELECT repeat('x', 100000000) IS NULL", nil},
			{"a text within it", "SELECT length(lpad('x', 100000, 'y'))", int64(100_000)},
			{"a pattern that the server gives up on", "SELECT 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!b' REGEXP '^(a+)+$|b'", nil},
			{"a pattern that it does not", "SELECT 'aaa!b' REGEXP '^(a+)+$|b'", int64(1)},
		} {
			t.Run(test.name, func(t *testing.T) {
				result, err := sqltest.Select(t, pool, policy, test.query, sink.WithMaxResultBytes(1000))
				if test.want == nil {
					testenv.Refused(t, err, sinksafe.CodeQueryFailed)
					return
				}
				require.NoError(t, err)
				assert.Equal(t, [][]any{{test.want}}, result.Rows)
			})
		}
	})
}

func TestIsNullNeverFindsTheRowThatWasLastInserted(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "CREATE TABLE visits (id int AUTO_INCREMENT PRIMARY KEY)")
		policy := allowlist.MustTables(mysql.Dialect(), loadTables(t, db.DB))
		pool := poolOfOne(t, db, "sql_auto_is_null=1")
		mysqltest.Exec(t, pool, "INSERT INTO visits VALUES ()")

		result, err := sqltest.Select(t, pool, policy, "SELECT id FROM visits WHERE id IS NULL")

		require.NoError(t, err)
		assert.Empty(t, result.Rows)
	})
}
