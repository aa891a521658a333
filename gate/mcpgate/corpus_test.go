package mcpgate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/providerrules"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
)

type realTool struct {
	ID, Source, Server, Name, Description string
	InputSchema                           json.RawMessage
	Annotations                           *mcp.ToolAnnotations
	WellFormed                            bool `json:"well_formed"`
}

// realGateway fronts each server of the corpus, whose tools answer with their arguments. It also
// returns each tool's offered name, by its id.
func realGateway(t *testing.T, tools []realTool) (*mcpgate.Gateway, map[string]string) {
	echo := func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return says(string(req.Params.Arguments)), nil
	}
	byServer := map[string][]realTool{}
	for _, tool := range tools {
		byServer[tool.Source+tool.Server] = append(byServer[tool.Source+tool.Server], tool)
	}
	var pins []mcpgate.Pins
	names := map[string]string{}
	for _, own := range byServer {
		p := newPeer()
		u := newUpstream(t, fmt.Sprint("s", len(pins)), p.dial)
		for _, tool := range own {
			definition := &mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema, Annotations: tool.Annotations}
			p.AddTool(definition, echo)
			offered, err := u.Tool(definition)
			require.NoError(t, err, tool.ID)
			names[tool.ID] = offered.Name()
		}
		pins = append(pins, pinAll(t, u))
	}
	return newGateway(t, setupOf(allowAll, pins)), names
}

func TestRealToolsCorpus(t *testing.T) {
	var tools []realTool
	for _, tool := range testenv.Corpus[realTool](t, "toolcalls/mcp_server_tools.jsonl") {
		if tool.WellFormed {
			tools = append(tools, tool)
		}
	}
	gw, names := realGateway(t, tools)
	session := connect(t, gw.NewServer(about, asAlice), "", nil)

	t.Run("are listed as they were defined", func(t *testing.T) {
		listed := map[string]*mcp.Tool{}
		for tool, err := range session.Tools(t.Context(), nil) {
			require.NoError(t, err)
			listed[tool.Name] = tool
		}
		require.Len(t, listed, len(tools))
		for _, tool := range tools {
			got := listed[names[tool.ID]]
			assert.Equal(t, tool.Annotations, got.Annotations, tool.ID)
			assert.JSONEq(t, string(tool.InputSchema), asJSON(got.InputSchema), tool.ID)
		}
	})

	t.Run("take their valid calls and no others", func(t *testing.T) {
		type realCall struct {
			ID, Tool  string
			Arguments json.RawMessage
			Valid     bool
		}
		for _, c := range testenv.Corpus[realCall](t, "toolcalls/mcp_server_calls.jsonl") {
			got := call(t, session, names[c.Tool], string(c.Arguments))
			if c.Valid {
				assert.JSONEq(t, string(c.Arguments), got, c.ID)
			} else {
				assert.Regexp(t, "^error: ", got, c.ID)
			}
		}
	})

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
			require.Len(t, together, len(tools))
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
