package session

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// A value comes through as the server wrote it, or as exactly that number.
func FuzzValue(f *testing.F) {
	f.Add([]byte("12.50"), uint64(7), uint32(0x3DCCCCCD))
	f.Add([]byte{0xFF, 0}, uint64(math.MaxUint64), uint32(1))
	f.Fuzz(func(t *testing.T, written []byte, unsigned uint64, floatBits uint32) {
		require.Equal(t, written, columnType{class: binary}.convert(written))
		require.Equal(t, string(written), columnType{class: text}.convert(written))

		var wantInteger any = strconv.FormatUint(unsigned, 10)
		if unsigned <= math.MaxInt64 {
			wantInteger = int64(unsigned)
		}
		require.Equal(t, wantInteger, columnType{class: integer}.convert(unsigned))

		single := math.Float32frombits(floatBits)
		if math.IsNaN(float64(single)) { // no server sends one
			return
		}
		shown := columnType{class: float}.convert(single).(float64)
		require.Equal(t, strconv.FormatFloat(float64(single), 'g', -1, 32), strconv.FormatFloat(shown, 'g', -1, 64))
	})
}
