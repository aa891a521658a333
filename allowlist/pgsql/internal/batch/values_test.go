package batch

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/assert"
)

// Each value is what lib/pq makes of the server's text.
func TestEveryDriverGivesTheSameValue(t *testing.T) {
	berlin := time.FixedZone("", 60*60)
	localMeanTime := time.FixedZone("", 53*60+28)
	india := time.FixedZone("", (5*60+30)*60)
	for _, row := range []struct {
		name     string
		typeName string
		typeOID  uint32
		text     string
		value    any
	}{
		{"a date", "DATE", pgtype.DateOID, "2026-03-10", time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC)},
		{"a date BC", "DATE", pgtype.DateOID, "0044-03-15 BC", time.Date(-43, 3, 15, 0, 0, 0, 0, time.UTC)},
		{"a leap day BC", "DATE", pgtype.DateOID, "0001-02-29 BC", time.Date(0, 2, 29, 0, 0, 0, 0, time.UTC)},
		{"a timestamp", "TIMESTAMP", pgtype.TimestampOID, "2026-03-10 18:30:00.25", time.Date(2026, 3, 10, 18, 30, 0, 25e7, time.UTC)},
		{"a timestamp BC", "TIMESTAMP", pgtype.TimestampOID, "0044-03-15 12:00:00 BC", time.Date(-43, 3, 15, 12, 0, 0, 0, time.UTC)},
		{"midnight", "TIME", pgtype.TimeOID, "00:00:00", time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)},
		{"the end of the day", "TIME", pgtype.TimeOID, "24:00:00", time.Date(0, 1, 2, 0, 0, 0, 0, time.UTC)},
		{"a time with hours of offset", "TIMETZ", pgtype.TimetzOID, "07:30:00+01", time.Date(0, 1, 1, 7, 30, 0, 0, berlin)},
		{"a time with minutes of offset", "TIMETZ", pgtype.TimetzOID, "07:30:00+05:30", time.Date(0, 1, 1, 7, 30, 0, 0, india)},
		{"an instant after 9999", "TIMESTAMPTZ", pgtype.TimestamptzOID, "12000-01-01 00:00:00+01", time.Date(12000, 1, 1, 0, 0, 0, 0, berlin)},
		{"an instant BC", "TIMESTAMPTZ", pgtype.TimestamptzOID, "0001-03-15 00:00:00+01 BC", time.Date(0, 3, 15, 0, 0, 0, 0, berlin)},
		{"an instant with seconds of offset", "TIMESTAMPTZ", pgtype.TimestamptzOID, "1800-01-01 00:53:28+00:53:28", time.Date(1800, 1, 1, 0, 53, 28, 0, localMeanTime)},
		{"an object identifier", "OID", pgtype.OIDOID, "4294967295", []byte("4294967295")},
		{"a decimal", "NUMERIC", pgtype.NumericOID, "10", []byte("10")},
	} {
		t.Run(row.name, func(t *testing.T) {
			zone := time.UTC
			if moment, isTime := row.value.(time.Time); isTime {
				zone = moment.Location()
			}
			assert.Equal(t, decode(row.typeOID, []byte(row.text)), convert(row.typeName, row.value, zone))
		})
	}
}

func TestAnInstantKeepsItsOffset(t *testing.T) {
	for text, want := range map[string]string{
		"2026-03-10 18:30:00+00":           "2026-03-10T18:30:00Z",
		"2026-03-10 18:30:00.25-03":        "2026-03-10T18:30:00.25-03:00",
		"2026-03-10 18:30:00.000001-03:30": "2026-03-10T18:30:00.000001-03:30",
	} {
		assert.Equal(t, want, instant([]byte(text)).(time.Time).Format(time.RFC3339Nano))
	}
}
