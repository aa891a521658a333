package approval

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/must"
)

const alicesToken = "a-made-up-token-of-alice"

// listen returns the socket of a desk that knows only Alice.
func listen(t testing.TB) string {
	identify := func(token string) (gate.Identity, error) {
		if token != alicesToken {
			return gate.Identity{}, errors.New("the token is unknown")
		}
		return gate.Identity{Principal: "alice"}, nil
	}
	state := t.TempDir()
	listener := must.Get(NewDesk(identify, slog.New(slog.DiscardHandler)).Listen(state))
	t.Cleanup(func() { _ = listener.Close() })
	return must.Get(filepath.Glob(filepath.Join(socketDirectory(state), "*"+socketSuffix)))[0]
}

func exchange(t *testing.T, socket, message string) response {
	conn := must.Get(net.DialUnix("unix", nil, &net.UnixAddr{Name: socket}))
	defer conn.Close()
	_, _ = conn.Write([]byte(message)) // the desk may answer before it has read all
	_ = conn.CloseWrite()
	var reply response
	require.NoError(t, json.NewDecoder(conn).Decode(&reply))
	return reply
}

func TestARequestHasALimit(t *testing.T) {
	socket := listen(t)
	const asking = `{"token":"` + alicesToken + `"}`
	padded := func(n int) string { return strings.Repeat(" ", n-len(asking)) + asking }
	assert.Empty(t, exchange(t, socket, padded(maxRequestBytes)).Error)
	assert.NotEmpty(t, exchange(t, socket, padded(maxRequestBytes+1)).Error)
	assert.NotEmpty(t, exchange(t, socket, padded(10*maxRequestBytes)).Error)
}

// Every request gets a response, and one without the token gets an error.
func FuzzRequest(f *testing.F) {
	for _, message := range []string{`{"token":"guess"}`, `{"answer":{"id":"1","approved":true}}`, `{"answer":null} {`, "null", ""} {
		f.Add(message)
	}
	socket := listen(f)
	f.Fuzz(func(t *testing.T, message string) {
		reply := exchange(t, socket, message)
		if !strings.Contains(message, alicesToken) {
			require.NotEmpty(t, reply.Error)
		}
	})
}
