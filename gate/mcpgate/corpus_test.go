package mcpgate_test

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
	"github.com/sinksafe/sinksafe/internal/test/providerrules"
	"github.com/sinksafe/sinksafe/schema"
)

// realGateway fronts each server of the corpus.
func realGateway(t *testing.T, corpus gatewaytest.Corpus) *mcpgate.Gateway {
	var pins []mcpgate.Pins
	for name, server := range corpus.Servers {
		p := &peer{Server: server}
		pins = append(pins, pinAll(t, newUpstream(t, name, p.dial)))
	}
	return newGateway(t, setupOf(allowAll, pins))
}

func TestRealToolsCorpus(t *testing.T) {
	corpus := gatewaytest.ReadCorpus(t)
	gw := realGateway(t, corpus)
	near, far := mcp.NewInMemoryTransports()
	must.Get(gw.NewServer(about, asAlice).Connect(t.Context(), far, nil))
	client := gatewaytest.Connect(t, near, gatewaytest.Sessionless, nil)

	t.Run("are listed as they were defined", func(t *testing.T) { corpus.CheckListing(t, client.Definitions()) })
	t.Run("take their valid calls and no others", func(t *testing.T) { corpus.CheckCalls(t, client.Call) })

	g, grant := gw.Current()
	offered := g.Tools(asAlice(g, grant))
	for name, provider := range map[string]struct {
		id    schema.Provider
		rules func(...providerrules.Tool) []string
	}{
		"OpenAI":    {schema.OpenAI, providerrules.OpenAI},
		"Anthropic": {schema.Anthropic, providerrules.Anthropic},
		"Gemini":    {schema.Gemini, providerrules.Gemini},
	} {
		t.Run("can be offered to "+name, func(t *testing.T) {
			together := must.Get(gate.Definitions(provider.id, offered))
			require.Len(t, together, len(corpus.Tools))
			assert.Empty(t, provider.rules(asSent(together)...))

			strict := 0
			for _, tool := range offered {
				alone := must.Get(gate.Definitions(provider.id, []gate.Tool{tool}))
				assert.Empty(t, provider.rules(asSent(alone)...))
				if alone[0].Strict {
					strict++
				}
			}
			t.Logf("%d of %d are strict when they are offered alone", strict, len(offered))
		})
	}
}

func asSent(definitions []gate.Definition) []providerrules.Tool {
	var tools []providerrules.Tool
	for _, d := range definitions {
		tools = append(tools, providerrules.Tool{Name: d.Name, Schema: d.Schema, Strict: d.Strict})
	}
	return tools
}
