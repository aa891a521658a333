package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/clientfile"
	"github.com/sinksafe/sinksafe/internal/must"
)

func newEmptySite(t *testing.T) *site {
	s := newSite(t, "")
	require.NoError(t, os.Remove(s.path("gateway.yaml")))
	return s
}

// startAsClient starts the gateway as the client's file says, with none of the test's environment.
func (s *site) startAsClient() client {
	var file struct{ MCPServers map[string]clientfile.Entry }
	require.NoError(s.t, json.Unmarshal([]byte(s.read("client.json")), &file))
	entry := file.MCPServers["sinksafe"]
	cmd := exec.Command(entry.Command, entry.Args...)
	cmd.Stderr = &s.log
	cmd.Env = []string{"HOME=" + s.dir}
	for name, value := range entry.Env {
		cmd.Env = append(cmd.Env, name+"="+string(value))
	}
	var asked []string
	return connect(s.t, &mcp.CommandTransport{Command: cmd}, withSessions, answering("decline", &asked))
}

func TestInitPutsAClientsServersBehindTheGateway(t *testing.T) {
	s := newEmptySite(t)
	original := "\uFEFF" + fmt.Sprintf(`{"theme": "dark", "mcpServers": {
		"My Shop": {"command": %[1]q, "args": ["-upstream", "shop", "--api-key", "first-secret"], "env": {"REGION": "second-secret", "PORT": 80}},
		"my.shop": {"command": %[1]q, "args": ["-upstream", "shop", "postgres://app:third-secret@db.example/x"], "env": {"REGION": "fourth-secret"}},
		"dead": {"command": %[1]q, "args": ["-upstream", "dead"]},
		"off": {"command": "off", "disabled": true}}}`, must.Get(os.Executable()))
	s.put("client.json", original)

	shown := s.expect(5, "init", "--install", s.path("client.json"))
	assert.NotContains(t, shown+s.read("gateway.yaml"), "-secret")
	assert.Contains(t, shown, `"off" is left out`)
	backups := must.Get(filepath.Glob(s.path("client.json.*.bak")))
	require.Len(t, backups, 1)
	assert.Equal(t, original, s.read(filepath.Base(backups[0])))
	assert.Regexp(t, `(?s)^{\s+"theme": "dark",\s+"mcpServers": {\s+"dead".*"off".*"sinksafe"`, s.read("client.json"))

	c := s.startAsClient()
	assert.Contains(t, c.call("My_Shop__environment", `{}`), "REGION=second-secret")
	assert.Contains(t, c.call("My_Shop__environment", `{}`), "PORT=80")
	assert.Contains(t, c.call("my_shop-2__environment", `{}`), "REGION=fourth-secret")
	assert.Contains(t, c.call("My_Shop__refund", `{}`), "said no")

	assert.Contains(t, s.expect(2, "init", s.path("client.json")), "is there already")
}

func TestInitAddsAServerToAClientThatHasNoFile(t *testing.T) {
	s := newEmptySite(t)
	s.expect(0, "init", "--add", fmt.Sprintf("shop='%s' -upstream shop", must.Get(os.Executable())), "--install", s.path("client.json"))
	assert.Equal(t, "hi", s.startAsClient().call("shop__echo", withText("hi")))
	s.expect(4, "check", "shop__refund")
}

func TestInitLeavesTheClientsFileAloneUnlessAsked(t *testing.T) {
	s := newEmptySite(t)
	s.put("client.json", "{\n// mine\n}")
	assert.Contains(t, s.expect(2, "init", s.path("client.json")), "line 2")
	assert.NoFileExists(t, s.path("gateway.yaml"))

	original := fmt.Sprintf(`{"servers": {"shop": {"command": %q, "args": ["-upstream", "shop"], "env": {"KEY": "first-secret"}}}}`, must.Get(os.Executable()))
	s.put("client.json", original)
	shown := s.expect(0, "init", s.path("client.json"))
	assert.Contains(t, shown, `"serve"`)
	assert.NotContains(t, shown, "first-secret")
	assert.Equal(t, original, s.read("client.json"))
}
