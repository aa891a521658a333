package main

import (
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/test/renderers"
)

func TestThePageShowsTheAnswerWithoutItsImage(t *testing.T) {
	server := httptest.NewServer(site(0))
	defer server.Close()
	document := renderers.Browse(t, server.URL)
	assert.Contains(t, document, "confirm your account (`spy.example`)")
	assert.Contains(t, document, `<a href="https://docs.example.com/tracking">our guide</a>`)
	assert.Contains(t, document, "<p>Thank you!</p>")
	assert.NotContains(t, document, "Mill")
}
