//go:build unix

package gateway

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
)

// A scene is what one client does with a stage.
type scene struct {
	name string
	play func(*testing.T, *stage, *peer)
}

func TestOfficialClients(t *testing.T) {
	project := newProject(t)
	lock := newStage(t, project, referenceFile).Pinned().Read("gateway.lock")
	direct := askDirectly(t, project)

	scenes := []scene{
		{"tools are listed as their servers list them", direct.compareTools},
		{"results are as their servers give them", direct.compareResults},
		{"a secret is masked in text and structure", masksASecret},
		{"a refusal says why", refuses},
		{"an upstream gets only the listed variables", showsOnlyListedVariables},
		{"progress arrives", reportsProgress},
		{"a cancellation reaches the upstream", cancels},
		{"a call waits for sinksafe approve", waitsForTheTerminal},
		{"a call that is cancelled stops waiting", withdrawsAWait},
		{"a reload is announced", announcesAReload},
		{"an upstream is killed", outlivesAnUpstream},
	}
	for _, k := range kinds {
		for _, transport := range []string{"stdio", "HTTP"} {
			t.Run(k.name+" over "+transport, func(t *testing.T) {
				s := newStage(t, project, referenceFile)
				s.Put("gateway.lock", lock)
				if transport == "HTTP" {
					s.listen()
				}
				t.Run("that can ask", func(t *testing.T) {
					asking := s.target
					asking.Asks = true
					asksTheClient(t, s, k.connect(t, asking, &s.Log))
				})
				client := k.connect(t, s.target, &s.Log)
				for _, scene := range scenes {
					t.Run(scene.name, func(t *testing.T) { scene.play(t, s, client.in(t)) })
				}
				assert.NotContains(t, s.Log.String(), "the client reports")
			})
		}
	}
}

func masksASecret(t *testing.T, _ *stage, p *peer) {
	p.send(callOf("fs__read_text_file", object("path", "settings.env")))
	result := partsOf(t, p.result())
	assert.False(t, result.IsError)
	assert.Contains(t, result.Content[0]["text"], "MODE=test\nGITHUB_TOKEN=")
	assert.NotContains(t, result.Content[0]["text"], githubToken)
	assert.Equal(t, map[string]any{"content": result.Content[0]["text"]}, result.StructuredContent)
}

func refuses(t *testing.T, _ *stage, p *peer) {
	assert.Regexp(t, "^refused: .*Add only small numbers", p.call("all__get-sum", `{"a":100,"b":1}`))
	assert.Regexp(t, "^refused: .*location", p.call("all__get-structured-content", `{"location":"Paris"}`))
	assert.Regexp(t, "^refused: ", p.call("fs__format_disk", `{}`))
}

func showsOnlyListedVariables(t *testing.T, _ *stage, p *peer) {
	var variables map[string]string
	require.NoError(t, json.Unmarshal([]byte(p.call("all__get-env", `{}`)), &variables))
	delete(variables, "SHLVL") // which some shells set
	assert.ElementsMatch(t, []string{"PATH", "LISTED", "MODE"}, slices.Collect(maps.Keys(variables)))
	assert.Equal(t, "passed on", variables["LISTED"])
}

// startLongCall has the everything server work for a while, and report each step.
func startLongCall(p *peer, seconds float64, steps int) {
	p.drain("progress")
	long := callOf("all__trigger-long-running-operation", object("duration", seconds, "steps", steps))
	long.Progress = true
	p.send(long)
}

func reportsProgress(t *testing.T, _ *stage, p *peer) {
	startLongCall(p, 0.6, 3)
	assert.Contains(t, p.text(), "completed")
	// A client may drop the last report, if it reads that together with the result.
	for step := 1; step <= 2; step++ {
		assert.Equal(t, event{Event: "progress", Progress: float64(step), Total: 3}, p.await("progress"))
	}
}

func (s *stage) awaitNote(t *testing.T, name, note string) {
	t.Helper()
	hasNote := func() bool {
		notes, _ := os.ReadFile(s.Path(name))
		return strings.Contains(string(notes), note)
	}
	require.Eventually(t, hasNote, gatewaytest.Patience, gatewaytest.Tick, note)
}

func cancels(t *testing.T, s *stage, p *peer) {
	p.send(callOf("mock__hang", object("text", "hanging")))
	s.awaitNote(t, "hanging", "begun")
	p.send(request{Do: "cancel"})
	assert.Contains(t, p.text(), "no reply")
	s.awaitNote(t, "hanging", "cancelled")
	assert.Equal(t, "still there", p.call("mock__echo", object("text", "still there")))
}

// startWriting asks for a new file, and returns its path.
func startWriting(t *testing.T, s *stage, p *peer) string {
	path := filepath.Join(s.project, "src", "new.txt")
	t.Cleanup(func() { _ = os.Remove(path) })
	p.send(callOf("fs__write_file", object("path", path, "content", "hello")))
	return path
}

func asksTheClient(t *testing.T, s *stage, p *peer) {
	for _, action := range []string{"decline", "cancel"} {
		path := startWriting(t, s, p)
		p.await("asked")
		p.send(request{Do: "answer", Action: action})
		assert.Regexp(t, "^refused: ", p.text())
		assert.NoFileExists(t, path)
	}

	path := startWriting(t, s, p)
	assert.Contains(t, p.await("asked").Message, `"content": "hello"`)
	assert.NoFileExists(t, path)
	p.send(request{Do: "answer", Action: "accept"})
	assert.Contains(t, p.text(), "Successfully wrote")
	assert.Equal(t, "hello", string(must.Get(os.ReadFile(path))))
}

func waitsForTheTerminal(t *testing.T, s *stage, p *peer) {
	path := startWriting(t, s, p)
	s.Expect(0, "approve", s.Waiting(), "--no")
	assert.Contains(t, p.text(), "said no")

	startWriting(t, s, p)
	id := s.Waiting()
	assert.NoFileExists(t, path)
	s.Expect(0, "approve", id, "--yes")
	assert.Contains(t, p.text(), "Successfully wrote")
	assert.FileExists(t, path)
}

func withdrawsAWait(t *testing.T, s *stage, p *peer) {
	path := startWriting(t, s, p)
	id := s.Waiting()
	p.send(request{Do: "cancel"})
	assert.Contains(t, p.text(), "no reply")
	s.AwaitNoneWaiting()
	s.Expect(3, "approve", id, "--yes")
	assert.NoFileExists(t, path)
}

func announcesAReload(t *testing.T, s *stage, p *peer) {
	assert.Empty(t, p.drain("changed"))
	require.Contains(t, p.tools(), "all__get-tiny-image")
	s.Write(s.file + "  - {effect: deny, tools: [all__get-tiny-image]}\n")
	p.await("changed")
	assert.NotContains(t, p.tools(), "all__get-tiny-image")
	assert.Regexp(t, "^refused: ", p.call("all__get-tiny-image", `{}`))
}

func outlivesAnUpstream(t *testing.T, s *stage, p *peer) {
	startLongCall(p, 50, 1000)
	p.await("progress")
	pid := must.Get(strconv.Atoi(strings.TrimSpace(s.Read("everything.pid"))))
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	assert.Regexp(t, "^refused: .*may or may not have run", p.text())

	assert.Equal(t, "package main\n", p.call("fs__read_text_file", object("path", "src/main.go")))
	assert.Contains(t, p.tools(), "all__echo")
	awaitEcho(t, p)
}

// awaitEcho calls the everything server until that is back.
func awaitEcho(t *testing.T, p *peer) {
	t.Helper()
	answers := func() bool { return p.call("all__echo", object("message", "back")) == "Echo: back" }
	require.Eventually(t, answers, gatewaytest.Patience, gatewaytest.Tick)
}
