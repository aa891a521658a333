package session

import (
	"database/sql/driver"
	"reflect"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

const driverPackage = "github.com/go-sql-driver/mysql"

// keepDatesAsText turns a connection's parseTime off, and returns how to put it back. The caller
// must be the connection's only user meanwhile.
//
// A time.Time cannot hold every date: the driver makes one value of 0000-00-00 and 0001-01-01,
// turns 2020-00-15 into 2019-12-15, and moves a time that summer time skips. It has no way to ask
// for the text, so this sets its private field. It does nothing to any other kind of connection.
func keepDatesAsText(driverConn any) (restore func()) {
	parseTime := parseTimeOf(driverConn)
	if parseTime == nil {
		return func() {}
	}
	found := *parseTime
	*parseTime = false
	return func() { *parseTime = found }
}

// parseTimeOf looks through wrappers, such as those that trace statements.
func parseTimeOf(driverConn any) *bool {
	const maxWrappers = 8
	conn, _ := driverConn.(driver.Conn)
	for i := 0; conn != nil && i <= maxWrappers; i++ {
		fields := reflect.Indirect(reflect.ValueOf(conn))
		if fields.Kind() == reflect.Struct && fields.Type().PkgPath() == driverPackage {
			return addressOf(fields.FieldByName("parseTime"))
		}
		conn = dialect.Unwrap(conn)
	}
	return nil
}

func addressOf(field reflect.Value) *bool {
	if field.Kind() != reflect.Bool || !field.CanAddr() {
		return nil
	}
	return (*bool)(field.Addr().UnsafePointer())
}
