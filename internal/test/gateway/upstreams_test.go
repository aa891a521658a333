//go:build unix

package gateway

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestAServerOnThePythonSDK(t *testing.T) {
	command := fmt.Sprintf("[%q, %q]", installed(t, ".venv/bin/python"), filepath.Join(peers, "server.py"))
	s := newStage(t, "", "version: 1\nservers: [{name: py, command: "+command+"}]\nscreen: {}\n"+allowAll).pinned()
	s.listen()
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			p := k.connect(t, s.target, &s.Log)
			assert.Contains(t, p.tools()["py__order"], "outputSchema")
			assert.Equal(t, "green\ntea", p.call("py__words", object("text", "green tea")))
			assert.Empty(t, p.call("py__nothing", `{}`))

			p.send(callOf("py__order", `{"id":1234567890123456789}`))
			result := string(p.result())
			assert.Contains(t, result, "structuredContent")
			if k.isPython { // JavaScript would round it
				assert.Contains(t, result, `{"id": 1234567890123456789, "note": null, "size": [2, 3]}`)
			}

			s.Put("hanging", "")
			hang := callOf("py__hang", `{}`)
			hang.Progress = true
			p.send(hang)
			assert.Equal(t, event{Event: "progress", Progress: 1, Total: 2, Message: "half way"}, p.await("progress"))
			p.send(request{Do: "cancel"})
			assert.Contains(t, p.text(), "no reply")
			s.awaitNote(t, "hanging", "cancelled")
		})
	}
}

// The official clients pass over such a line, so a server that prints one works without a gateway.
func TestAServerThatPrintsABanner(t *testing.T) {
	const file = "version: 1\nservers: [{name: all, command: [sh, -c, 'echo Server running; exec node \"$0\"', '${EVERYTHING}']}]\n"
	s := newStage(t, "", file+allowAll).pinned()
	assert.Equal(t, "Echo: hi", s.Serve().Call("all__echo", object("message", "hi")))
	assert.Contains(t, s.Log.String(), `msg=stdout upstream=all line="Server running"`)
}

func TestAResultThatIsTooLongFailsOnlyItsCall(t *testing.T) {
	project := testenv.Tree(t, map[string]string{"huge.log": strings.Repeat("GET /index.html 200\n", 500_000)})
	const file = "version: 1\nservers: [{name: fs, command: [node, '${FILESYSTEM}', '${PROJECT}']}]\n"
	s := newStage(t, project, file+allowAll).pinned()
	client := s.Serve()
	assert.Regexp(t, "^refused: the call ran, .* ask for less", client.Call("fs__read_text_file", object("path", "huge.log")))
	assert.Equal(t, "GET /index.html 200", client.Call("fs__read_text_file", object("path", "huge.log", "head", 1)))
	assert.Equal(t, 1, s.Log.Count("connected to an MCP server"))
}
