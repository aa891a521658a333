//go:build !race

package whole

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// overIfSaid is for a limit whose error is no Rejection, and is known by its words.
func overIfSaid(words string, err error) error {
	return overIf(err != nil && strings.Contains(err.Error(), words), err)
}

func schemaProbes() map[string]probe {
	compile := func(document string) error { return errOf(schema.Compile([]byte(document))) }
	return map[string]probe{
		"A JSON Schema": func(_ *testing.T, n int) error {
			return overIfSaid("over the limit", compile(pad(`{"description":"`, "a", `"}`, n)))
		},
		"Objects and booleans in a JSON Schema": func(_ *testing.T, n int) error {
			return overIfSaid("objects and booleans", compile(`{"allOf":[`+strings.Repeat("{},", n-2)+"{}]}"))
		},
		"The paths to all values of a JSON Schema": func(t *testing.T, n int) error {
			long := strings.Repeat("k", n/1000)
			thousand := `{"allOf":[` + strings.Repeat("{},", 999) + "{}]}"
			err := compile(`{"properties":{"` + long + `":` + thousand + "}}")
			assert.Equal(t, err == nil, compile(`{"$id":"`+long+`","items":`+thousand+"}") == nil)
			return overIfSaid("paths to its values", err)
		},
		"Levels in a JSON Schema": func(_ *testing.T, n int) error {
			return overIfSaid("nested more than", compile(nest(`{"items":`, "true", "}", n)))
		},
		"Levels of groups in a pattern that needs backtracking": func(_ *testing.T, n int) error {
			return overIfSaid("nested more than", compile(`{"pattern":"`+nest("(?=", "a", ")", n)+`"}`))
		},
	}
}

// callTool returns what the model is told, which is also in the error. A person says yes to apply_changes.
func callTool(t *testing.T, tools []gate.Tool, name string, arguments map[string]any) (string, error) {
	rule := gate.Allow(name)
	if name == "apply_changes" {
		rule = gate.Confirm(name)
	}
	yes := func(context.Context, gate.Question) (gate.Answer, error) { return gate.Answer{Approved: true}, nil }
	g := gate.Must(gate.MustPolicy(rule), tools, gate.WithAnswerer(yes), gate.WithLogger(slog.New(slog.DiscardHandler)))
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(gate.Permits(tools...)...))
	result := g.Call(t.Context(), conv, gate.Call{Name: name, Arguments: must.Get(json.Marshal(arguments))})
	if result.IsError {
		return "", errors.Join(result.Err, errors.New(result.Content))
	}
	return result.Content, nil
}

func toolkitProbes() map[string]probe {
	onFile := func(t *testing.T, content, tool string, arguments map[string]any) (string, error) {
		dir := allowlist.MustDir(testenv.Tree(t, map[string]string{"a": content}))
		return callTool(t, toolkit.Files(dir), tool, arguments)
	}
	return map[string]probe{
		"A tool's result": func(t *testing.T, n int) error {
			text, err := onFile(t, pad("", "a line\n", "", n), "read_file", map[string]any{"path": "a"})
			return overIf(strings.Contains(text, "[cut:") && len(text) < n, err)
		},
		"Matches of one edit": func(t *testing.T, n int) error {
			return errOf(onFile(t, strings.Repeat("a\n", n), "edit_file", map[string]any{"path": "a", "old": "a", "new": "b", "replace_all": true}))
		},
		"Text that one edit adds at several matches": func(t *testing.T, n int) error {
			const matches = 1024
			added := strings.Repeat("b", (n+matches-1)/matches)
			dir := allowlist.MustDir(testenv.Tree(t, map[string]string{"a": strings.Repeat("a\n", matches)}))
			tools := toolkit.Files(dir, toolkit.WithFilesOptions(sink.WithMaxFileBytes(2*int64(n))))
			return errOf(callTool(t, tools, "edit_file", map[string]any{"path": "a", "old": "a", "new": added, "replace_all": true}))
		},
		"Alternatives in a glob": func(t *testing.T, n int) error {
			glob := ""
			for factor := 2; n > 1; factor++ {
				for ; n%factor == 0; n /= factor {
					glob += "{" + strings.Repeat(",", factor-1) + "a}"
				}
			}
			err := errOf(onFile(t, "", "glob", map[string]any{"pattern": glob}))
			return overIfSaid("too many alternatives", err)
		},
		"Characters in a pattern for `grep`": func(t *testing.T, n int) error {
			pattern := strings.Repeat("a{200}", n/200)
			return overIfSaid("too large", errOf(onFile(t, pad("", "a", "", n), "grep", map[string]any{"pattern": pattern})))
		},
		"A page that is fetched": func(t *testing.T, n int) error {
			const paragraph = "<p>Buy tea, now."
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/html")
				_, _ = io.WriteString(w, pad("", paragraph, "", n))
			}))
			defer server.Close()
			return errOf(callTool(t, toolkit.Fetch(allowlist.MustHosts(server.URL)), "fetch_url", map[string]any{"url": server.URL}))
		},
		"A diff that a person is asked to apply": func(t *testing.T, n int) error {
			ws := newWorkspace(t, t.TempDir())
			testenv.Grow(t, ws.Dir().Root(), map[string]string{"a": pad("", strings.Repeat("a", 99)+"\n", "", n)})
			tools := toolkit.Changes(ws)
			listed := must.Get(callTool(t, tools, "list_changes", map[string]any{}))
			id := regexp.MustCompile(`changes is (\w+)`).FindStringSubmatch(listed)[1]
			return errOf(callTool(t, tools, "apply_changes", map[string]any{"id": id}))
		},
	}
}
