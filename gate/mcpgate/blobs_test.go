package mcpgate_test

import (
	"encoding/base64"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
)

func TestBase64InStructuredContentIsScreened(t *testing.T) {
	const secret, masked = "tok=" + madeUpToken + "\n???", "tok=[REDACTED:github]\n???"
	std := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	forURL := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

	for name, test := range map[string]struct{ mimeType, sent, want string }{
		"a text file":          {"text/plain", std(secret), std(masked)},
		"in lines":             {"", std(secret)[:20] + "\n" + std(secret)[20:], std(masked)},
		"the alphabet of URLs": {"", forURL("???" + secret), forURL("???" + masked)},
		"a data URL":           {"", "data:text/plain;base64," + std(secret), "data:text/plain;base64," + std(masked)},
		"an SVG":               {"image/svg+xml", std(secret), std(masked)},
		"a binary file":        {"", std("\xff" + secret), std("[a binary file that holds a secret was left out]")},
		"a clean file":         {"", std("nothing to hide here"), std("nothing to hide here")},
		"a hash":               {"", "da39a3ee5e6b4b0d3255bfef95601890afd80709", "da39a3ee5e6b4b0d3255bfef95601890afd80709"},
	} {
		t.Run(name, func(t *testing.T) {
			resultWith := func(blob string) *mcp.CallToolResult {
				structured := map[string]any{"content": []any{map[string]any{"blob": blob, "mimeType": test.mimeType}}}
				return &mcp.CallToolResult{Content: says(asJSON(structured)).Content, StructuredContent: structured}
			}
			assert.Equal(t, asJSON(resultWith(test.want)), asJSON(through(t, anyObject, resultWith(test.sent), nil, masking())))
		})
	}
}
