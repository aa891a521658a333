package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const testKey = "made-up-key-0123456789abcdef"

type object = map[string]any

// A request is what the endpoint gets, in the types that the API documents.
type request struct {
	Model    string
	Messages []struct {
		Role, Content string
		ToolCallID    string `json:"tool_call_id"`
		ToolCalls     []struct {
			ID, Type string
			Function struct{ Name, Arguments string }
			Extra    object `json:"extra_content"`
		} `json:"tool_calls"`
	}
	Tools []struct {
		Function struct {
			Name       string
			Parameters object
		}
	}
}

// A mock is an endpoint that answers with its handlers in turn, and then with the last one again.
// Like the strictest real one, it checks each request's history.
type mock struct {
	t      *testing.T
	config config

	mu       sync.Mutex
	requests []request
}

// newMock also makes a project with tea.txt, for the agent to work on.
func newMock(t *testing.T, handlers ...http.HandlerFunc) *mock {
	m := &mock{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/v1/chat/completions", r.URL.Path)
		assert.Equal(t, "Bearer "+testKey, r.Header.Get("Authorization"))
		count := m.record(r.Body)
		handlers[min(count, len(handlers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	m.config = config{url: server.URL + "/v1/", model: "small", key: testKey, dir: t.TempDir(), inPlace: true, maxTurns: 5, task: "Help."}
	m.write("tea.txt", "green\n")
	return m
}

func (m *mock) record(body io.Reader) (count int) {
	document, err := io.ReadAll(body)
	assert.NoError(m.t, err)
	var r request
	assert.NoError(m.t, json.Unmarshal(document, &r))
	checkHistory(m.t, r)

	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, r)
	return len(m.requests)
}

// checkHistory wants each call to be well formed, to have an id of its own, and to get one result.
func checkHistory(t *testing.T, r request) {
	var called, answered []string
	for _, message := range r.Messages {
		for _, call := range message.ToolCalls {
			assert.Equal(t, "assistant", message.Role)
			assert.Equal(t, "function", call.Type)
			assert.True(t, json.Valid([]byte(call.Function.Arguments)))
			assert.NotEmpty(t, call.ID)
			assert.NotContains(t, called, call.ID)
			called = append(called, call.ID)
		}
		if message.Role == "tool" {
			answered = append(answered, message.ToolCallID)
		}
	}
	assert.Equal(t, called, answered)
}

// run returns what the user sees, who types the input.
func (m *mock) run(input string) (string, error) {
	var out strings.Builder
	err := run(m.t.Context(), m.config, newTerminal(strings.NewReader(input), &out))
	return out.String(), err
}

// told returns the texts of one role in the last request.
func (m *mock) told(role string) []string {
	var texts []string
	for _, message := range m.requests[len(m.requests)-1].Messages {
		if message.Role == role {
			texts = append(texts, message.Content)
		}
	}
	return texts
}

func (m *mock) write(name, content string) {
	require.NoError(m.t, os.WriteFile(filepath.Join(m.config.dir, name), []byte(content), 0o600))
}

func (m *mock) tea() string {
	content, err := os.ReadFile(filepath.Join(m.config.dir, "tea.txt"))
	require.NoError(m.t, err)
	return string(content)
}

func replies(finishReason string, message object) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(object{"choices": []object{{"finish_reason": finishReason, "message": message}}})
	}
}

func says(content any) http.HandlerFunc {
	return replies("stop", object{"role": "assistant", "content": content})
}

func calls(list ...object) http.HandlerFunc {
	return replies("tool_calls", object{"content": nil, "tool_calls": list})
}

func call(id, name string, arguments any) object {
	return object{"id": id, "function": object{"name": name, "arguments": arguments}}
}

func answers(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}
