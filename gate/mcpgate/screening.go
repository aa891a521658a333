package mcpgate

import (
	"context"
	"encoding/json"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/modeltext"
	"github.com/sinksafe/sinksafe/internal/prescreen"
)

// The gate screens the one text that it makes for a model. A client gets a reply in its parts,
// some of which are not in that text, so each part is screened here by the gate's redactor.

// binaryLeftOut stands for a file that a mask would corrupt.
const binaryLeftOut = "[a binary file that holds a secret was left out]"

// screened returns the reply with its secrets masked, and whether its structured content had any.
// It keeps only the fields that it knows, so _meta and icons are dropped.
func screened(ctx context.Context, reply Reply) (_ Reply, isMasked bool, _ error) {
	if prescreen.RedactorOf(ctx) == nil {
		return reply, false, nil
	}
	s := &screener{ctx: ctx}
	reply.Structured, isMasked = s.structured(reply.Structured)
	parts := make([]mcp.Content, len(reply.Content))
	for i, part := range reply.Content {
		if s.hasMaskedBlob {
			part = s.repetition(part)
		}
		parts[i] = s.content(part)
	}
	reply.Content = parts
	reply.isScreened = true
	return reply, isMasked, s.err
}

// A screener keeps the first refusal, after which all text is empty.
type screener struct {
	ctx context.Context //nolint:containedctx // it lasts for one call of screened
	err error

	hasMaskedBlob bool // in the structured content
}

func (s *screener) text(text string) string {
	if s.err != nil || text == "" {
		return ""
	}
	text, s.err = prescreen.Text(s.ctx, text)
	return text
}

func (s *screener) structured(value any) (_ any, isMasked bool) {
	if value == nil {
		return nil, false
	}
	document, _ := modeltext.JSON(s.blobs(value, false)) // it came from JSON
	masked := s.text(document)
	if masked == document && !s.hasMaskedBlob {
		return value, false
	}
	return json.RawMessage(masked), true
}

func (s *screener) content(content mcp.Content) mcp.Content {
	annotations := s.annotations(annotationsOf(content))
	switch c := content.(type) {
	case *mcp.TextContent:
		return &mcp.TextContent{Text: s.text(c.Text), Annotations: annotations}
	case *mcp.ImageContent:
		return &mcp.ImageContent{Data: s.media(c.Data), MIMEType: s.text(c.MIMEType), Annotations: annotations}
	case *mcp.AudioContent:
		return &mcp.AudioContent{Data: s.media(c.Data), MIMEType: s.text(c.MIMEType), Annotations: annotations}
	case *mcp.ResourceLink:
		return &mcp.ResourceLink{
			URI:         s.text(c.URI),
			Name:        s.text(c.Name),
			Title:       s.text(c.Title),
			Description: s.text(c.Description),
			MIMEType:    s.text(c.MIMEType),
			Size:        c.Size,
			Annotations: annotations,
		}
	case *mcp.EmbeddedResource:
		return s.resource(c.Resource, annotations)
	}
	return &mcp.TextContent{Text: notText, Annotations: annotations}
}

func (s *screener) annotations(a *mcp.Annotations) *mcp.Annotations {
	if a == nil {
		return nil
	}
	kept := *a
	kept.LastModified = s.text(a.LastModified)
	kept.Audience = nil
	for _, role := range a.Audience {
		kept.Audience = append(kept.Audience, mcp.Role(s.text(string(role))))
	}
	return &kept
}

// media screens an image or a sound that is really text, such as SVG. A redactor cannot read others.
func (s *screener) media(content []byte) []byte {
	if !utf8.Valid(content) {
		return content
	}
	return []byte(s.text(string(content)))
}

func (s *screener) resource(r *mcp.ResourceContents, annotations *mcp.Annotations) mcp.Content {
	if r == nil {
		return &mcp.TextContent{Text: notText, Annotations: annotations}
	}
	if !utf8.Valid(r.Blob) && s.hasSecret(r.Blob) {
		return &mcp.TextContent{Text: binaryLeftOut, Annotations: annotations}
	}
	kept := &mcp.ResourceContents{URI: s.text(r.URI), MIMEType: s.text(r.MIMEType), Text: s.text(r.Text)}
	if r.Blob != nil {
		kept.Blob = s.media(r.Blob)
	}
	return &mcp.EmbeddedResource{Resource: kept, Annotations: annotations}
}

// hasSecret looks at the text within binary data, such as a database or a file in Latin-1.
func (s *screener) hasSecret(content []byte) bool {
	text, _ := modeltext.Of(content) // bytes always have a text
	return s.text(text) != text
}
