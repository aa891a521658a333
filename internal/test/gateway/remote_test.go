//go:build unix

package gateway

import (
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
)

func TestAReferenceServerOverHTTP(t *testing.T) {
	installed(t, "node_modules")
	start := func(port string) *gatewaytest.Server {
		return gatewaytest.Listen(t, exec.Command("node", filepath.Join(peers, "everything.js"), port), new(gatewaytest.Log))
	}
	server := start("0")
	port := must.Get(url.Parse(server.URL)).Port()
	s := newStage(t, "", "version: 1\nservers: [{name: all, url: '"+server.URL+"'}]\n"+allowAll).pinned()
	p := typeScript1.connect(t, s.target, &s.Log)
	assert.Equal(t, "Echo: hi", p.call("all__echo", object("message", "hi")))
	reportsProgress(t, s, p)

	t.Run("that stops during a call", func(t *testing.T) {
		p := p.in(t)
		startLongCall(p, 50, 1000)
		p.await("progress")
		server.Stop()
		assert.Regexp(t, "^refused: .*may or may not have run", p.text())
	})
	server = start(port)
	awaitEcho(t, p)

	// It has forgotten the session, and says so without running the call.
	server.Stop()
	server = start(port)
	assert.Equal(t, "Echo: hi", p.call("all__echo", object("message", "hi")))

	// A call can still be written to a connection whose end the gateway has not seen yet. It then
	// cannot know that the call did not run.
	server.Stop()
	const maxIdleConnections = 10
	reply := p.call("all__echo", object("message", "hi"))
	for try := 0; try < maxIdleConnections && strings.Contains(reply, "may or may not have run"); try++ {
		reply = p.call("all__echo", object("message", "hi"))
	}
	assert.Regexp(t, "^refused: the call did not run", reply)
}
