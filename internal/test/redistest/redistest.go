// Package redistest starts a Redis server for a test.
package redistest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// Durable are the settings under which a server keeps every write.
var Durable = []string{"--appendonly", "yes", "--appendfsync", "always"}

// A Server listens on a socket in a private directory, where it also keeps its data.
type Server struct {
	t      *testing.T
	dir    string
	socket string
	Kill   func() // ends it with no chance to save
}

// Start starts a server with the settings, and kills it when the test ends.
func Start(t *testing.T, settings ...string) *Server {
	dir := must.Get(os.MkdirTemp("", "redis")) // short enough for a socket's name
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{t: t, dir: dir, socket: filepath.Join(dir, "s")}
	s.start(settings...)
	return s
}

func (s *Server) start(settings ...string) {
	args := append([]string{"--port", "0", "--unixsocket", s.socket, "--dir", s.dir, "--save", ""}, settings...)
	process := exec.Command("redis-server", args...) //nolint:gosec // the settings are a test's own
	if err := process.Start(); err != nil {
		testenv.Missing(s.t, "redis-server is absent: %v", err)
	}
	s.Kill = sync.OnceFunc(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
	s.t.Cleanup(s.Kill)
	require.Eventually(s.t, s.answers, time.Minute, 10*time.Millisecond)
}

func (s *Server) answers() bool {
	if _, err := os.Stat(s.socket); err != nil {
		return false
	}
	client := redis.NewClient(s.Options())
	defer client.Close()
	return client.DBSize(context.Background()).Err() == nil
}

// Restart kills the server, and starts it on the same data.
func (s *Server) Restart(settings ...string) {
	s.Kill()
	require.NoError(s.t, os.Remove(s.socket))
	s.start(settings...)
}

// Options are those of a client that does not retry.
func (s *Server) Options() *redis.Options {
	return &redis.Options{Network: "unix", Addr: s.socket, ReadTimeout: time.Minute, MaxRetries: -1, DialerRetries: 1}
}

// Connect returns a client that does not retry.
func (s *Server) Connect() *redis.Client { return s.ConnectWith(s.Options()) }

// ConnectWith returns a client that is closed when the test ends.
func (s *Server) ConnectWith(options *redis.Options) *redis.Client {
	client := redis.NewClient(options)
	s.t.Cleanup(func() { _ = client.Close() })
	return client
}
