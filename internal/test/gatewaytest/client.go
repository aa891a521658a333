package gatewaytest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate/mcpgate"
)

// A Client is a session of the Go SDK's.
type Client struct {
	*mcp.ClientSession
	t testing.TB
}

// Open opens a session, which the caller must close.
func Open(t testing.TB, transport mcp.Transport, version string, opts *mcp.ClientOptions) (Client, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	return Client{session, t}, err
}

// Connect opens a session, which ends with the test.
func Connect(t testing.TB, transport mcp.Transport, version string, opts *mcp.ClientOptions) Client {
	t.Helper()
	client, err := Open(t, transport, version, opts)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// Dial opens a session over HTTP, which sends no request twice.
func Dial(t testing.TB, url, token, version string) Client {
	t.Helper()
	return Connect(t, Over(url, token), version, nil)
}

// Over returns a transport to a URL.
func Over(url, token string) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: Bearer(token)}, MaxRetries: -1}
}

// Connections are those of every client. Many can stay open, where the default keeps two.
var Connections = &http.Transport{MaxIdleConnsPerHost: 1000}

// A Bearer sends itself as the token of each request.
type Bearer string

// RoundTrip implements http.RoundTripper.
func (token Bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+string(token))
	return Connections.RoundTrip(req)
}

// Definitions returns every page of tools.
func (c Client) Definitions() []*mcp.Tool {
	var tools []*mcp.Tool
	for tool, err := range c.Tools(c.t.Context(), nil) {
		require.NoError(c.t, err)
		tools = append(tools, tool)
	}
	return tools
}

// Names returns those of the tools.
func (c Client) Names() []string { return NamesOf(c.Definitions()) }

// NamesOf returns the tools' names, in order.
func NamesOf(tools []*mcp.Tool) []string {
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return names
}

// Call returns the reply as [TextOf] does.
func (c Client) Call(tool, arguments string) string {
	ctx, cancel := context.WithTimeout(c.t.Context(), Patience)
	defer cancel()
	return TextOf(c.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))
}

// Start is like Call, in the background.
func (c Client) Start(tool, arguments string) <-chan string {
	reply := make(chan string, 1)
	go func() { reply <- c.Call(tool, arguments) }()
	return reply
}

// TextOf returns the text of a reply, after "refused: " if that is an error, or else "no reply: " and why.
func TextOf(result *mcp.CallToolResult, err error) string {
	if err != nil {
		return fmt.Sprint("no reply: ", err)
	}
	text := mcpgate.Reply{Content: result.Content}.ForModel()
	if result.IsError {
		return "refused: " + text
	}
	return text
}
