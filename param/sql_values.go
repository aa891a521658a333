package param

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"math"
	"reflect"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/sqlscan"
)

const (
	maxSQLBytes = 16 << 20
	maxSQLList  = 10_000
)

// sqlValues gathers copies of a statement's values. Only database/sql's own
// scalar types come out, so none can be one of the arguments that some drivers
// take as an instruction.
type sqlValues struct {
	flat  []any
	ends  []int // for each argument, where its values end in flat
	bytes int
}

// copySQLValues takes all the arguments of Bind, and copies those that follow the slots.
func copySQLValues(layout *sqlscan.Layout, args []any) (sqlValues, error) {
	values := sqlValues{flat: make([]any, 0, len(args)), ends: make([]int, 0, len(args))}
	for position, arg := range args[layout.Slots():] {
		index := layout.Slots() + position
		var err error
		switch {
		case !isSQLList(arg):
			err = values.addScalar(index, arg)
		case layout.TakesList(position):
			err = values.addList(index, reflect.ValueOf(arg))
		default:
			err = invalid(index, "is a list, which fits only a placeholder that stands alone in IN (…)")
		}
		if err != nil {
			return sqlValues{}, err
		}
		values.ends = append(values.ends, len(values.flat))
	}
	return values, nil
}

// isSQLList reports whether arg is a slice of values. Bytes and a driver.Valuer are one value each.
func isSQLList(arg any) bool {
	if _, isValuer := arg.(driver.Valuer); isValuer {
		return false
	}
	value := reflect.ValueOf(arg)
	return value.Kind() == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8
}

// addList copies the items of the argument at an index of Bind.
func (v *sqlValues) addList(index int, list reflect.Value) error {
	if list.Len() == 0 { // no one spelling of an empty list is right for both IN and NOT IN
		return invalid(index, "is an empty list; give at least one item")
	}
	if list.Len() > maxSQLList {
		return refuse.New(sinksafe.CodeTooLarge, "value %d is over the limit of %d items", index+1, maxSQLList)
	}
	for i := range list.Len() {
		item := list.Index(i).Interface()
		if err := v.addScalar(index, item); err != nil {
			return err
		}
	}
	return nil
}

// addScalar copies the argument at an index of Bind, or one of its items.
func (v *sqlValues) addScalar(index int, arg any) error {
	named, isNamed := arg.(sql.NamedArg)
	if isNamed {
		arg = named.Value
	}
	value, size, err := toSQLScalar(index, arg)
	if err != nil {
		return err
	}
	v.bytes += size
	if v.bytes > maxSQLBytes {
		return refuse.TooLarge("the statement's data", maxSQLBytes)
	}
	if isNamed {
		value = sql.Named(named.Name, value)
	}
	v.flat = append(v.flat, cloneValue(value))
	return nil
}

// toSQLScalar converts arg to one of database/sql's scalar types, and returns the size of its text or bytes.
func toSQLScalar(index int, arg any) (value driver.Value, size int, err error) {
	const notScalar = "is not a single value that a database can hold"
	value, err = driver.DefaultParameterConverter.ConvertValue(arg)
	if err != nil {
		return nil, 0, invalid(index, notScalar)
	}
	switch scalar := value.(type) {
	case nil, bool, int64, time.Time:
		return value, 0, nil
	case float64:
		if math.IsNaN(scalar) || math.IsInf(scalar, 0) {
			return nil, 0, invalid(index, "must be a finite number")
		}
		return value, 0, nil
	case string:
		return value, len(scalar), checkText(index, scalar)
	case []byte:
		return value, len(scalar), nil
	}
	return nil, 0, invalid(index, notScalar)
}

// cloneValue returns a scalar that shares no memory with value.
func cloneValue(value any) any {
	switch value := value.(type) {
	case []byte:
		return bytes.Clone(value)
	case sql.NamedArg:
		return sql.Named(value.Name, cloneValue(value.Value))
	}
	return value
}
