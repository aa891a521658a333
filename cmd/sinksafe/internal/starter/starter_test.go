package starter_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/clientfile"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/starter"
)

func TestOnlyAToolThatPlainlyReadsIsAllowed(t *testing.T) {
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	takingURL := map[string]any{"properties": map[string]any{"pageUrl": map[string]any{}}}
	for _, test := range []struct {
		name      string
		tool      mcp.Tool
		isReading bool
	}{
		{"annotated", mcp.Tool{Name: "directory_tree", Annotations: readOnly}, true},
		{"by its verb", mcp.Tool{Name: "listIssues"}, true},
		{"with no verb that reads", mcp.Tool{Name: "empty_list"}, false},
		{"annotated as changing", mcp.Tool{Name: "get_ticket", Annotations: &mcp.ToolAnnotations{}}, false},
		{"annotated against its name", mcp.Tool{Name: "delete_file", Annotations: readOnly}, false},
		{"with two verbs", mcp.Tool{Name: "find_and_archive"}, false},
		{"that reaches out", mcp.Tool{Name: "get_page", Annotations: readOnly, InputSchema: takingURL}, false},
	} {
		assert.Equal(t, test.isReading, starter.IsReading(&test.tool), test.name)
	}
}

const clientsFile = `{"mcpServers": {
	"1 远程": {"url": "https://a.example/mcp?key=first-secret", "headers": {"Authorization": "Bearer ${env:KEY}"}},
	"local": {"command": "run", "args": ["a \"b\"\n", "--token=second-secret", "${workspaceFolder}"], "env": {"PATH": "/opt/bin", "my.key": "third-secret"}}
}}`

func TestADraftMeansWhatTheClientsFileDidAndHasNoSecret(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("KEY", "fourth-secret")
	client, err := clientfile.Parse([]byte(clientsFile))
	require.NoError(t, err)
	draft := starter.NewDraft(client.Entries, dir)
	for name := range draft.Variables {
		t.Setenv(name, "") // so that it is put back
	}
	path := os.Getenv("PATH")
	require.NoError(t, draft.Export(dir))
	assert.Equal(t, path, os.Getenv("PATH"))

	content := draft.File([]string{"local__read"}, nil)
	assert.NotContains(t, string(content), "-secret")
	file, err := settings.Parse(filepath.Join(dir, "gateway.yaml"), content)
	require.NoError(t, err)
	remote := file.Servers[0].Endpoint
	assert.Equal(t, "https://a.example/mcp?key=first-secret", remote.URL)
	assert.Equal(t, "Bearer fourth-secret", remote.Headers.Get("Authorization"))
	local := file.Servers[1].Program
	assert.Equal(t, []string{"run", "a \"b\"\n", "--token=second-secret", dir}, local.Command)
	assert.Subset(t, local.Env, []string{"PATH=/opt/bin", "my.key=third-secret"})
}

func FuzzAClientsFileStaysReadable(f *testing.F) {
	f.Add([]byte(clientsFile))
	f.Fuzz(func(t *testing.T, content []byte) {
		client, err := clientfile.Parse(content)
		if err != nil {
			return
		}
		rewritten, err := client.Replacing(nil, clientfile.Entry{Name: "sinksafe", Command: "sinksafe"})
		require.NoError(t, err)
		again, err := clientfile.Parse(rewritten)
		require.NoError(t, err)
		require.Len(t, again.Entries, len(client.Entries)+1)
	})
}
