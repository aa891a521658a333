package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
