package mysqltest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachServerIsWhatItSays(t *testing.T) {
	test := func(t *testing.T, server *Server) {
		db := server.New(t, "CREATE TABLE t (a int); INSERT INTO t VALUES (1)")
		name, pool := db.User(t)
		Exec(t, db.DB, "GRANT SELECT ON t TO "+name)

		var version string
		var lowerCase, offline bool
		require.NoError(t, pool.QueryRow("SELECT @@version, @@lower_case_table_names, @@skip_networking FROM t").Scan(&version, &lowerCase, &offline))
		assert.Equal(t, server.IsMariaDB(), strings.Contains(version, "MariaDB"))
		assert.Equal(t, server.LowerCaseTableNames, lowerCase)
		assert.True(t, offline)
	}
	Each(t, test)
	EachLowerCase(t, test)
}
