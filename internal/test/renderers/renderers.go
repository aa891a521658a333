// Package renderers lets tests see markdown as careless clients would: with raw HTML
// and linkifying switched on.
package renderers

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

var (
	gfm    = parser.New(parser.WithExtensions(extension.NewGFMParser()))
	toHTML = html.New(html.WithUnsafe(), html.WithExtensions(extension.NewGFMHTMLRenderer()))
)

// Goldmark renders in this process.
func Goldmark(t testing.TB, markdown string) string {
	var out strings.Builder
	require.NoError(t, toHTML.Render(&out, []byte(markdown), gfm.Parse([]byte(markdown))))
	return out.String()
}

// HasRawHTML reports whether CommonMark finds HTML in markdown.
func HasRawHTML(markdown string) bool {
	found := false
	_ = ast.Walk(gfm.Parse([]byte(markdown)), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		if n.Kind() == ast.KindRawHTML || n.Kind() == ast.KindHTMLBlock {
			found = true
		}
		return ast.WalkContinue, nil
	})
	return found
}

// InNode returns, for each text, its HTML by the name of the renderer.
func InNode(t testing.TB, texts []string) []map[string]string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	cmd := exec.Command("node", "render.js")
	cmd.Dir = filepath.Dir(here)
	if _, err := os.Stat(filepath.Join(cmd.Dir, "node_modules")); err != nil || cmd.Err != nil {
		testenv.Missing(t, "markdown-it and marked are absent; install node, and run npm ci in internal/test/renderers")
	}
	input, err := json.Marshal(texts)
	require.NoError(t, err)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	require.NoError(t, err)
	var pages []map[string]string
	require.NoError(t, json.Unmarshal(output, &pages))
	return pages
}
