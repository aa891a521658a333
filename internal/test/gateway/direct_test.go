package gateway

import (
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
)

// ordinaryCalls give the same result each time.
var ordinaryCalls = []struct{ name, tool, arguments string }{
	{"text", "all__echo", object("message", "héllo <b> 😀\n\ttab")},
	{"a long argument", "all__echo", object("message", strings.Repeat("Green tea. ", 30_000))},
	{"numbers", "all__get-sum", `{"a":1.5,"b":-2e3}`},
	{"structured content", "all__get-structured-content", `{"location":"Chicago"}`},
	{"an image", "all__get-tiny-image", `{}`},
	{"no arguments", "all__get-tiny-image", ``},
	{"resource links", "all__get-resource-links", `{"count":2}`},
	{"a default", "all__get-resource-links", `{}`},
	{"annotated content", "all__get-annotated-message", `{"messageType":"success","includeImage":true}`},
	{"a file", "fs__read_text_file", object("path", "notes.txt")},
	{"an empty file", "fs__read_text_file", object("path", "empty.txt")},
	{"a file of JSON", "fs__read_text_file", object("path", "data.json")},
	{"a file of two megabytes", "fs__read_text_file", object("path", "long.log")},
	{"the end of a file", "fs__read_text_file", object("path", "long.log", "tail", 2)},
	{"a photo", "fs__read_media_file", object("path", "photo.png")},
	{"a binary file", "fs__read_media_file", object("path", "notes.txt")},
	{"several files", "fs__read_multiple_files", `{"paths":["notes.txt","absent.txt"]}`},
	{"a tree", "fs__directory_tree", object("path", ".")},
	{"a trial edit", "fs__edit_file", `{"path":"src/main.go","edits":[{"oldText":"main","newText":"tea"}],"dryRun":true}`},
	{"a tool's own error", "fs__read_text_file", object("path", "absent.txt")},
}

// parts are what a client reads of a result.
type parts struct {
	Content           []map[string]any
	StructuredContent any
	IsError           bool
}

func partsOf(t *testing.T, result json.RawMessage) parts {
	var read parts
	require.NoError(t, json.Unmarshal(result, &read))
	return read
}

// directly is what the reference servers say to a client with no gateway.
type directly struct {
	tools   map[string]map[string]any // by the names that the gateway gives them
	results map[string]parts          // by the name of the call
}

func askDirectly(t *testing.T, project string) directly {
	d := directly{tools: map[string]map[string]any{}, results: map[string]parts{}}
	for prefix, command := range map[string][]string{
		"fs__":  {"node", referenceServer(t, "filesystem"), project},
		"all__": {"node", referenceServer(t, "everything")},
	} {
		p := typeScript1.connect(t, target{Command: command}, os.Stderr)
		for name, tool := range p.tools() {
			d.tools[prefix+name] = tool
		}
		for _, c := range ordinaryCalls {
			if name, isOwn := strings.CutPrefix(c.tool, prefix); isOwn {
				p.send(callOf(name, c.arguments))
				d.results[c.name] = partsOf(t, p.result())
			}
		}
	}
	return d
}

func (d directly) compareTools(t *testing.T, _ *stage, p *peer) {
	listed := p.tools()
	require.NotEmpty(t, d.tools)
	for name, want := range d.tools {
		got := listed[name]
		for _, key := range []string{"title", "description", "inputSchema", "outputSchema"} {
			assert.Equal(t, want[key], got[key], "%s of %s", key, name)
		}
		assert.Equal(t, hintsOf(want), hintsOf(got), name)
	}
}

// hintsOf returns a tool's annotations, with MCP's default for each that it leaves out.
func hintsOf(tool map[string]any) map[string]any {
	hints := map[string]any{"readOnlyHint": false, "destructiveHint": true, "idempotentHint": false, "openWorldHint": true}
	given, _ := tool["annotations"].(map[string]any)
	maps.Copy(hints, given)
	return hints
}

// compareResults lists the tools first, since a client validates structured content only then.
func (d directly) compareResults(t *testing.T, _ *stage, p *peer) {
	p.tools()
	for _, c := range ordinaryCalls {
		p.send(callOf(c.tool, c.arguments))
		got := must.Get(json.Marshal(partsOf(t, p.result())))
		want := must.Get(json.Marshal(d.results[c.name]))
		assert.True(t, string(want) == string(got), "%s:\nwant %.400s\n got %.400s", c.name, want, got) //nolint:testifylint // a diff would have megabytes
	}
}
