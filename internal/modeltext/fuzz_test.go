package modeltext

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// A wrapped value writes itself with encoding/json, and so its bytes as base64.
type wrapped struct{ Content []byte }

func (w wrapped) MarshalJSON() ([]byte, error) { return json.Marshal([]any{w.Content}) }

// Bytes reach the model as text, also through a value's own MarshalJSON.
func FuzzBytes(f *testing.F) {
	for _, content := range []string{"tea", "caf\xe9", "\"<\u2028\\"} {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if len(content) == 0 {
			return
		}
		direct, err := Of(content)
		require.NoError(t, err)
		require.True(t, utf8.ValidString(direct))
		require.Equal(t, utf8.Valid(content), direct == string(content))

		document, err := JSON(wrapped{content})
		require.NoError(t, err)
		var read []string
		require.NoError(t, json.Unmarshal([]byte(document), &read))
		require.Equal(t, []string{direct}, read)
	})
}
