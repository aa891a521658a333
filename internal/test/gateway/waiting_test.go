//go:build unix

package gateway

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each client's timeout is shortened from a minute, and is begun anew by progress.
func TestAWaitOutlastsAClientsTimeout(t *testing.T) {
	const (
		timeout = 19 * time.Second
		reports = 3 // of which the last comes after 20 seconds
		file    = "version: 1\nservers: [{name: mock, command: [MOCK]}]\nrules: [{effect: confirm, tools: ['*']}]\n"
	)
	s := newStage(t, "", file).pinned()
	s.listen()
	local := newStage(t, "", file).pinned()

	var clients []*peer
	for _, k := range kinds {
		clients = append(clients, k.connect(t, s.target, &s.Log), k.connect(t, local.target, &local.Log))
	}
	asking := s.target
	asking.Asks = true
	asked := typeScript1.connect(t, asking, &s.Log)
	clients = append(clients, asked)

	call := callOf("mock__echo", object("text", "worth the wait"))
	call.Progress = true
	call.TimeoutMs = timeout.Milliseconds()
	for _, p := range clients {
		p.send(call)
	}
	for _, p := range clients {
		for n := range reports {
			assert.Equal(t, event{Event: "progress", Progress: float64(n), Message: "waiting for a person's approval"}, p.await("progress"))
		}
	}

	asked.send(request{Do: "answer", Action: "accept"})
	approveAll(t, s)
	approveAll(t, local)
	for _, p := range clients {
		assert.Equal(t, "worth the wait", p.text())
	}
}

func approveAll(t *testing.T, s *stage) {
	for line := range strings.Lines(s.Expect(0, "approve", "--json")) {
		var call struct{ ID string }
		require.NoError(t, json.Unmarshal([]byte(line), &call))
		s.Expect(0, "approve", call.ID, "--yes")
	}
}
