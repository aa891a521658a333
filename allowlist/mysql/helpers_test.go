package mysql_test

import (
	"database/sql"
	"testing"

	driver "github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
)

// sinkAlone accepts any text, so that a test sees what the sink does by itself.
var sinkAlone = allowlist.MustTables(sqltest.Unchecked(mysql.Dialect()), sqltest.Tables())

func errorOf[T any](_ T, err error) error { return err }

// poolOfOne logs in as root, with what a DSN has after its question mark.
func poolOfOne(t *testing.T, db *mysqltest.Database, parameters string) *sql.DB {
	t.Helper()
	config, err := driver.ParseDSN(db.Config.FormatDSN() + "?" + parameters)
	require.NoError(t, err)
	config.Logger = db.Config.Logger
	pool := mysqltest.Open(t, config)
	pool.SetMaxOpenConns(1)
	return pool
}

func loadTables(t *testing.T, pool *sql.DB, names ...string) []allowlist.Table {
	t.Helper()
	tables, err := mysql.Load(t.Context(), pool, names...)
	require.NoError(t, err)
	return tables
}

// grantedUser makes a user with the policy's grants and nothing more.
func grantedUser(t *testing.T, db *mysqltest.Database, policy allowlist.Tables) (name string, pool *sql.DB) {
	t.Helper()
	name, pool = db.User(t)
	grants, err := policy.Grants(name)
	require.NoError(t, err)
	mysqltest.Exec(t, db.DB, grants)
	return name, pool
}
