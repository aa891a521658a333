package gateway

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
	"github.com/sinksafe/sinksafe/internal/test/manual"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestMain(m *testing.M) { gatewaytest.Main(m, func(m *testing.M) { m.Run() }) }

var peers = filepath.Join(manual.Root(), "internal", "test", "gateway", "peers")

// installed returns the path of a file that npm or pip has put among the peers.
func installed(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(peers, name)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, "the MCP clients and servers are absent; install them as docs/testing.md says")
	}
	return path
}

func referenceServer(t *testing.T, name string) string {
	return installed(t, "node_modules/@modelcontextprotocol/server-"+name+"/dist/index.js")
}

// A kind is an official client, on one kind of protocol.
type kind struct {
	name                    string
	isPython, isSessionless bool
}

var (
	typeScript1 = kind{name: "TypeScript 1"}
	typeScript2 = kind{name: "TypeScript 2, sessionless", isSessionless: true}
	kinds       = []kind{
		typeScript1,
		typeScript2,
		{name: "Python", isPython: true},
		{name: "Python, sessionless", isPython: true, isSessionless: true},
	}
)

// A target says how a client reaches its server: by a command, or by a URL.
type target struct {
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Token   string            `json:"token,omitempty"`
	// Asks has the client declare that it can ask its user.
	Asks        bool `json:"asks"`
	Sessionless bool `json:"sessionless"`
}

// A request is a line to a client's script.
type request struct {
	Do        string          `json:"do"` // list, call, cancel or answer
	Cursor    string          `json:"cursor,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Progress  bool            `json:"progress,omitempty"`
	TimeoutMs int64           `json:"timeoutMs,omitempty"`
	Action    string          `json:"action,omitempty"` // of an answer
}

// An event is a line from a client's script.
type event struct {
	Event           string // ready, reply, progress, asked or changed
	Result          json.RawMessage
	Error           string
	Message         string
	Progress, Total float64
}

// A peer is an official client in a process of its own.
type peer struct {
	t      *testing.T
	input  io.Writer
	events map[string]chan event
	ended  chan struct{}
}

func (k kind) command(t *testing.T, options string) *exec.Cmd {
	if k.isPython {
		return exec.Command(installed(t, ".venv/bin/python"), filepath.Join(peers, "client.py"), options)
	}
	installed(t, "node_modules")
	return exec.Command("node", filepath.Join(peers, "client.js"), options)
}

// connect starts a client, which leaves when the test ends.
func (k kind) connect(t *testing.T, to target, log io.Writer) *peer {
	t.Helper()
	to.Sessionless = k.isSessionless
	cmd := k.command(t, string(must.Get(json.Marshal(to))))
	cmd.Stderr = log
	input := must.Get(cmd.StdinPipe())
	output := must.Get(cmd.StdoutPipe())
	require.NoError(t, cmd.Start())

	p := &peer{t: t, input: input, events: map[string]chan event{}, ended: make(chan struct{})}
	for _, name := range []string{"ready", "reply", "progress", "asked", "changed"} {
		p.events[name] = make(chan event, 1000)
	}
	go p.read(output)
	t.Cleanup(func() {
		stuck := time.AfterFunc(gatewaytest.Patience, func() { _ = cmd.Process.Kill() })
		defer stuck.Stop()
		assert.NoError(t, input.Close())
		assert.NoError(t, cmd.Wait())
	})
	p.await("ready")
	return p
}

func (p *peer) read(output io.Reader) {
	defer close(p.ended)
	lines := json.NewDecoder(bufio.NewReader(output))
	for {
		var e event
		if lines.Decode(&e) != nil {
			return
		}
		p.events[e.Event] <- e
	}
}

// in returns the same client, for a subtest.
func (p peer) in(t *testing.T) *peer {
	p.t = t
	return &p
}

func (p *peer) send(r request) { require.NoError(p.t, json.NewEncoder(p.input).Encode(r)) }

func (p *peer) await(name string) event {
	p.t.Helper()
	select {
	case e := <-p.events[name]:
		return e
	case <-p.ended:
		require.FailNow(p.t, "the client has ended", "awaiting: %s", name)
	case <-time.After(gatewaytest.Patience):
		require.FailNow(p.t, "the client is silent", "awaiting: %s", name)
	}
	return event{}
}

// drain returns the events of one name that have come by now.
func (p *peer) drain(name string) []event {
	var events []event
	for len(p.events[name]) > 0 {
		events = append(events, <-p.events[name])
	}
	return events
}

// result returns the next reply as the client has understood it, which must be no error of the protocol.
func (p *peer) result() json.RawMessage {
	p.t.Helper()
	reply := p.await("reply")
	require.Empty(p.t, reply.Error)
	return reply.Result
}

// text returns the next reply as [gatewaytest.TextOf] does.
func (p *peer) text() string {
	p.t.Helper()
	reply := p.await("reply")
	if reply.Error != "" {
		return gatewaytest.TextOf(nil, errors.New(reply.Error))
	}
	var result mcp.CallToolResult
	require.NoError(p.t, json.Unmarshal(reply.Result, &result))
	return gatewaytest.TextOf(&result, nil)
}

func callOf(tool, arguments string) request {
	return request{Do: "call", Tool: tool, Arguments: json.RawMessage(arguments)}
}

func (p *peer) call(tool, arguments string) string {
	p.t.Helper()
	p.send(callOf(tool, arguments))
	return p.text()
}

// tools returns each definition by its name, as the client has understood it.
func (p *peer) tools() map[string]map[string]any {
	p.t.Helper()
	byName := map[string]map[string]any{}
	cursor := ""
	for {
		p.send(request{Do: "list", Cursor: cursor})
		var page struct {
			Tools      []map[string]any
			NextCursor string
		}
		require.NoError(p.t, json.Unmarshal(p.result(), &page))
		for _, tool := range page.Tools {
			byName[tool["name"].(string)] = tool
		}
		cursor = page.NextCursor
		if cursor == "" {
			return byName
		}
	}
}
