package marker_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/marker"
)

// Whatever stands around a marker, it is found, and no cut splits it.
func FuzzMarkerInText(f *testing.F) {
	f.Add("key: ", "\n", uint8(3))
	f.Add("[REDACTED:", `REDACTED\:a\]`, uint8(0))
	f.Fuzz(func(t *testing.T, before, after string, cut uint8) {
		written := marker.For("api_key")
		text := before + written + after
		require.Positive(t, marker.Count([]byte(text)))
		require.False(t, marker.Added([]byte(text), []byte(text)))
		require.True(t, marker.Added([]byte(before+"\n"+after), []byte(text)) || marker.Count([]byte(before+after)) > 0)

		within := 1 + int(cut)%(len(written)-1)
		start, end := marker.Around(text, len(before)+within)
		require.Equal(t, len(before), start)
		require.Equal(t, written, text[start:end])
	})
}
