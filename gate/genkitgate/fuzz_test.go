package genkitgate_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate/genkitgate"
)

// A suspension that can be read can be stored, and read again.
func FuzzStoredSuspension(f *testing.F) {
	f.Add(`[{"role":"model","content":[{"toolRequest":{"name":"a","input":{"id":9007199254740993}}},{"reasoning":"","metadata":{"signature":"YQ=="}}]}]`)
	f.Add(`[{"content":[null]}]`)
	f.Add(`[{"content":[],"Content":[{}]}]`)
	f.Fuzz(func(t *testing.T, messages string) {
		var suspension genkitgate.Suspension
		if json.Unmarshal([]byte(`{"replies":[{}],"messages":`+messages+"}"), &suspension) != nil {
			return
		}
		stored, err := json.Marshal(suspension)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(stored, new(genkitgate.Suspension)))
	})
}
