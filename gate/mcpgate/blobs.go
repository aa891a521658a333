package mcpgate

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/modeltext"
)

// JSON has no bytes, so a server puts a file into structured content as base64, which a redactor
// cannot read. This file screens it as the same file is screened in a part of the content.

// minBlobLength is the base64 of a text that is too short to be known for a secret.
const minBlobLength = 12

var encodings = []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.RawURLEncoding, base64.URLEncoding}

// blobs screens each string of base64 in a decoded value, which it changes in place.
func (s *screener) blobs(value any, isMedia bool) any {
	switch v := value.(type) {
	case string:
		return s.blob(v, isMedia)
	case []any:
		for i, item := range v {
			v[i] = s.blobs(item, isMedia)
		}
	case map[string]any:
		mimeType, _ := v["mimeType"].(string)
		for key, member := range v {
			v[key] = s.blobs(member, isMediaType(mimeType))
		}
	}
	return value
}

func isMediaType(mimeType string) bool {
	return strings.HasPrefix(mimeType, "image/") || strings.HasPrefix(mimeType, "audio/")
}

// blob returns text as it is, unless it is base64, or a data URL, that holds a secret.
func (s *screener) blob(text string, isMedia bool) string {
	header := ""
	encoded := text
	if rest, isURL := strings.CutPrefix(text, "data:"); isURL {
		_, encoded, _ = strings.Cut(rest, ";base64,")
		header = strings.TrimSuffix(text, encoded)
		isMedia = isMediaType(rest)
	}
	content, encoding := decodeBase64(encoded)
	if encoding == nil {
		return text
	}

	kept := s.media(content)
	if !isMedia && !utf8.Valid(content) && s.hasSecret(content) {
		kept = []byte(binaryLeftOut)
	}
	if string(kept) == string(content) {
		return text
	}
	s.hasMaskedBlob = true
	return header + encoding.EncodeToString(kept)
}

// decodeBase64 returns no encoding for any other text.
func decodeBase64(text string) ([]byte, *base64.Encoding) {
	if len(text) < minBlobLength || strings.Contains(text, " ") {
		return nil, nil
	}
	for _, encoding := range encodings {
		if content, err := encoding.DecodeString(text); err == nil {
			return content, encoding
		}
	}
	return nil, nil
}

// repetition screens the blobs of a text that is JSON, since MCP advises a server to repeat its
// structured content so.
func (s *screener) repetition(content mcp.Content) mcp.Content {
	part, isText := content.(*mcp.TextContent)
	if !isText || !json.Valid([]byte(part.Text)) {
		return content
	}
	var value any
	decoder := json.NewDecoder(strings.NewReader(part.Text))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // it is valid

	document, _ := modeltext.JSON(s.blobs(value, false)) // it came from JSON
	return &mcp.TextContent{Text: document, Annotations: part.Annotations}
}
