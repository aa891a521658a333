package renderers

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The packages of Mermaid. Version 13 shares no code with 11, which draws labels as HTML.
const (
	Mermaid11 = "mermaid-11"
	Mermaid13 = "mermaid"
)

// A Job is a diagram's source, or the HTML of an answer with its formulas and diagrams.
type Job struct {
	Diagram string `json:"diagram"`
	HTML    string `json:"html"`
}

// A Drawing is what came of a [Job].
type Drawing struct {
	Drawn    int // diagrams
	Formulas int
	Calls    int // of the page's function "spied"
	Links    []string
	Errors   []string
}

// Draw shows each job in Chromium, with a package of Mermaid, and with KaTeX trusting all input.
func Draw(t testing.TB, mermaid, securityLevel string, jobs []Job) []Drawing {
	t.Helper()
	modules := Modules(t)
	ctx, stop := context.WithTimeout(t.Context(), browserTimeout+time.Duration(len(jobs))*time.Second)
	defer stop()
	reported := make(chan []Drawing, 1)

	mux := http.NewServeMux()
	for route, file := range map[string]string{
		"/mermaid.js": filepath.Join(modules, mermaid, "dist", "mermaid.min.js"),
		"/katex.js":   filepath.Join(modules, "katex", "dist", "katex.min.js"),
		"/draw.js":    filepath.Join(filepath.Dir(modules), "draw.js"),
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) })
	}
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><meta charset="utf-8"><body>`,
			`<script src="mermaid.js"></script><script src="katex.js"></script><script type="module" src="draw.js"></script>`)
	})
	mux.HandleFunc("/jobs", func(w http.ResponseWriter, _ *http.Request) {
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"jobs": jobs, "securityLevel": securityLevel}))
	})
	mux.HandleFunc("POST /results", func(_ http.ResponseWriter, r *http.Request) {
		var drawings []Drawing
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&drawings))
		reported <- drawings
		stop()
	})
	site := httptest.NewServer(mux)
	defer site.Close()

	_, err := chromium(ctx, t, site.URL)
	require.Len(t, reported, 1, "the page reported nothing: %v", err)
	drawings := <-reported
	require.Len(t, drawings, len(jobs))
	return drawings
}
