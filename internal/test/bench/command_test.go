package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
)

const (
	// The audit log is on, as it is by default.
	commandFile = `version: 1
servers: [{name: up, command: [MOCK]}]
rules: [{effect: allow, tools: ["up__*"], when: {path: bytes, max: 1000000}}]
`
	commandOverHTTP = "http: {listen: '127.0.0.1:0', tokens: [{principal: alice, env: TOKEN}]}\n"
	commandToken    = "a-token-of-alice-0123456789"
)

// BenchmarkCommand has the client, the gateway or the proxy, and the upstream each in a process of its own.
func BenchmarkCommand(b *testing.B) {
	for _, way := range []struct {
		name, file string
		connect    func(*testing.B, *exec.Cmd) gatewaytest.Client
		proxyFlags []string
	}{
		{"Stdio", commandFile, overStdio, nil},
		{"HTTP", commandFile + commandOverHTTP, overHTTP, []string{"-http"}},
		{"Screened", commandFile + "screen: {}\n", overStdio, nil},
	} {
		for _, call := range []struct {
			name, tool   string
			bytes, batch int
		}{
			{"Small", "up__page", 100, 20},
			{"Large", "up__page", 200_000, 2},
			{"Structured", "up__file", 200_000, 2},
		} {
			b.Run(way.name+"/"+call.name, func(b *testing.B) {
				site := gatewaytest.NewSite(b, way.file, "TOKEN="+commandToken).Pinned()
				proxy := exec.Command(gatewaytest.BareProxy(), append(way.proxyFlags, gatewaytest.Mock())...)
				proxy.Dir = b.TempDir()
				inTurns(b, call.batch,
					caller(b, way.connect(b, site.Command("serve")), call.tool, call.bytes),
					caller(b, way.connect(b, proxy), call.tool, call.bytes))
			})
		}
	}
	b.Run("Listing", listThroughCommand)
}

func overStdio(b *testing.B, cmd *exec.Cmd) gatewaytest.Client {
	return gatewaytest.Connect(b, &mcp.CommandTransport{Command: cmd}, gatewaytest.WithSessions, nil)
}

func overHTTP(b *testing.B, cmd *exec.Cmd) gatewaytest.Client {
	return gatewaytest.Dial(b, gatewaytest.Listen(b, cmd, new(gatewaytest.Log)).URL, commandToken, gatewaytest.WithSessions)
}

// caller returns a function that asks for a result of some size. It has been called once, so the upstream is up.
func caller(b *testing.B, client gatewaytest.Client, tool string, bytes int) func(int) error {
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(fmt.Sprintf(`{"text":"src/orders/save.go","bytes":%d}`, bytes))}
	call := func(int) error {
		result, err := client.CallTool(b.Context(), params)
		if err == nil && (result.IsError || len(result.Content[0].(*mcp.TextContent).Text) != bytes) {
			return errors.New("the result is not whole")
		}
		return err
	}
	require.NoError(b, call(0))
	return call
}

// listThroughCommand times a new gateway's first list of 1,000 tools, from the upstream's first answer to the client's reading of it.
func listThroughCommand(b *testing.B) {
	server, pinned := searches(1000)
	var answered atomic.Pointer[time.Time]
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, req)
			if method == "tools/list" {
				answered.CompareAndSwap(nil, new(time.Now()))
			}
			return result, err
		}
	})
	file := gatewaytest.Host(b, map[string]*mcp.Server{"up": server}) + "rules: [{effect: allow, tools: ['*']}]\n"
	site := gatewaytest.NewSite(b, file).Pinned()

	var sinceAnswer, sinceStart time.Duration
	for b.Loop() {
		answered.Store(nil)
		started := time.Now()
		client := site.Serve()
		require.Len(b, client.Definitions(), len(pinned))
		sinceAnswer += time.Since(*answered.Load())
		sinceStart += time.Since(started)
		require.NoError(b, client.Close())
	}
	b.ReportMetric(float64(sinceAnswer)/float64(b.N), "ns/op")
	b.ReportMetric(float64(sinceStart)/float64(b.N), "from-start-ns/op")
}
