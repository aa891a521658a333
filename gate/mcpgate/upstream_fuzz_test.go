package mcpgate

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/prescreen"
)

// Whatever a server gives as a tool, the page can be read, and has the tool beside it unchanged.
func FuzzListedTool(f *testing.F) {
	for _, tool := range []string{`{"name":"a","inputSchema":{}}`, `{"name":"a","annotations":{"readOnlyHint":"yes"}}`, `{"name":1}`, "[]", "null"} {
		f.Add([]byte(tool))
	}
	f.Fuzz(func(t *testing.T, tool []byte) {
		event := []byte(`data:{"id":1,"result":{"nextCursor":"c","tools":[` + string(tool) + `,{"name":"sound"}]}}`)
		document, isEvent := bytes.CutPrefix(mended(event), []byte("data:"))
		require.True(t, isEvent)
		if !json.Valid(tool) {
			return
		}
		var message struct{ Result mcp.ListToolsResult }
		require.NoError(t, json.Unmarshal(document, &message))
		require.Equal(t, "c", message.Result.NextCursor)
		require.Len(t, message.Result.Tools, 2)
		require.Equal(t, &mcp.Tool{Name: "sound"}, message.Result.Tools[1])
	})
}

// A secret does not pass in base64, whatever stands around it and whichever alphabet is used.
func FuzzBlob(f *testing.F) {
	const secret = "purple-walrus"
	f.Add([]byte("key="), []byte("\n"), uint8(0), false)
	f.Add([]byte("\xff\xfe"), []byte("??>"), uint8(2), true)
	mask := func(text string) (string, error) { return strings.ReplaceAll(text, secret, "*"), nil }
	f.Fuzz(func(t *testing.T, before, after []byte, alphabet uint8, isURL bool) {
		header := ""
		if isURL {
			header = "data:text/plain;base64,"
		}
		encoding := encodings[int(alphabet)%len(encodings)]
		s := &screener{ctx: prescreen.NewContext(t.Context(), mask, nil)}
		screened := s.blob(header+encoding.EncodeToString(slices.Concat(before, []byte(secret), after)), false)
		require.True(t, s.hasMaskedBlob)
		for _, encoding := range encodings {
			content, _ := encoding.DecodeString(strings.TrimPrefix(screened, header))
			require.NotContains(t, string(content), secret)
		}
	})
}
