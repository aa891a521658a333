//go:build !race

package whole

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

const (
	gatewayToken = "a-made-up-token-of-alice"
	noServers    = "version: 1\nservers: []\nrules: []\n"
	overHTTP     = "http: {listen: 0, tokens: [{principal: alice, env: TOKEN}]}\n"
	allowingAll  = "rules: [{effect: allow, tools: ['*']}]\n"
	// The upstream is not under the gateway's cap.
	withMock = `version: 1
servers: [{name: m, command: [sh, -c, 'ulimit -S -d "$(ulimit -H -d)"; exec "$0"', MOCK], timeout: 5m}]
` + allowingAll

	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
)

// gatewayProbes builds the programs, and so must come before the cap on the test's own memory.
func gatewayProbes(t *testing.T) map[string]probe {
	gatewaytest.Mock()
	capped := filepath.Join(t.TempDir(), "sinksafe")
	script := fmt.Sprintf("#!/bin/sh\nulimit -S -d %d\nexec '%s' \"$@\"\n", 1<<20, gatewaytest.Sinksafe()) // in KiB
	require.NoError(t, os.WriteFile(capped, []byte(script), 0o700))
	newSite := func(t *testing.T, file string) *gatewaytest.Site {
		site := gatewaytest.NewSite(t, file, "TOKEN="+gatewayToken, "GOMAXPROCS=2", "GOMEMLIMIT=512MiB")
		site.Program = capped
		return site
	}

	return map[string]probe{
		"The gateway's file": func(t *testing.T, n int) error {
			site := newSite(t, pad(noServers, "# a comment\n", "", n))
			return overIfSaid("has more than", run(site, "check"))
		},
		"The lock file": func(t *testing.T, n int) error {
			site := newSite(t, withMock).Pinned()
			lengthen(t, site.Path("gateway.lock"), n)
			return overIfSaid("has more than", run(site, "check"))
		},
		"A request over HTTP": func(t *testing.T, n int) error {
			_, err := post(t, newSite(t, noServers+overHTTP).Listen().URL, "", pad(initialize, " ", "", n))
			return overIfSaid("413", err)
		},
		"Sessions of one token": func(t *testing.T, n int) error {
			url := newSite(t, noServers+overHTTP).Listen().URL
			n = min(n, testenv.Rounds(1500)) // ten thousand take long to open
			first := must.Get(post(t, url, "", initialize))
			for range n - 1 {
				must.Get(post(t, url, "", initialize))
			}
			_, err := post(t, url, first, `{"jsonrpc":"2.0","id":2,"method":"ping"}`)
			return overIfSaid("404", err)
		},
		"Tools of one upstream": func(t *testing.T, n int) error {
			// The list is made on request, since a server's own would be sorted anew for each tool.
			server := mcp.NewServer(&mcp.Implementation{Name: "many"}, &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
			server.AddReceivingMiddleware(listing(n))
			site := newSite(t, gatewaytest.Host(t, map[string]*mcp.Server{"many": server})+allowingAll)
			return overIfSaid("more than 10000 tools", run(site, "pin", "--yes"))
		},
		"Pages of those tools": func(t *testing.T, n int) error {
			if n <= 10_000 {
				n = min(n, testenv.Rounds(400))
			}
			server := mcp.NewServer(&mcp.Implementation{Name: "paged"}, &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
			server.AddReceivingMiddleware(paging(n))
			near, far := mcp.NewInMemoryTransports() // over HTTP, that many requests take long
			defer must.Get(server.Connect(t.Context(), far, nil)).Close()
			session := must.Get(mcp.NewClient(&mcp.Implementation{Name: "t"}, nil).Connect(t.Context(), near, nil))
			defer session.Close()
			return overIfSaid("more than 10000 pages", errOf(mcpgate.Review(t.Context(), session, "paged")))
		},
		"Redirects of an upstream": func(t *testing.T, n int) error {
			server := mcp.NewServer(&mcp.Implementation{Name: "moved"}, nil)
			upstream := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
			web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if len(r.URL.RawQuery) < n {
					http.Redirect(w, r, "/?a"+r.URL.RawQuery, http.StatusTemporaryRedirect)
					return
				}
				upstream.ServeHTTP(w, r)
			}))
			defer web.Close()
			site := newSite(t, "version: 1\nservers: [{name: moved, url: '"+web.URL+"'}]\n"+allowingAll)
			return overIfSaid("redirects too often", run(site, "pin", "--yes"))
		},
		"An upstream's result": func(t *testing.T, n int) error {
			const unescapedShare = 0.94 // of the mock's page, in JSON
			arguments := fmt.Sprintf(`{"bytes":%d}`, int(float64(n)*unescapedShare))
			cmd := newSite(t, withMock).Pinned().Command("serve")
			client := gatewaytest.Connect(t, &mcp.CommandTransport{Command: cmd}, gatewaytest.WithSessions, nil)
			reply := client.Call("m__page", arguments)
			require.NotRegexp(t, "^no reply", reply[:min(len(reply), 200)])
			if strings.HasPrefix(reply, "refused: ") {
				return overIfSaid("more than 16 MiB", errors.New(reply))
			}
			return nil
		},
		"Arguments in the audit log": func(t *testing.T, n int) error {
			site := newSite(t, withMock).Pinned()
			require.Contains(t, site.Serve().Call("m__echo", pad(`{"text":"`, "tea ", `"}`, n)), "tea tea")
			return overIf(!strings.Contains(site.Read("gateway.state/audit.jsonl"), "tea tea"), nil)
		},
		"A line of a log that is replayed": func(t *testing.T, n int) error {
			site := newSite(t, withMock).Pinned()
			const record = `{"time":"2026-03-10T09:00:00Z","event":"decision","principal":"alice","tool":"m__echo","ruling":"allowed","arguments":{}`
			site.Put("log", pad(record, " ", "}\n", n))
			return overIfSaid("line 1: it has more than", run(site, "replay", site.Path("log")))
		},
	}
}

// run returns what a command has printed, if it fails.
func run(site *gatewaytest.Site, args ...string) error {
	out, code := site.Typing("", args...)
	if code != 0 {
		return fmt.Errorf("exit code %d: %.2000s", code, out)
	}
	return nil
}

// lengthen adds spaces to a file until it has n bytes. Beyond 256 MiB it adds a hole, which takes no room.
func lengthen(t *testing.T, path string, n int) {
	file := must.Get(os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0))
	defer file.Close()
	spaces := []byte(strings.Repeat(" ", 1<<20))
	for size := int(must.Get(file.Stat()).Size()); size < n && n <= 256<<20; size += len(spaces) {
		must.Get(file.Write(spaces))
	}
	require.NoError(t, file.Truncate(int64(n)))
}

// post sends a message, and returns the session that it has opened, or the status as an error.
func post(t *testing.T, url, session, message string) (string, error) {
	req := must.Get(http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(message)))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if session != "" {
		req.Header.Set("Mcp-Session-Id", session)
	}
	response, err := gatewaytest.Bearer(gatewayToken).RoundTrip(req)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // which keeps the connection
	if response.StatusCode != http.StatusOK {
		return "", errors.New(response.Status)
	}
	return response.Header.Get("Mcp-Session-Id"), nil
}

// listing has a server list n tools.
func listing(n int) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, req)
			if list, isList := result.(*mcp.ListToolsResult); isList {
				for i := range n {
					list.Tools = append(list.Tools, &mcp.Tool{Name: fmt.Sprint("t", i), InputSchema: json.RawMessage(`{"type":"object"}`)})
				}
			}
			return result, err
		}
	}
}

// paging has a server give n empty pages of tools.
func paging(n int) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			params, isList := req.GetParams().(*mcp.ListToolsParams)
			if !isList {
				return next(ctx, method, req)
			}
			given := 0
			if params != nil {
				given, _ = strconv.Atoi(params.Cursor) // the first request has none
			}
			page := &mcp.ListToolsResult{Tools: []*mcp.Tool{}}
			if given+1 < n {
				page.NextCursor = strconv.Itoa(given + 1)
			}
			return page, nil
		}
	}
}
