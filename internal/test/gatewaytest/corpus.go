package gatewaytest

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/internal/toolname"
)

// A Corpus has the well-formed tools of real servers. Here they only answer with their arguments.
type Corpus struct {
	Servers map[string]*mcp.Server // by a name for an upstream
	Tools   map[string]*mcp.Tool   // by the name that a gateway offers

	names map[string]string // the offered name, by a tool's id in the corpus
}

// ReadCorpus skips the test if there are no corpora.
func ReadCorpus(t *testing.T) Corpus {
	type record struct {
		ID, Source, Server, Name, Description string
		InputSchema                           json.RawMessage
		Annotations                           *mcp.ToolAnnotations
		WellFormed                            bool `json:"well_formed"`
	}
	c := Corpus{Servers: map[string]*mcp.Server{}, Tools: map[string]*mcp.Tool{}, names: map[string]string{}}
	upstreams := map[string]string{}
	for _, r := range testenv.Corpus[record](t, "toolcalls/mcp_server_tools.jsonl") {
		if !r.WellFormed {
			continue
		}
		upstream, isKnown := upstreams[r.Source+r.Server]
		if !isKnown {
			upstream = fmt.Sprint("s", len(upstreams))
			upstreams[r.Source+r.Server] = upstream
			c.Servers[upstream] = mcp.NewServer(&mcp.Implementation{Name: r.Server}, nil)
		}
		tool := &mcp.Tool{Name: r.Name, Description: r.Description, InputSchema: r.InputSchema, Annotations: r.Annotations}
		c.Servers[upstream].AddTool(tool, Echo)

		offered := toolname.Portable(upstream + "__" + r.Name)
		require.NotContains(t, c.Tools, offered)
		c.Tools[offered] = tool
		c.names[r.ID] = offered
	}
	return c
}

// Echo answers a call with its arguments.
func Echo(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(req.Params.Arguments)}}}, nil
}

// CheckListing asserts that a gateway lists each tool as it was defined.
func (c Corpus) CheckListing(t *testing.T, listed []*mcp.Tool) {
	require.Len(t, listed, len(c.Tools))
	for _, got := range listed {
		want := c.Tools[got.Name]
		require.NotNil(t, want, got.Name)
		assert.Equal(t, want.Description, got.Description, got.Name)
		assert.Equal(t, want.Annotations, got.Annotations, got.Name)
		assert.JSONEq(t, asJSON(want.InputSchema), asJSON(got.InputSchema), got.Name)
	}
}

// CheckCalls asserts that the valid calls pass unchanged, and no others. call answers as [TextOf] does.
func (c Corpus) CheckCalls(t *testing.T, call func(tool, arguments string) string) {
	type record struct {
		ID, Tool  string
		Arguments json.RawMessage
		Valid     bool
	}
	for _, r := range testenv.Corpus[record](t, "toolcalls/mcp_server_calls.jsonl") {
		got := call(c.names[r.Tool], string(r.Arguments))
		if r.Valid {
			assert.JSONEq(t, string(r.Arguments), got, r.ID)
		} else {
			assert.Regexp(t, "^refused: ", got, r.ID)
		}
	}
}

func asJSON(v any) string { return string(must.Get(json.Marshal(v))) }
