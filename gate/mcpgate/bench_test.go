package mcpgate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
)

// searches returns a server with n tools, each with a schema of its own.
func searches(n int) *peer {
	const document = `{"type":"object","required":["query"],"properties":{
		"query":{"type":"string","description":"What to look for in index %d.","maxLength":500},
		"limit":{"type":"integer","minimum":1,"maximum":100},
		"order":{"type":"string","enum":["newest","best"]},
		"tags":{"type":"array","items":{"type":"string","pattern":"^[a-z-]+$"}}}}`
	p := newPeer()
	for i := range n {
		definition := &mcp.Tool{Name: fmt.Sprint("search", i), Description: "Searches.", InputSchema: json.RawMessage(fmt.Sprintf(document, i))}
		p.AddTool(definition, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return says("Found 2 pages: Green tea, and Black tea."), nil
		})
	}
	return p
}

// bareProxy passes each call on unchecked.
func bareProxy(b *testing.B, p *peer) *mcp.Server {
	upstream := connect(b, p.Server, "", nil)
	proxy := mcp.NewServer(about, nil)
	for _, tool := range must.Get(upstream.ListTools(b.Context(), nil)).Tools {
		renamed := *tool
		renamed.Name = "up__" + tool.Name
		proxy.AddTool(&renamed, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return upstream.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: req.Params.Arguments})
		})
	}
	return proxy
}

// BenchmarkCall alternates the two, so that a busy machine slows both alike. All is in memory,
// where the gateway's share is at its largest.
func BenchmarkCall(b *testing.B) {
	const arguments = `{"query":"tea","limit":5,"tags":["drinks"]}`
	gateway := connect(b, front(b, searches(20)), "", nil)
	bare := connect(b, bareProxy(b, searches(20)), "", nil)
	timed := func(session *mcp.ClientSession) time.Duration {
		began := time.Now()
		text := call(b, session, "up__search0", arguments)
		took := time.Since(began)
		require.Contains(b, text, "Found")
		return took
	}

	var throughGateway, throughBare time.Duration
	for b.Loop() {
		throughGateway += timed(gateway)
		throughBare += timed(bare)
	}
	b.ReportMetric(float64(throughGateway)/float64(throughBare), "gateway/bare")
}

// BenchmarkListing goes from connecting to a server until a client has its 1,000 tools. That
// includes pinning them, which compiles each once more than serving does.
func BenchmarkListing(b *testing.B) {
	p := searches(1000)
	for b.Loop() {
		require.Len(b, namesListed(b, connect(b, front(b, p), "", nil)), 1000)
	}
}
