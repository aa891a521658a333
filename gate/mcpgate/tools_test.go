package mcpgate_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// newProject returns a directory that holds tea.txt, and that file's name on the host.
func newProject(t *testing.T) (allowlist.Dir, string) {
	root := t.TempDir()
	file := filepath.Join(root, "tea.txt")
	require.NoError(t, os.WriteFile(file, []byte("green\n"), 0o600))
	return allowlist.MustDir(root), file
}

func serve(policy gate.Policy, tools []gate.Tool) *mcp.Server {
	g := gate.Must(policy, tools, gate.WithSuspension(), gate.WithLogger(slog.New(slog.DiscardHandler)))
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(gate.Permits(tools...)...))
	return must.Get(mcpgate.NewServer(about, g, conv))
}

func announcedAsReadOnly(t *testing.T, session *mcp.ClientSession) []string {
	var names []string
	for _, tool := range must.Get(session.ListTools(t.Context(), nil)).Tools {
		if tool.Annotations != nil && tool.Annotations.ReadOnlyHint {
			names = append(names, tool.Name)
		}
	}
	return names
}

func TestFileToolsOverMCP(t *testing.T) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			dir, file := newProject(t)
			alice := &user{action: "accept"}
			server := serve(gate.MustPolicy(gate.Allow("*"), gate.Confirm("edit_file")), toolkit.Files(dir))
			session := connect(t, server, version, alice.client())

			assert.ElementsMatch(t, []string{"read_file", "list_dir", "glob", "grep"}, announcedAsReadOnly(t, session))
			assert.Contains(t, call(t, session, "read_file", `{"path":"tea.txt"}`), "green")
			assert.Regexp(t, "^error: .*path: ", call(t, session, "edit_file", `{"path":"../tea.txt","old":"green","new":"black"}`))
			assert.Empty(t, alice.asked)

			assert.NotContains(t, call(t, session, "edit_file", `{"path":"tea.txt","old":"green","new":"black"}`), "error")
			require.Len(t, alice.asked, 1)
			assert.Contains(t, alice.asked[0], "-green\n+black")
			assert.Equal(t, "black\n", string(must.Get(os.ReadFile(file))))
		})
	}
}

func TestAToolGetsOnlyThePermitsThatItUses(t *testing.T) {
	type args struct {
		Path allowlist.Path `json:"path"`
	}
	dir, file := newProject(t)
	files := sink.NewFiles()
	erase := func(ctx context.Context, a args) (string, error) {
		return "erased", files.WriteFile(ctx, capability.FromContext(ctx), a.Path, nil)
	}
	using := func(name string, permit capability.Permit) gate.Tool {
		return gate.Of(sink.NewTool(name, schema.MustFor[args](schema.WithPolicy(dir)), erase), "").Using(permit)
	}
	tools := []gate.Tool{using("reader", files.AllowRead(dir)), using("writer", files.AllowWrite(dir))}
	session := connect(t, serve(gate.MustPolicy(gate.Allow("*")), tools), "", nil)

	assert.Contains(t, call(t, session, "reader", `{"path":"tea.txt"}`), "error: ")
	assert.NotEmpty(t, must.Get(os.ReadFile(file)))
	assert.Equal(t, "erased", call(t, session, "writer", `{"path":"tea.txt"}`))
	assert.Empty(t, must.Get(os.ReadFile(file)))
}

func TestAnUpstreamsHintReachesClientsButNotTheGate(t *testing.T) {
	page := pageOf(`{"type":"object"}`)
	page.Tools[0].Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true}
	upstream := connect(t, oddServer(page, &mcp.TextContent{Text: "done"}), "", nil)
	pins := map[string]string{"act": must.Get(mcpgate.Review(t.Context(), upstream, ""))[0].Digest()}
	claimed := must.Get(mcpgate.Pinned(t.Context(), upstream, "", pins))[0]

	for _, test := range []struct {
		name       string
		tool       gate.Tool
		secondCode string
	}{
		{"on the upstream's word", claimed, sinksafe.CodeDuplicateCall},
		{"on the application's", claimed.ReadOnly(), ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			g, conv := gateOf(test.tool)
			repeated := gate.Call{ID: "1", Name: "act", Arguments: json.RawMessage("{}")}
			assert.Equal(t, "done", g.Call(t.Context(), conv, repeated).Content)
			assert.Equal(t, test.secondCode, g.Call(t.Context(), conv, repeated).Code)
			assert.Equal(t, []string{"act"}, announcedAsReadOnly(t, connect(t, must.Get(mcpgate.NewServer(about, g, conv)), "", nil)))
		})
	}
}
