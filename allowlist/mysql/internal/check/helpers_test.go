package check_test

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	driver "github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
)

var policy = allowlist.MustTables(mysql.Dialect(), sqltest.Tables())

func errOf[R any](_ R, err error) error { return err }

func columnList(table allowlist.Table) string {
	return strings.Join(dialect.Map(table.Columns, syntax.Quote), ", ")
}

// reader returns a pool whose user may read just the visible columns.
func reader(t *testing.T, db *mysqltest.Database, listed []allowlist.Table) *sql.DB {
	user, pool := db.User(t)
	for _, table := range listed {
		privilege := "SELECT"
		if len(table.Hidden) > 0 {
			privilege += " (" + columnList(table) + ")"
		}
		mysqltest.Exec(t, db.DB, fmt.Sprintf("GRANT %s ON %s TO %s", privilege, syntax.Quote(table.Name), user))
	}
	return pool
}

// viewsOf returns another database, with a view of the visible columns of each listed table.
func viewsOf(t *testing.T, server *mysqltest.Server, db *mysqltest.Database, listed []allowlist.Table) *sql.DB {
	var script strings.Builder
	for _, table := range listed {
		columns := "*"
		if len(table.Hidden) > 0 {
			columns = columnList(table)
		}
		fmt.Fprintf(&script, "CREATE VIEW %[1]s AS SELECT %[2]s FROM %[3]s.%[1]s;", syntax.Quote(table.Name), columns, db.Name)
	}
	return server.New(t, script.String()).DB
}

// errorOf returns the number of the error with which a server refuses a query, or zero.
func errorOf(t *testing.T, pool *sql.DB, query string) uint16 {
	_, err := pool.Exec(query)
	if refusal, isRefusal := errors.AsType[*driver.MySQLError](err); isRefusal {
		return refusal.Number
	}
	require.NoError(t, err, query)
	return 0
}

// isDenied reports whether an error is for want of a privilege on a database, a table, a column or a routine.
func isDenied(number uint16) bool {
	return slices.Contains([]uint16{1044, 1142, 1143, 1227, 1370}, number)
}
