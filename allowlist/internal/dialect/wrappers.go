package dialect

import (
	"database/sql/driver"
	"reflect"
)

// Unwrap returns the connection that a wrapper gives from a method or embeds, or nil.
func Unwrap(conn driver.Conn) driver.Conn {
	switch wrapper := conn.(type) {
	case interface{ Unwrap() driver.Conn }:
		return wrapper.Unwrap()
	case interface{ Raw() driver.Conn }:
		return wrapper.Raw()
	}
	fields := reflect.Indirect(reflect.ValueOf(conn))
	if fields.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range fields.Fields() {
		if !field.CanInterface() || field.IsZero() {
			continue
		}
		if inner, isConn := reflect.TypeAssert[driver.Conn](field); isConn {
			return inner
		}
	}
	return nil
}
