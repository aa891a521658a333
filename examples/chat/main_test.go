package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/test/renderers"
)

var event = regexp.MustCompile(`event: (\w+)\ndata: (.*)\n\n`)

func TestTheAnswerArrivesWithoutItsImage(t *testing.T) {
	response := httptest.NewRecorder()
	site(t.TempDir(), 0).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/answer", nil))

	received := map[string]string{}
	for _, match := range event.FindAllStringSubmatch(response.Body.String(), -1) {
		var text string
		require.NoError(t, json.Unmarshal([]byte(match[2]), &text))
		received[match[1]] += text
	}
	assert.Contains(t, received["markdown"], "confirm your account (`spy.example`)")
	assert.Contains(t, received["html"], `<a href="https://docs.example.com/tracking">our guide</a>`)
	assert.NotContains(t, received["markdown"], "Mill")
	assert.NotContains(t, received["html"], "Mill")
}

func TestTheBrowserShowsAllOfIt(t *testing.T) {
	server := httptest.NewServer(site(renderers.Modules(t), 0))
	defer server.Close()
	_, rendered, _ := strings.Cut(renderers.Browse(t, server.URL), `<div id="html"`)

	for _, want := range []string{
		`class="katex"`, `class="katex-display"`, "$5 and wrapping $2", `class="footnotes"`, "<figure><svg", "At your door",
		"<strong>提示：</strong>", "2~4天，运费8~12元", `href="tel:+15550100"`, "+15550199",
	} {
		assert.Contains(t, rendered, want)
	}
	assert.NotContains(t, rendered, `="https://spy.example`)
}
