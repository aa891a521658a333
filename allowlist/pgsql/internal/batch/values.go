package batch

import (
	"bytes"
	"encoding/hex"
	"fmt"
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
		digits := bytes.TrimPrefix(text, []byte(`\x`))
		value, err = hex.AppendDecode([]byte{}, digits)
	case pgtype.TimestampOID:
		value = joinDateAndTime(string(text))
	case pgtype.TimestamptzOID:
		value = instant(text)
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
//
// It rewrites the server's text as RFC 3339, which package time reads much faster than other layouts.
func instant(text []byte) any {
	const dateBytes, shortOffsetBytes = len("2006-01-02"), len("+07")
	if len(text) <= dateBytes || text[dateBytes] != ' ' {
		return joinDateAndTime(string(text))
	}
	var buffer [len(time.RFC3339Nano)]byte
	rewritten := append(buffer[:0], text...)
	rewritten[dateBytes] = 'T'
	if sign := text[len(text)-shortOffsetBytes]; sign == '+' || sign == '-' {
		rewritten = append(rewritten, ":00"...)
	}
	parsed, err := time.ParseInLocation(time.RFC3339, string(rewritten), time.UTC)
	if err != nil {
		return joinDateAndTime(string(text))
	}
	return parsed
}

// convert makes of a driver's value what decode makes of the server's text.
func convert(typeName string, value any, zone *time.Location) any {
	switch value := value.(type) {
	case []byte:
		return convertBytes(typeName, value)
	case float64:
		if typeName == "FLOAT4" { // the driver widened it, which adds digits
			return decode(pgtype.Float4OID, strconv.AppendFloat(nil, value, 'g', -1, 32))
		}
	case time.Time:
		return convertTime(typeName, value, zone)
	}
	return value
}

func convertBytes(typeName string, value []byte) any {
	switch typeName {
	case "BYTEA":
		return value
	case "OID", "XID", "CID":
		return decode(pgtype.OIDOID, value)
	}
	return string(value)
}

// convertTime undoes a driver's parsing. Of the types that drivers make a time.Time of, only
// timestamptz is an instant.
func convertTime(typeName string, value time.Time, zone *time.Location) any {
	switch typeName {
	case "DATE":
		return dateText(value) + eraText(value)
	case "TIMESTAMP":
		return dateText(value) + "T" + value.Format(clockLayout) + eraText(value)
	case "TIME":
		return timeOfDayText(value)
	case "TIMETZ":
		return timeOfDayText(value) + offsetText(value)
	}
	local := value.In(zone)
	return instant([]byte(dateText(local) + " " + local.Format(clockLayout) + offsetText(local) + eraText(local)))
}

const clockLayout = "15:04:05.999999"

// isBC reports whether a date is before the year 1. Go's year 0 is 1 BC.
func isBC(value time.Time) bool { return value.Year() < 1 }

func dateText(value time.Time) string {
	year, month, day := value.Date()
	if isBC(value) {
		year = 1 - year
	}
	return fmt.Sprintf("%04d-%02d-%02d", year, month, day)
}

func eraText(value time.Time) string {
	if isBC(value) {
		return " BC"
	}
	return ""
}

// timeOfDayText takes a time on the first day of the year 0. lib/pq gives 24:00 as the start of the second.
func timeOfDayText(value time.Time) string {
	if value.Year() == 0 && value.YearDay() == 2 {
		return "24:00:00"
	}
	return value.Format(clockLayout)
}

// offsetText leaves out seconds and minutes that are zero, as the server does.
func offsetText(value time.Time) string {
	offset := value.Format("-07:00:00")
	offset = strings.TrimSuffix(offset, ":00")
	return strings.TrimSuffix(offset, ":00")
}
