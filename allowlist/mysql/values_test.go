package mysql_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"testing"
	"time"

	gomysql "github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
)

func TestValuesComeBackExactly(t *testing.T) {
	values := []struct {
		columnType, literal string
		want                any
	}{
		{"decimal(40,10)", "123456789012345678901234567890.1", "123456789012345678901234567890.1000000000"},
		{"bigint", "-9223372036854775808", int64(-9223372036854775808)},
		{"bigint unsigned", "9223372036854775807", int64(9223372036854775807)},
		{"bigint unsigned", "18446744073709551615", "18446744073709551615"},
		{"int(5) zerofill", "42", int64(42)},
		{"tinyint(1)", "2", int64(2)},
		{"year", "2026", int64(2026)},
		{"bit(1)", "1", []byte{1}},
		{"bit(12)", "b'100000000001'", []byte{8, 1}},
		{"float", "0.1", 0.1},
		{"double", "0.1e0 + 0.2e0", 0.30000000000000004},
		{"date", "'2026-03-10'", "2026-03-10"},
		{"date", "'0000-00-00'", "0000-00-00"},
		{"date", "'0001-01-01'", "0001-01-01"},
		{"date", "'2020-00-15'", "2020-00-15"},
		{"datetime", "'0000-00-00 00:00:00'", "0000-00-00 00:00:00"},
		{"datetime", "'2026-03-08 02:30:00'", "2026-03-08 02:30:00"}, // which New York skips
		{"datetime(6)", "'2026-03-10 18:30:00.120000'", "2026-03-10 18:30:00.120000"},
		{"timestamp(3) NULL", "'2026-03-10 18:30:00.5'", "2026-03-10 18:30:00.500"},
		{"time(1)", "'-838:59:58.5'", "-838:59:58.5"},
		{"json", `'{"a": 12345678901234567890, "b": "茶"}'`, `{"a": 12345678901234567890, "b": "茶"}`},
		{"varbinary(9)", "x'00ff80'", []byte{0, 0xff, 0x80}},
		{"blob", "''", []byte{}},
		{"text", "''", ""},
		{"text COLLATE utf8mb4_bin", "'😀'", "😀"},
		{"varchar(9) CHARACTER SET latin1", "'é'", "é"},
		{"enum('a', 'b')", "'b'", "b"},
		{"set('a', 'b')", "'a,b'", "a,b"},
		{"text", "NULL", nil},
	}
	create, insert := "CREATE TABLE t (id int", "INSERT INTO t VALUES (1"
	want := []any{int64(1)}
	for i, value := range values {
		create += fmt.Sprintf(", c%d %s", i, value.columnType)
		insert += ", " + value.literal
		want = append(want, value.want)
	}

	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "SET sql_mode = ''; "+create+"); "+insert+")")
		for _, parameters := range []string{"", "parseTime=true", "parseTime=true&loc=America%2FNew_York", "charset=latin1"} {
			result, err := sqltest.Select(t, poolOfOne(t, db, parameters), sinkAlone, "SELECT * FROM t")
			require.NoError(t, err, parameters)
			assert.Equal(t, [][]any{want}, result.Rows, parameters)
		}
	})
}

// A wrapper stands in front of the driver's connections, as one that traces statements does.
type wrapper struct {
	driver.Connector
	wrap func(wrappedConn) driver.Conn
}

type wrappedConn interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
}

func (w wrapper) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := w.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return w.wrap(conn.(wrappedConn)), nil
}

type opaqueConn struct{ wrappedConn }

type openConn struct{ wrappedConn }

func (c openConn) Raw() driver.Conn { return c.wrappedConn }

func TestDatesThroughAWrappedDriver(t *testing.T) {
	db := mysqltest.MariaDB.New(t, `
		CREATE TABLE t (a date, b datetime(3), c datetime, d date);
		INSERT INTO t VALUES ('2026-03-10', '2026-03-10 18:30:00.5', 0, '2020-00-15')`)
	config := db.Config.Clone()
	config.ParseTime = true
	config.Loc = time.FixedZone("east", 3600)
	through := func(wrap func(wrappedConn) driver.Conn, query string) [][]any {
		pool := sql.OpenDB(wrapper{must.Get(gomysql.NewConnector(config)), wrap})
		defer pool.Close()
		return must.Get(sqltest.Select(t, pool, sinkAlone, query)).Rows
	}

	opaque := func(conn wrappedConn) driver.Conn { return opaqueConn{conn} }
	assert.Equal(t, [][]any{{"2026-03-10", "2026-03-10 18:30:00.500", "0000-00-00 00:00:00"}}, through(opaque, "SELECT a, b, c FROM t"))
	open := func(conn wrappedConn) driver.Conn { return openConn{conn} }
	assert.Equal(t, [][]any{{"2020-00-15"}}, through(open, "SELECT d FROM t"))
}
