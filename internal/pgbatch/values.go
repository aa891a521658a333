package pgbatch

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// decode reads a value from the server's text. What no Go type holds exactly stays text.
func decode(typeOID uint32, text []byte) any {
	if text == nil {
		return nil
	}
	var value any
	var err error
	switch typeOID {
	case pgtype.BoolOID:
		value = string(text) == "t"
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID, pgtype.XIDOID, pgtype.CIDOID:
		value, err = strconv.ParseInt(string(text), 10, 64)
	case pgtype.Float4OID, pgtype.Float8OID: // the text of a real has only the digits that it means
		value, err = strconv.ParseFloat(string(text), 64)
	case pgtype.ByteaOID:
		value, err = hex.AppendDecode([]byte{}, bytes.TrimPrefix(text, []byte(`\x`)))
	case pgtype.TimestampOID:
		value = joinDateAndTime(string(text))
	case pgtype.TimestamptzOID:
		value = instant(joinDateAndTime(string(text)))
	default:
		value = string(text)
	}
	if err != nil {
		return string(text)
	}
	return value
}

// joinDateAndTime writes a timestamp as ISO 8601 does.
func joinDateAndTime(text string) string { return strings.Replace(text, " ", "T", 1) }

// instant keeps the offset of the session's zone. It leaves as text what RFC 3339 cannot say:
// infinity, a year BC or after 9999, and an offset with seconds.
func instant(text string) any {
	for _, layout := range []string{"2006-01-02T15:04:05-07", "2006-01-02T15:04:05-07:00"} {
		parsed, err := time.ParseInLocation(layout, text, time.UTC)
		if err == nil {
			return parsed
		}
	}
	return text
}

// localLayouts are for the types that are no instant, though drivers make a time.Time of them.
var localLayouts = map[string]string{
	"DATE":      time.DateOnly,
	"TIMESTAMP": "2006-01-02T15:04:05.999999",
	"TIME":      "15:04:05.999999",
	"TIMETZ":    "15:04:05.999999-07:00",
}

// convert makes of a driver's value what decode makes of the server's text.
func convert(typeName string, value any, zone *time.Location) any {
	switch v := value.(type) {
	case []byte:
		if typeName != "BYTEA" {
			return string(v)
		}
	case float64:
		if typeName == "FLOAT4" {
			return decode(pgtype.Float4OID, strconv.AppendFloat(nil, v, 'g', -1, 32))
		}
	case time.Time:
		if layout := localLayouts[typeName]; layout != "" {
			return v.Format(layout)
		}
		return v.In(zone)
	}
	return value
}
