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

// add takes the argument at index i of Bind.
func (v *sqlValues) add(i int, arg any, mayBeList bool) error {
	list := reflect.ValueOf(arg)
	_, valuer := arg.(driver.Valuer)
	isList := list.Kind() == reflect.Slice && list.Type().Elem().Kind() != reflect.Uint8 && !valuer
	switch {
	case !isList:
		if err := v.addScalar(i, arg); err != nil {
			return err
		}
	case !mayBeList:
		return invalid(i, "is a list, which fits only a placeholder that stands alone in IN (…)")
	case list.Len() == 0: // no one spelling of an empty list is right for both IN and NOT IN
		return invalid(i, "is an empty list; give at least one item")
	case list.Len() > maxSQLList:
		return refuse.New(sinksafe.CodeTooLarge, "value %d is over the limit of %d items", i+1, maxSQLList)
	default:
		for _, item := range list.Seq2() {
			if err := v.addScalar(i, item.Interface()); err != nil {
				return err
			}
		}
	}
	v.ends = append(v.ends, len(v.flat))
	return nil
}

func (v *sqlValues) addScalar(i int, arg any) error {
	named, isNamed := arg.(sql.NamedArg)
	if isNamed {
		arg = named.Value
	}
	value, err := driver.DefaultParameterConverter.ConvertValue(arg)
	switch x := value.(type) {
	case nil, bool, int64, time.Time:
	case float64:
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return invalid(i, "must be a finite number")
		}
	case string:
		if err := checkText(i, x); err != nil {
			return err
		}
		v.bytes += len(x)
	case []byte:
		v.bytes += len(x)
	default:
		err = driver.ErrSkip
	}
	switch {
	case err != nil:
		return invalid(i, "is not a single value that a database can hold")
	case v.bytes > maxSQLBytes:
		return refuse.TooLarge("the statement's data", maxSQLBytes)
	case isNamed:
		value = sql.Named(named.Name, value)
	}
	v.flat = append(v.flat, cloneValue(value))
	return nil
}

func cloneValue(value any) any {
	switch x := value.(type) {
	case []byte:
		return bytes.Clone(x)
	case sql.NamedArg:
		return sql.Named(x.Name, cloneValue(x.Value))
	}
	return value
}
