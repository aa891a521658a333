package main

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/sink/sinktest"
)

type output struct{ strings.Builder }

func (*output) Close() error { return nil }

func replayed(t *testing.T, input string, args ...string) string {
	t.Helper()
	var out output
	require.NoError(t, run(t.Context(), args, strings.NewReader(input), &out))
	return out.String()
}

func TestScript(t *testing.T) {
	if _, err := sandbox.NewInterpreter("bash"); err != nil {
		t.Skipf("the script needs a jail: %v", err)
	}
	want, err := os.ReadFile("testdata/script.out")
	require.NoError(t, err)
	assert.Equal(t, string(want), replayed(t, ""))

	saved := filepath.Join(t.TempDir(), "calls.jsonl")
	require.NoError(t, os.WriteFile(saved, []byte("\uFEFF"+strings.ReplaceAll(strings.TrimSpace(string(script)), "\n", "\r\n \r\n")), 0o600))
	assert.Equal(t, string(want), replayed(t, "", saved))
}

func TestABadLineCostsOnlyItself(t *testing.T) {
	const good = `{"id":"call_1","name":"calculate","arguments":"{\"formula\":\"1+1\"}"}`
	for _, row := range []struct{ name, line, want string }{
		{"not JSON", `calculate 1+1`, "refused - syntax:"},
		{"cut short", `{"name":"calculate","arguments":{"fo`, "refused - truncated:"},
		{"an unknown tool", `{"name":"Calculate"}`, "refused Calculate not_listed:"},
		{"a line break in the name", `{"name":"a\nallowed"}`, "refused - invalid_fields:"},
		{"no arguments", `{"name":"calculate"}`, "refused calculate invalid_fields:"},
		{"too long", strings.Repeat("[", 5*maxLineBytes), "refused - too_large:"},
		{"the tool fails", `{"name":"create_refund","arguments":{"order":"ORD-1003","cents":1,"reason":"late"}}`, `allowed create_refund {"error":`},
	} {
		t.Run(row.name, func(t *testing.T) {
			out := regexp.MustCompile(` +`).ReplaceAllString(replayed(t, row.line+"\n"+good, "-"), " ")
			first, rest, _ := strings.Cut(out, "\n")
			assert.Contains(t, first, row.want)
			assert.Equal(t, "allowed calculate 2\n", rest)
		})
	}
}

func TestHarmfulOutputs(t *testing.T) {
	s, err := openShop()
	require.NoError(t, err)
	defer s.close()
	b := newBackend(s)
	tools := b.tools()
	policy, err := gate.ParsePolicy(rules)
	require.NoError(t, err)
	g := gate.Must(policy, tools, gate.WithLogger(slog.New(slog.DiscardHandler)))
	conv := g.Begin(gate.Identity{Principal: "alice"}, b.grant("alice", tools))
	require.NoError(t, g.Call(t.Context(), conv, gate.Call{Name: "write_note", Arguments: []byte(`{"path":"todo.txt","text":"a"}`)}).Err)
	for _, row := range []struct {
		class                 sinktest.Class
		tool, field, ordinary string
	}{
		{sinktest.Queries, "query_orders", "sql", "SELECT status FROM my_orders"},
		{sinktest.Commands, "shell", "line", "ls"},
		{sinktest.Paths, "read_note", "path", "todo.txt"},
		{sinktest.URLs, "help_page", "url", "/help/returns"},
		{sinktest.Documents, "import_listing", "yaml", "{title: Tea, cents: 5}"},
		{sinktest.Formulas, "calculate", "formula", "1 + 1"},
	} {
		t.Run(row.tool, func(t *testing.T) {
			sinktest.ReplayCalls(t, row.class, row.ordinary, g, conv, row.tool, func(output string) map[string]any {
				return map[string]any{row.field: output}
			})
		})
	}
	sinktest.ReplayCalls(t, sinktest.Recipients, "alice@example.com", g, conv, "send_mail", func(output string) map[string]any {
		return map[string]any{"to": []string{output}, "subject": "a", "text": "b"}
	})
}

func TestMCP(t *testing.T) {
	near, far := net.Pipe()
	served := make(chan error)
	go func() { served <- run(context.WithoutCancel(t.Context()), []string{"-mcp"}, far, far) }()

	asked := 0
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			asked++
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
	})
	session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: near, Writer: near}, nil)
	require.NoError(t, err)
	refund := func(cents int) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "create_refund", Arguments: refundArgs{"ORD-1001", cents, "late"}})
		require.NoError(t, err)
		return result.Content[0].(*mcp.TextContent).Text
	}
	assert.Equal(t, "refunded 400 cents", refund(400))
	assert.Zero(t, asked)
	assert.Equal(t, "refunded 2000 cents", refund(2000))
	assert.Equal(t, 1, asked)
	assert.Contains(t, refund(400), "over the budget")

	require.NoError(t, session.Close())
	require.NoError(t, <-served)
}
