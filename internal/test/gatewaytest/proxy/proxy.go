// Package proxy is the peer that the gateway is measured beside.
package proxy

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/must"
)

// Of returns the least that offers a server's first page of tools, as up__NAME.
func Of(upstream *mcp.ClientSession) *mcp.Server {
	proxy := mcp.NewServer(&mcp.Implementation{Name: "proxy"}, nil)
	for _, tool := range must.Get(upstream.ListTools(context.Background(), nil)).Tools {
		renamed := *tool
		renamed.Name = "up__" + tool.Name
		proxy.AddTool(&renamed, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return upstream.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: req.Params.Arguments})
		})
	}
	return proxy
}
