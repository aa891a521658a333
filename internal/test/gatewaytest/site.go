package gatewaytest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
)

// A Site is a directory with a gateway's file.
type Site struct {
	T       testing.TB
	Dir     string
	Program string   // the command
	Env     []string // its variables, besides the test's own
	Log     Log      // the standard error of each gateway
}

// NewSite writes the file, in which MOCK stands for the mock upstream's path, and SELF for the test's own.
func NewSite(t testing.TB, file string, env ...string) *Site {
	s := &Site{T: t, Dir: t.TempDir(), Program: Sinksafe(), Env: env}
	s.Write(file)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.Log.Tail())
		}
	})
	return s
}

// Path returns that of a file in the directory.
func (s *Site) Path(name string) string { return filepath.Join(s.Dir, name) }

// Write replaces the gateway's file.
func (s *Site) Write(file string) {
	if strings.Contains(file, "MOCK") {
		file = strings.ReplaceAll(file, "MOCK", strconv.Quote(Mock()))
	}
	s.Put("gateway.yaml", strings.ReplaceAll(file, "SELF", strconv.Quote(must.Get(os.Executable()))))
}

// Put writes a file in the directory.
func (s *Site) Put(name, content string) {
	require.NoError(s.T, os.MkdirAll(filepath.Dir(s.Path(name)), 0o700))
	require.NoError(s.T, os.WriteFile(s.Path(name), []byte(content), 0o600))
}

// Read returns a file of the directory.
func (s *Site) Read(name string) string { return string(must.Get(os.ReadFile(s.Path(name)))) }

// Rewrite replaces the gateway's file, and returns once the gateway has logged a text once more.
func (s *Site) Rewrite(file, logged string) {
	s.T.Helper()
	before := s.Log.Count(logged)
	s.Write(file)
	require.Eventually(s.T, func() bool { return s.Log.Count(logged) > before }, Patience, Tick)
}

// Reload replaces the gateway's file, and returns once that is in force.
func (s *Site) Reload(file string) { s.Rewrite(file, "the file was reloaded") }

// Command returns a run of sinksafe on the site's file.
func (s *Site) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.Program, append(args, "--config", s.Path("gateway.yaml"))...) //nolint:gosec // a test's own arguments
	cmd.Env = append(os.Environ(), s.Env...)
	return cmd
}

// Typing runs a command with this input, and returns all that it printed and its exit code.
func (s *Site) Typing(input string, args ...string) (string, int) {
	cmd := s.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// Expect runs a command that must end with this code.
func (s *Site) Expect(code int, args ...string) string {
	s.T.Helper()
	out, got := s.Typing("", args...)
	require.Equal(s.T, code, got, out)
	return out
}

// Pinned accepts the upstreams' tools as they are.
func (s *Site) Pinned() *Site {
	s.T.Helper()
	s.Expect(0, "pin", "--yes")
	return s
}

// Waiting returns the ID of the one call that waits for an approval, once there is one.
func (s *Site) Waiting() string {
	s.T.Helper()
	var call struct{ ID string }
	isListed := func() bool {
		out, code := s.Typing("", "approve", "--json")
		return code == 0 && json.Unmarshal([]byte(out), &call) == nil
	}
	require.Eventually(s.T, isListed, Patience, Tick)
	return call.ID
}

// AwaitNoneWaiting returns once no call waits for an approval.
func (s *Site) AwaitNoneWaiting() {
	s.T.Helper()
	const answeredNothing = 3
	isEmpty := func() bool {
		_, code := s.Typing("", "approve", "--list")
		return code == answeredNothing
	}
	require.Eventually(s.T, isEmpty, Patience, Tick)
}

// Serve starts a gateway over stdio.
func (s *Site) Serve() Client { return s.ServeTo(WithSessions, nil) }

// ServeTo is like Serve, for a client with that version of MCP and those options.
func (s *Site) ServeTo(version string, opts *mcp.ClientOptions) Client {
	cmd := s.Command("serve")
	cmd.Stderr = &s.Log
	return Connect(s.T, &mcp.CommandTransport{Command: cmd}, version, opts)
}

// Listen starts a gateway whose file has http.
func (s *Site) Listen() *Server { return Listen(s.T, s.Command("serve"), &s.Log) }
