package mcpgate_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/internal/must"
)

const madeUpToken = "ghp_" + "k8Qz3Lw9Xv2Rb7Nt5Hy4Jm6Fd1Sc0Pg8Ua3E"

var (
	quiet     = slog.New(slog.DiscardHandler)
	anyObject = json.RawMessage(`{"type":"object"}`)
	allowAll  = gate.MustPolicy(gate.Allow("*"))
)

func says(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// A peer is a server that can be dialled again and again.
type peer struct {
	*mcp.Server
	mu    sync.Mutex
	conns []mcp.Connection
}

func newPeer() *peer {
	tools := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}}
	return &peer{Server: mcp.NewServer(about, &mcp.ServerOptions{Capabilities: tools})}
}

// offer adds a tool that answers with its name.
func (p *peer) offer(name, description string) *peer {
	p.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: anyObject},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return says(name), nil })
	return p
}

type connected struct{ conn mcp.Connection }

func (c connected) Connect(context.Context) (mcp.Connection, error) { return c.conn, nil }

func (p *peer) dial() (mcp.Transport, error) {
	near, far := mcp.NewInMemoryTransports()
	conn := must.Get(far.Connect(context.Background()))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = append(p.conns, conn)
	_, err := p.Connect(context.Background(), connected{conn}, nil)
	return near, err
}

func (p *peer) dials() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.conns)
}

// crash cuts every connection.
func (p *peer) crash() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
}

func newUpstream(t testing.TB, name string, dial func() (mcp.Transport, error), opts ...mcpgate.UpstreamOption) *mcpgate.Upstream {
	u := must.Get(mcpgate.NewUpstream(name, dial, append(opts, mcpgate.WithLogger(quiet))...))
	t.Cleanup(u.Close)
	return u
}

// pinAll pins what a server lists now, by way of JSON, as a lock file would.
func pinAll(t testing.TB, u *mcpgate.Upstream) mcpgate.Pins {
	require.NoError(t, u.Ready(t.Context()))
	var definitions []*mcp.Tool
	for _, finding := range u.Compare(nil) {
		if finding.State == mcpgate.New {
			definitions = append(definitions, finding.Definition)
		}
	}
	pins := mcpgate.Pins{Upstream: u}
	require.NoError(t, json.Unmarshal(must.Get(json.Marshal(definitions)), &pins.Definitions))
	return pins
}

func setupOf(policy gate.Policy, pins []mcpgate.Pins, opts ...gate.Option) mcpgate.Setup {
	return mcpgate.Setup{Policy: policy, Pins: pins, Options: append(opts, gate.WithSuspension(), gate.WithLogger(quiet))}
}

func newGateway(t testing.TB, setup mcpgate.Setup) *mcpgate.Gateway {
	gw := must.Get(mcpgate.NewGateway(setup))
	t.Cleanup(gw.Close)
	return gw
}

func asAlice(g *gate.Gate, grant capability.Grant) gate.Conversation {
	return g.Begin(gate.Identity{Principal: "alice", Conversation: "1"}, grant)
}

// front returns a server that allows every tool of the peer, as up__NAME.
func front(t testing.TB, p *peer, opts ...gate.Option) *mcp.Server {
	pins := []mcpgate.Pins{pinAll(t, newUpstream(t, "up", p.dial))}
	return newGateway(t, setupOf(allowAll, pins, opts...)).NewServer(about, asAlice)
}

func namesListed(t testing.TB, session *mcp.ClientSession) []string {
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		names = append(names, tool.Name)
	}
	return names
}

// listen connects a client whose channel gets each listChanged.
func listen(t *testing.T, server *mcp.Server, version string) (*mcp.ClientSession, <-chan struct{}) {
	changed := make(chan struct{}, 100)
	subscribed := make(chan struct{}, 1)
	client := mcp.NewClient(about, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
	})
	client.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if method == "notifications/subscriptions/acknowledged" {
				subscribed <- struct{}{}
			}
			return next(ctx, method, req)
		}
	})
	near, far := mcp.NewInMemoryTransports()
	must.Get(server.Connect(t.Context(), far, nil))
	session := must.Get(client.Connect(t.Context(), near, &mcp.ClientSessionOptions{ProtocolVersion: version}))
	t.Cleanup(func() { _ = session.Close() })
	if version == versions[0] {
		receive(t, subscribed)
	}
	return session, changed
}

// patience is how long a test waits for what should come at once.
const patience = 30 * time.Second

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(patience):
		require.FailNow(t, "nothing came")
	}
	return *new(T)
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, patience, 5*time.Millisecond)
}
