package mcpgate_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// oddServer answers every listing with page, and every call with content.
func oddServer(page *mcp.ListToolsResult, content ...mcp.Content) *mcp.Server {
	server := mcp.NewServer(about, nil)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			switch method {
			case "tools/list":
				return page, nil
			case "tools/call":
				return &mcp.CallToolResult{Content: content}, nil
			}
			return next(ctx, method, req)
		}
	})
	return server
}

func pageOf(document string) *mcp.ListToolsResult {
	return &mcp.ListToolsResult{Tools: []*mcp.Tool{{Name: "act", InputSchema: json.RawMessage(document)}}}
}

func gateOf(tools ...gate.Tool) (*gate.Gate, gate.Conversation) {
	g := gate.Must(gate.MustPolicy(gate.Allow("*")), tools, gate.WithLogger(slog.New(slog.DiscardHandler)))
	return g, g.Begin(gate.Identity{Principal: "alice"}, capability.New(tools[0].AllowCall()))
}

func TestReviewLeavesOutWhatItCannotServe(t *testing.T) {
	for document, want := range map[string]string{
		`{"Type":"object"}`:                 "lacks",
		`{}`:                                "",
		`{"type":"object","required":null}`: "",
		`{"type":"object","properties":{"id":{"enum":[1234567890123456789]}}}`:  "too large",
		`{"type":"object","properties":{"id":{"maximum":9223372036854775807}}}`: "",
	} {
		tools, err := mcpgate.Review(t.Context(), connect(t, oddServer(pageOf(document)), "", nil), "")
		if want == "" {
			assert.Len(t, tools, 1, err)
		} else if assert.ErrorContains(t, err, want) {
			assert.Empty(t, tools)
		}
	}

	endless := &mcp.ListToolsResult{Tools: []*mcp.Tool{}, NextCursor: "more"}
	endless.TTLMs = 60_000
	_, err := mcpgate.Review(t.Context(), connect(t, oddServer(endless), "", nil), "")
	assert.ErrorContains(t, err, "more than 10000")
}

func TestASchemaThatMCPCannotCarryIsAnError(t *testing.T) {
	for _, document := range []string{`{"type":"array"}`, `{"type":"object","properties":{"n":{"type":"array","x-mcp-header":"N"}}}`} {
		g, conv := gateOf(gate.Of(sink.NewTool("act", schema.MustCompile([]byte(document)), func(context.Context, json.RawMessage) (int, error) { return 0, nil }), ""))
		_, err := mcpgate.NewServer(about, g, conv)
		assert.ErrorContains(t, err, "mcpgate: act:")
	}
}

func TestNoPartOfAReplyVanishes(t *testing.T) {
	server := oddServer(pageOf(`{"type":"object"}`), &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "note:1", Text: "Tea"}},
		&mcp.ResourceLink{URI: "note:2", Name: "a"}, &mcp.ImageContent{Data: []byte{1}, MIMEType: "image/png"})
	g, conv := gateOf(must.Get(mcpgate.Review(t.Context(), connect(t, server, "", nil), ""))...)
	assert.Equal(t, "Tea\nnote:2\n[content that is not text was left out]", g.Call(t.Context(), conv, gate.Call{Name: "act"}).Content)
}

// A stallable's writes wait while it is locked.
type stallable struct {
	io.WriteCloser
	sync.Mutex
}

func (s *stallable) Write(p []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.WriteCloser.Write(p)
}

func TestAServerThatStopsReadingTimesOut(t *testing.T) {
	near, far := net.Pipe()
	defer near.Close()
	pipe := &stallable{WriteCloser: near}
	must.Get(oddServer(pageOf(`{"type":"object"}`)).Connect(t.Context(), &mcp.IOTransport{Reader: far, Writer: far}, nil))
	session := must.Get(mcp.NewClient(about, nil).Connect(t.Context(), &mcp.IOTransport{Reader: near, Writer: pipe}, nil))
	g, conv := gateOf(must.Get(mcpgate.Review(t.Context(), session, "", sink.WithTimeout(50*time.Millisecond)))...)
	pipe.Lock()
	defer pipe.Unlock()
	assert.ErrorIs(t, g.Call(t.Context(), conv, gate.Call{Name: "act"}).Err, context.DeadlineExceeded)
}
