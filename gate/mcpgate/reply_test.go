package mcpgate_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/screen"
)

// relay returns what a gate with a redactor makes of an upstream's result.
func relay(t *testing.T, result *mcp.CallToolResult, client *mcp.ClientOptions) gate.Result {
	upstream := mcp.NewServer(about, nil)
	upstream.AddTool(&mcp.Tool{Name: "act", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return result, nil })
	tools := must.Get(mcpgate.Review(t.Context(), connect(t, upstream, "", client), ""))
	g := gate.Must(gate.MustPolicy(gate.Allow("*")), tools, gate.WithRedactor(screen.MustRedactor()), gate.WithLogger(slog.New(slog.DiscardHandler)))
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(tools[0].AllowCall()))
	return g.Call(t.Context(), conv, gate.Call{Name: "act"})
}

func TestTheModelGetsStructuredContentOnce(t *testing.T) {
	text := func(s string) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: s}} }
	for _, c := range []struct {
		name       string
		content    []mcp.Content
		structured string
		want       string
	}{
		{"alone", nil, `{"n":1}`, `{"n":1}`},
		{"beside a summary", text("Found 1."), `{"id":9100000000000001,"tag":"<b>"}`, "Found 1.\n" + `{"id":9100000000000001,"tag":"<b>"}`},
		{"beside other JSON", text(`{"n":1}`), `{"m":2,"n":1}`, `{"n":1}` + "\n" + `{"m":2,"n":1}`},
		{"beside an image", []mcp.Content{&mcp.ImageContent{Data: []byte{1}}}, `{"n":1}`, "[content that is not text was left out]\n" + `{"n":1}`},
		{"beside a link", []mcp.Content{&mcp.ResourceLink{URI: "note:2"}}, `{"n":1}`, "note:2\n" + `{"n":1}`},
		{"repeated in the text", text(`{ "n": 1.0, "m": 2 }`), `{"m":2,"n":1}`, `{ "n": 1.0, "m": 2 }`},
		{"a wrapped string", text("Tea"), `{"result":"Tea"}`, "Tea"},
		{"a wrapped file", text("Tea"), `{"content":"Tea"}`, "Tea"},
		{"a wrapped file with a secret", text(madeUpToken), `{"content":"` + madeUpToken + `"}`, "[REDACTED:github]"},
		{"another file", text("Tea"), `{"content":"Milk"}`, "Tea\n" + `{"content":"Milk"}`},
		{"more than a file", text("Tea"), `{"content":"Tea","n":1}`, "Tea\n" + `{"content":"Tea","n":1}`},
		{"a wrapped number", text("7"), `{"result":7}`, "7"},
		{"with a secret", text("Found 1."), `{"log":"start\n` + madeUpToken + `"}`, "Found 1.\n" + `{"log":"start\n[REDACTED:github]"}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := relay(t, &mcp.CallToolResult{Content: c.content, StructuredContent: json.RawMessage(c.structured)}, nil)
			assert.Equal(t, c.want, r.Content)
		})
	}
}

func TestAnUpstreamThatAsksForInputHasNotSucceeded(t *testing.T) {
	question := &mcp.ElicitParams{Mode: "form", Message: "Which?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)}
	manual := &mcp.ClientOptions{MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}
	for _, client := range []*mcp.ClientOptions{nil, manual} {
		assert.Equal(t, sinksafe.CodeToolFailed, relay(t, &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"which": question}}, client).Code)
		assert.Equal(t, sinksafe.CodeToolFailed, relay(t, &mcp.CallToolResult{RequestState: "later"}, client).Code)
		assert.False(t, relay(t, &mcp.CallToolResult{}, client).IsError, "a tool may have nothing to say")
	}
}
