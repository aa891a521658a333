package mcpgate_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/gate/mcpgate"
)

func TestAHugeResultIsCalledSo(t *testing.T) {
	p := newPeer()
	p.AddTool(&mcp.Tool{Name: "act", InputSchema: anyObject}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return says(strings.Repeat("x", 17<<20)), nil
	})
	overHTTP := func(opts *mcp.StreamableHTTPOptions) func() (mcp.Transport, error) {
		server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return p.Server }, opts))
		t.Cleanup(server.Close)
		return func() (mcp.Transport, error) { return &mcp.StreamableClientTransport{Endpoint: server.URL}, nil }
	}
	for name, dial := range map[string]func() (mcp.Transport, error){
		"lines":  p.dial,
		"events": overHTTP(nil),
		"JSON":   overHTTP(&mcp.StreamableHTTPOptions{JSONResponse: true}),
	} {
		t.Run(name, func(t *testing.T) {
			pins := []mcpgate.Pins{pinAll(t, newUpstream(t, "up", dial))}
			session := connect(t, newGateway(t, setupOf(allowAll, pins)).NewServer(about, asAlice), "", nil)
			assert.Contains(t, call(t, session, "up__act", "{}"), "more than 16 MiB")
		})
	}
}
