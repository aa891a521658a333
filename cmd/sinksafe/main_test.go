package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/audit"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/pgtest"
)

// program is the path of the built command.
var program string

const (
	patience = time.Minute
	tick     = 20 * time.Millisecond

	withSessions = "2025-11-25"
	sessionless  = "2026-07-28"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == upstreamFlag {
		runUpstream(os.Args[2])
		return
	}
	dir := must.Get(os.MkdirTemp("", "sinksafe"))
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "sinksafe")
	if out, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		panic(string(out))
	}
	pgtest.Main(m)
}

// A site is a directory with a gateway's file.
type site struct {
	t   *testing.T
	dir string
	env []string
	log syncBuffer // the standard error of each gateway
}

// newSite writes the file, in which UPSTREAM stands for the test's own program and its flag.
func newSite(t *testing.T, file string, env ...string) *site {
	s := &site{t: t, dir: t.TempDir(), env: env}
	s.write(file)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.log.String())
		}
	})
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(file string) {
	upstream := strconv.Quote(must.Get(os.Executable())) + ", " + upstreamFlag
	s.put("gateway.yaml", strings.ReplaceAll(file, "UPSTREAM", upstream))
}

func (s *site) put(name, content string) {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(content), 0o600))
}

func (s *site) read(name string) string { return string(must.Get(os.ReadFile(s.path(name)))) }

// rewrite returns once the gateway has logged a text once more.
func (s *site) rewrite(file, logged string) {
	s.t.Helper()
	before := strings.Count(s.log.String(), logged)
	s.write(file)
	require.Eventually(s.t, func() bool { return strings.Count(s.log.String(), logged) > before }, patience, tick)
}

func (s *site) reload(file string) { s.rewrite(file, "the file was reloaded") }

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(program, append(args, "--config", s.path("gateway.yaml"))...)
	cmd.Env = append(os.Environ(), s.env...)
	return cmd
}

// typing runs a command with this input, and returns all that it printed and its exit code.
func (s *site) typing(input string, args ...string) (string, int) {
	cmd := s.command(args...)
	cmd.Stdin = strings.NewReader(input)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// expect runs a command that must end with this code.
func (s *site) expect(code int, args ...string) string {
	s.t.Helper()
	out, got := s.typing("", args...)
	require.Equal(s.t, code, got, out)
	return out
}

func (s *site) pinned() *site {
	s.t.Helper()
	s.expect(0, "pin", "--yes")
	return s
}

func (s *site) records(event string) []audit.Record {
	var records []audit.Record
	require.NoError(s.t, audit.Read(strings.NewReader(s.read("gateway.state/audit.jsonl")), func(_ int, record audit.Record) {
		if record.Event == event {
			records = append(records, record)
		}
	}))
	return records
}

// A client is a session with a gateway.
type client struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, transport mcp.Transport, version string, opts *mcp.ClientOptions) client {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return client{session, t}
}

func (s *site) serve() client { return s.serveTo(withSessions, nil) }

func (s *site) serveTo(version string, opts *mcp.ClientOptions) client {
	cmd := s.command("serve")
	cmd.Stderr = &s.log
	return connect(s.t, &mcp.CommandTransport{Command: cmd}, version, opts)
}

// listen starts a gateway whose file has http, and returns its URL and what stops it.
func (s *site) listen() (url string, stop func()) {
	listening := regexp.MustCompile(`url=(\S+)`)
	before := len(s.log.String())
	cmd := s.command("serve")
	cmd.Stderr = &s.log
	var out bytes.Buffer
	cmd.Stdout = &out
	require.NoError(s.t, cmd.Start())
	stop = sync.OnceFunc(func() {
		assert.NoError(s.t, cmd.Process.Signal(syscall.SIGTERM))
		assert.NoError(s.t, cmd.Wait())
		assert.Empty(s.t, out.String())
	})
	s.t.Cleanup(stop)
	require.Eventually(s.t, func() bool { return listening.MatchString(s.log.String()[before:]) }, patience, tick)
	return listening.FindStringSubmatch(s.log.String()[before:])[1], stop
}

type bearer string

func (token bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(req)
}

func dial(t *testing.T, url, token, version string) client {
	transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer(token)}, MaxRetries: -1}
	return connect(t, transport, version, nil)
}

func (c client) tools() []string {
	var names []string
	for tool, err := range c.Tools(c.t.Context(), nil) {
		require.NoError(c.t, err)
		names = append(names, tool.Name)
	}
	return names
}

// call returns the text of the reply, after "refused: " if that is an error.
func (c client) call(tool, arguments string) string {
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	result, err := c.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return fmt.Sprint("no reply: ", err)
	}
	text := mcpgate.Reply{Content: result.Content}.ForModel()
	if result.IsError {
		return "refused: " + text
	}
	return text
}

func (c client) start(tool, arguments string) <-chan string {
	reply := make(chan string, 1)
	go func() { reply <- c.call(tool, arguments) }()
	return reply
}

func withText(text string) string { return string(must.Get(json.Marshal(shopArguments{Text: text}))) }

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
