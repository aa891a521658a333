package batch

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/require"
)

// A timestamptz becomes the instant that pgx reads, or stays text.
func FuzzInstant(f *testing.F) {
	for _, text := range []string{"2026-03-10 09:00:00.25+01", "2026-03-10 09:00:00-05:30", "0044-03-15 12:00:00+00:53:28 BC", "infinity"} {
		f.Add([]byte(text))
	}
	types := pgtype.NewMap()
	f.Fuzz(func(t *testing.T, text []byte) {
		switch value := decode(pgtype.TimestamptzOID, text).(type) {
		case string:
			require.Len(t, value, len(text))
		case time.Time:
			var peer time.Time
			if types.Scan(pgtype.TimestamptzOID, pgtype.TextFormatCode, text, &peer) == nil {
				require.WithinDuration(t, peer, value, time.Microsecond)
			}
		default:
			require.Nil(t, text)
		}
	})
}
