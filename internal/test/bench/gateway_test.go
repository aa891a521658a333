package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest/proxy"
)

var aboutMCP = &mcp.Implementation{Name: "bench"}

// searches returns a server with n tools, each with a schema of its own, and their definitions.
func searches(n int) (*mcp.Server, []*mcp.Tool) {
	const document = `{"type":"object","required":["query"],"properties":{
		"query":{"type":"string","description":"What to look for in index %d.","maxLength":500},
		"limit":{"type":"integer","minimum":1,"maximum":100},
		"order":{"type":"string","enum":["newest","best"]},
		"tags":{"type":"array","items":{"type":"string","pattern":"^[a-z-]+$"}}}}`
	server := mcp.NewServer(aboutMCP, nil)
	definitions := make([]*mcp.Tool, n)
	for i := range n {
		definitions[i] = &mcp.Tool{Name: fmt.Sprint("search", i), Description: "Searches.", InputSchema: json.RawMessage(fmt.Sprintf(document, i))}
		server.AddTool(definitions[i], func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Found 2 pages: Green tea, and Black tea."}}}, nil
		})
	}
	return server, definitions
}

func transportTo(b *testing.B, server *mcp.Server) (mcp.Transport, error) {
	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(b.Context(), far, nil)
	return near, err
}

func sessionWith(b *testing.B, server *mcp.Server) *mcp.ClientSession {
	session := must.Get(mcp.NewClient(aboutMCP, nil).Connect(b.Context(), must.Get(transportTo(b, server)), nil))
	b.Cleanup(func() { _ = session.Close() })
	return session
}

func viaGateway(b *testing.B, server *mcp.Server, pinned []*mcp.Tool) *mcp.ClientSession {
	quiet := slog.New(slog.DiscardHandler)
	upstream := must.Get(mcpgate.NewUpstream("up", func() (mcp.Transport, error) { return transportTo(b, server) }, mcpgate.WithLogger(quiet)))
	b.Cleanup(upstream.Close)
	if err := upstream.Ready(b.Context()); err != nil {
		b.Fatal(err)
	}
	gateway := must.Get(mcpgate.NewGateway(mcpgate.Setup{
		Policy:  gate.MustPolicy(gate.Allow("up__*").When(gate.AtMost("limit", 50))),
		Pins:    []mcpgate.Pins{{Upstream: upstream, Definitions: pinned}},
		Options: []gate.Option{gate.WithLogger(quiet)},
	}))
	b.Cleanup(gateway.Close)
	return sessionWith(b, gateway.NewServer(aboutMCP, func(g *gate.Gate, grant capability.Grant) gate.Conversation {
		return g.Begin(gate.Identity{Principal: "alice", Conversation: "1"}, grant)
	}))
}

func viaBareProxy(b *testing.B, server *mcp.Server) *mcp.ClientSession {
	return sessionWith(b, proxy.Of(sessionWith(b, server)))
}

// BenchmarkGateway has everything in memory, where the gateway's share of the time is at its largest.
func BenchmarkGateway(b *testing.B) {
	b.Run("Call", func(b *testing.B) {
		server, pinned := searches(20)
		callOn := func(session *mcp.ClientSession) func(int) error {
			return func(int) error {
				arguments := json.RawMessage(`{"query":"tea","limit":5,"tags":["drinks"]}`)
				result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "up__search0", Arguments: arguments})
				if err == nil && result.IsError {
					return errors.New("the call was refused")
				}
				return err
			}
		}
		inTurns(b, 20, callOn(viaGateway(b, server, pinned)), callOn(viaBareProxy(b, server)))
	})

	b.Run("Listing", func(b *testing.B) {
		server, pinned := searches(1000)
		listOn := func(session *mcp.ClientSession) error {
			page, err := session.ListTools(b.Context(), nil)
			if err == nil && len(page.Tools) != len(pinned) {
				return errors.New("tools are missing")
			}
			return err
		}
		inTurns(b, 1,
			func(int) error { return listOn(viaGateway(b, server, pinned)) },
			func(int) error { return listOn(viaBareProxy(b, server)) })
	})
}
