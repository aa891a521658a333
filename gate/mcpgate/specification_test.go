package mcpgate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/internal/must"
)

// This file has the rules of the specification that the SDK leaves to its caller.

// A script has a server's answer to each method, and for a page after the first to "tools/list CURSOR".
type script map[string]string

func (s script) answer(request []byte) string {
	var r struct {
		ID     json.RawMessage
		Method string
		Params struct{ Cursor json.RawMessage }
	}
	_ = json.Unmarshal(request, &r)
	key := r.Method
	if r.Params.Cursor != nil {
		key += " " + string(r.Params.Cursor)
	}
	member, isKnown := s[key]
	switch {
	case r.ID == nil:
		return ""
	case key == "initialize":
		member = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"raw","version":"1"}}`
	case !isKnown:
		member = `"error":{"code":-32602,"message":"not known"}`
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", r.ID, member)
}

func (s script) overHTTP(t *testing.T) *mcpgate.Upstream {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, s.answer(must.Get(io.ReadAll(r.Body))))
	}))
	t.Cleanup(web.Close)
	return newUpstream(t, "up", func() (mcp.Transport, error) { return &mcp.StreamableClientTransport{Endpoint: web.URL}, nil })
}

func (s script) overAPipe(t *testing.T) *mcpgate.Upstream {
	answer := func(request []byte) (string, bool) { return s.answer(request), true }
	return newUpstream(t, "up", func() (mcp.Transport, error) { return pipeTo(answer), nil })
}

// pageWith returns an answer that lists one tool, and has more members if given.
func pageWith(name, more string) string {
	return `"result":{"tools":[{"name":"` + name + `","inputSchema":{"type":"object"}}]` + more + `}`
}

func TestAnEmptyCursorIsFollowed(t *testing.T) {
	const first, afterEmpty, afterB, empty = "tools/list", `tools/list ""`, `tools/list "b"`, `,"nextCursor":""`
	for _, test := range []struct {
		name   string
		server script
		want   []string
	}{
		{"to a further page", script{first: pageWith("a", empty), afterEmpty: pageWith("b", "")}, []string{"up__a", "up__b"}},
		{"and on from there", script{first: pageWith("a", empty), afterEmpty: pageWith("b", `,"nextCursor":"b"`), afterB: pageWith("c", "")}, []string{"up__a", "up__b", "up__c"}},
		{"but not round again", script{first: pageWith("a", empty), afterEmpty: pageWith("a", empty)}, []string{"up__a"}},
		{"nor round several pages", script{first: pageWith("a", `,"nextCursor":"b"`), afterB: pageWith("b", empty), afterEmpty: pageWith("a", `,"nextCursor":"b"`)}, []string{"up__a", "up__b"}},
		{"and is the end if the server refuses it", script{first: pageWith("a", empty)}, []string{"up__a"}},
		{"and null is the end", script{first: pageWith("a", `,"nextCursor":null`), afterEmpty: pageWith("b", "")}, []string{"up__a"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			assert.Equal(t, test.want, namesListed(t, sessionFor(t, test.server.overAPipe(t))))
			assert.Equal(t, test.want, namesListed(t, sessionFor(t, test.server.overHTTP(t))))
		})
	}
}

func TestAResultOfAnUnknownTypeIsInvalid(t *testing.T) {
	const invalid = "error: the call reached the server up and may have run, but its answer is not valid MCP; do not repeat it as it is"
	for _, test := range []struct{ name, member, want string }{
		{"none", "", "done"},
		{"complete", `,"resultType":"complete"`, "done"},
		{"an extension's", `,"resultType":"task"`, invalid},
		{"in another case", `,"resultType":"Complete"`, invalid},
	} {
		t.Run(test.name, func(t *testing.T) {
			calls := script{"tools/list": pageWith("act", ""), "tools/call": `"result":{"content":[{"type":"text","text":"done"}]` + test.member + `}`}
			assert.Equal(t, test.want, call(t, sessionFor(t, calls.overAPipe(t)), "up__act", "{}"))

			err := script{"tools/list": pageWith("act", test.member)}.overAPipe(t).Ready(t.Context())
			if test.want == invalid {
				assert.ErrorIs(t, err, mcpgate.ErrMalformed)
			} else {
				assert.NoError(t, err)
			}
		})
	}
}

func TestProgressAlwaysIncreases(t *testing.T) {
	sent := []float64{0, 0, 5, 5, 2, 7}
	allCame := make(chan struct{})
	p := newPeer()
	p.AddTool(&mcp.Tool{Name: "act", InputSchema: anyObject}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		for i, progress := range sent {
			report := &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: progress, Message: fmt.Sprint("step ", i)}
			assert.NoError(t, req.Session.NotifyProgress(ctx, report))
		}
		<-allCame
		return says("done"), nil
	})
	reports := make(chan *mcp.ProgressNotificationParams, len(sent))
	session := connect(t, front(t, p), "", &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { reports <- req.Params },
	})
	params := &mcp.CallToolParams{Name: "up__act"}
	params.SetProgressToken("mine")
	go func() { _, _ = session.CallTool(t.Context(), params) }()
	defer close(allCame)

	last := -1.0
	for i, want := range []float64{0, 0, 5, 5, 5, 7} {
		report := receive(t, reports)
		require.Greater(t, report.Progress, last)
		assert.InDelta(t, want, report.Progress, 1e-9)
		assert.Equal(t, fmt.Sprint("step ", i), report.Message, "no report is lost")
		last = report.Progress
	}
}
