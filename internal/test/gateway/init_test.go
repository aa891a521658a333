//go:build unix

package gateway

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
	"github.com/sinksafe/sinksafe/internal/test/manual"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestTheREADMEsCommandGivesAWorkingEntry(t *testing.T) {
	line := regexp.MustCompile(`(?m)^sinksafe init .*`).FindString(manual.Text("README.md"))
	require.NotEmpty(t, line)

	// npx finds the pinned server in the project, and may not ask a registry.
	home := testenv.Tree(t, map[string]string{
		".npmrc":               "offline=true\nupdate-notifier=false\n",
		"project/notes.txt":    "Buy tea.",
		"project/node_modules": "-> " + installed(t, "node_modules"),
	})
	project := filepath.Join(home, "project")
	inTerminal := func(line string) {
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir = project
		cmd.Env = []string{"HOME=" + home, "PATH=" + filepath.Dir(gatewaytest.Sinksafe()) + ":" + os.Getenv("PATH")}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	inTerminal(line)
	inTerminal("sinksafe pin --dry-run && sinksafe check")

	var entries struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	require.NoError(t, json.Unmarshal(must.Get(os.ReadFile(filepath.Join(home, ".cursor", "mcp.json"))), &entries))
	require.Len(t, entries.MCPServers, 1)
	entry := entries.MCPServers["sinksafe"]
	gateway := target{Command: append([]string{entry.Command}, entry.Args...), Env: map[string]string{"HOME": home}, Asks: true}

	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			p := k.connect(t, gateway, os.Stderr)
			assert.Contains(t, p.tools(), "fs__write_file")
			assert.Equal(t, "Buy tea.", p.call("fs__read_text_file", object("path", "notes.txt")))
			assert.Empty(t, p.drain("asked"))

			p.send(callOf("fs__write_file", object("path", k.name, "content", "hello")))
			p.await("asked")
			p.send(request{Do: "answer", Action: "accept"})
			assert.Contains(t, p.text(), "Successfully wrote")
			assert.FileExists(t, filepath.Join(project, k.name))
		})
	}
}
