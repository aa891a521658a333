package session

import (
	"bytes"
	"database/sql/driver"
	"strconv"
	"strings"
	"time"
)

// A columnType says how to convert the values of a column.
type columnType struct {
	class    class
	decimals int // of a second
}

type class uint8

const (
	binary class = iota // and any type that is not known, since bytes lose nothing
	text
	integer
	float
	date
	dateTime
)

// classes has the driver's names of types. BIT is binary: for some expressions MariaDB sends
// decimal digits under that type, so its bytes cannot be read as a number.
var classes = map[string]class{
	"CHAR": text, "VARCHAR": text, "TINYTEXT": text, "TEXT": text, "MEDIUMTEXT": text, "LONGTEXT": text,
	"ENUM": text, "SET": text, "JSON": text, "DECIMAL": text, "TIME": text,
	"TINYINT": integer, "SMALLINT": integer, "MEDIUMINT": integer, "INT": integer, "BIGINT": integer, "YEAR": integer,
	"FLOAT": float, "DOUBLE": float,
	"DATE": date, "DATETIME": dateTime, "TIMESTAMP": dateTime,
}

func columnTypes(rows driver.Rows, count int) []columnType {
	const maxDecimals = 6
	types := make([]columnType, count)
	named, hasNames := rows.(driver.RowsColumnTypeDatabaseTypeName)
	scaled, hasScales := rows.(driver.RowsColumnTypePrecisionScale)
	for i := range types {
		if hasNames {
			name := strings.TrimPrefix(named.ColumnTypeDatabaseTypeName(i), "UNSIGNED ")
			types[i].class = classes[name]
		}
		if hasScales {
			_, scale, _ := scaled.ColumnTypePrecisionScale(i)
			types[i].decimals = int(min(scale, maxDecimals))
		}
	}
	return types
}

// convertRow copies a row out of the driver's buffer.
func convertRow(types []columnType, values []driver.Value) []any {
	row := make([]any, len(values))
	for i, value := range values {
		row[i] = types[i].convert(value)
	}
	return row
}

// convert returns a value as sink.Result has it. What no Go type holds exactly is the server's text.
func (t columnType) convert(value driver.Value) any {
	switch v := value.(type) {
	case []byte:
		return t.convertBytes(v)
	case uint64:
		return t.convertBytes(strconv.AppendUint(nil, v, 10))
	case float32: // widening it would add digits
		return t.convertBytes(strconv.AppendFloat(nil, float64(v), 'g', -1, 32))
	case time.Time:
		return t.formatTime(v)
	}
	return value
}

func (t columnType) convertBytes(value []byte) any {
	switch t.class {
	case binary:
		return bytes.Clone(value)
	case integer:
		if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			return n
		}
	case float:
		if n, err := strconv.ParseFloat(string(value), 64); err == nil {
			return n
		}
	}
	return string(value)
}

// formatTime writes a date as the server did, for a driver that [keepDatesAsText] cannot reach.
func (t columnType) formatTime(value time.Time) string {
	layout := time.DateTime
	switch {
	case t.class == date:
		layout = time.DateOnly
	case t.decimals > 0:
		layout += "." + strings.Repeat("0", t.decimals)
	}
	formatted := value.Format(layout)
	if value.IsZero() {
		return strings.Replace(formatted, "0001-01-01", "0000-00-00", 1)
	}
	return formatted
}
