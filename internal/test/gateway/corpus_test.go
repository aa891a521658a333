package gateway

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
)

const allowAll = "rules: [{effect: allow, tools: ['*']}]\n"

func TestRealToolsCorpus(t *testing.T) {
	corpus := gatewaytest.ReadCorpus(t)
	s := newStage(t, "", gatewaytest.Host(t, corpus.Servers)+allowAll).pinned()
	s.Expect(0, "pin", "--dry-run")
	s.listen()

	client := gatewaytest.Dial(t, s.target.URL, token, gatewaytest.WithSessions)
	corpus.CheckListing(t, client.Definitions())
	corpus.CheckCalls(t, client.Call)

	for _, k := range kinds {
		t.Run(k.name+" takes the list", func(t *testing.T) {
			assert.Len(t, k.connect(t, s.target, &s.Log).tools(), len(corpus.Tools))
		})
	}
}
