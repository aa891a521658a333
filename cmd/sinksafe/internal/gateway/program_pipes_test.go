package gateway

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
)

// pipesFrom returns those of a program that prints this, and was asked for its tools under the id 1.
func pipesFrom(t *testing.T, output string) *pipes {
	p := &pipes{stray: io.Discard, input: io.Discard, output: bufio.NewReader(strings.NewReader(output))}
	require.NoError(t, p.Write(t.Context(), &jsonrpc.Request{Method: "tools/list", ID: must.Get(jsonrpc.MakeID(1.0))}))
	return p
}

func TestReadingAProgram(t *testing.T) {
	const (
		answer = `{"jsonrpc":"2.0","id":7,"result":{"n":1}}`
		ran    = "the call ran, but its result has more than 16 MiB"
	)
	long := `{"text":"` + strings.Repeat("x", maxMessageBytes) + `","id":3}`
	for _, test := range []struct {
		name, output string
		result       string // a part of it, or "" if the connection ends
	}{
		{"a banner", "Listening on port 3000\n\n[INFO] ready\n" + answer + "\n", `{"n":1}`},
		{"a log in JSON", `{"level":30,"id":7,"msg":{"jsonrpc":"2.0"}}` + "\n" + answer + "\n", `{"n":1}`},
		{"a file of Windows", "\uFEFF" + answer + "\r\n", `{"n":1}`},
		{"no last line break", answer, `{"n":1}`},
		{"half a message", answer[:30], ""},
		{"a long result after its id", `{"jsonrpc": "2.0", "id": 7, "result": ` + long + "}\n", ran},
		{"a long result before its id", `{"result":` + long + `,"jsonrpc":"2.0","id":7}` + "\n", ran},
		{"a long list of tools", `{"jsonrpc":"2.0","id":1,"result":` + long + "}\n", ""},
		{"a long request", `{"jsonrpc":"2.0","id":7,"method":"ping","params":` + long + "}\n", ""},
		{"a long result with no id of its own", `{"jsonrpc":"2.0","result":` + long + "}\n", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			message, err := pipesFrom(t, test.output).Read(t.Context())
			if test.result == "" {
				assert.Error(t, err)
				return
			}
			require.NoError(t, err)
			response := message.(*jsonrpc.Response)
			assert.EqualValues(t, 7, response.ID.Raw())
			assert.Contains(t, string(response.Result), test.result)
		})
	}
}

func FuzzReadingAProgram(f *testing.F) {
	f.Add("ready\n" + `{"result":{},"jsonrpc":"2.0","id":7}`)
	f.Fuzz(func(t *testing.T, output string) {
		p := pipesFrom(t, output)
		if message, err := p.inPlaceOf([]byte(output)); err == nil {
			assert.NotEqualValues(t, 1, message.(*jsonrpc.Response).ID.Raw())
		}
		for range strings.Count(output, "\n") + 1 {
			_, _ = p.Read(t.Context())
		}
		_, err := p.Read(t.Context())
		assert.ErrorIs(t, err, io.EOF, "a line is one message at most")
	})
}
