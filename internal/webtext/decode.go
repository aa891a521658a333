// Package webtext turns the body of an HTTP response into text for a model.
//
// Start at [Format], which says what a body is and decodes it. [Markdown] then rewrites HTML.
package webtext

import (
	"bytes"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

// StartBytes is how much of a body [FormatOf] needs. A page must declare its charset within it.
const StartBytes = 1024

// A Format is what a body holds.
type Format struct {
	MediaType string // such as "text/html"
	IsText    bool

	// declared is the charset that the body or its header gives, or nil for UTF-8 and for none.
	declared   encoding.Encoding
	hasCharset bool
}

// FormatOf judges a body by its Content-Type, which may be missing or wrong, and by its start.
func FormatOf(contentType string, start []byte) Format {
	sniffed := mediaTypeOf(http.DetectContentType(start))
	f := Format{MediaType: mediaTypeOf(contentType)}
	if f.MediaType == "" {
		f.MediaType = sniffed
	}

	found, name := f.findCharset(contentType, start)
	f.hasCharset = found != nil
	// The "replacement" charset stands for obsolete ones, and decodes all text to one character.
	if name != "utf-8" && name != "replacement" {
		f.declared = found
	}

	// Servers call binary files text/plain, and source code application/octet-stream.
	seemsText := isTextType(f.MediaType) || isTextType(sniffed)
	f.IsText = seemsText && !strings.Contains(f.Decode(start), "\x00")
	return f
}

// IsHTML reports whether the body is a web page.
func (f Format) IsHTML() bool {
	return f.MediaType == "text/html" || f.MediaType == "application/xhtml+xml"
}

// Decode returns a body in UTF-8, without a byte order mark. Bytes of an unknown charset stay as
// they are, except in a page, which is read as a browser would.
func (f Format) Decode(body []byte) string {
	from := f.declared
	if !f.hasCharset && f.IsHTML() && !utf8.Valid(body) {
		from, _, _ = charset.DetermineEncoding(body, "")
	}
	if from != nil {
		decoded, err := from.NewDecoder().Bytes(body)
		if err == nil {
			body = decoded
		}
	}
	return string(bytes.TrimPrefix(body, []byte("\uFEFF")))
}

var (
	metaCharset = regexp.MustCompile(`(?i)<meta\s[^>]*charset\s*=\s*["']?\s*([\w.:-]+)`)
	xmlEncoding = regexp.MustCompile(`\A<\?xml\s[^>]*encoding\s*=\s*["']([\w.:-]+)`)
)

// findCharset returns the declared charset and its name, or nil. A byte order mark comes first,
// then the header, and then the document's own declaration.
func (f Format) findCharset(contentType string, start []byte) (encoding.Encoding, string) {
	found, name, isCertain := charset.DetermineEncoding(start, contentType)
	if isCertain {
		return found, name
	}
	// That result does not tell a declaration from a guess, which is wrong for UTF-8 that starts in ASCII.
	declaration := xmlEncoding.FindSubmatch(start)
	if declaration == nil && f.IsHTML() {
		declaration = metaCharset.FindSubmatch(start)
	}
	if declaration == nil {
		return nil, ""
	}
	found, name = charset.Lookup(string(declaration[1]))
	if strings.HasPrefix(name, "utf-16") { // it cannot be, since the declaration was read as ASCII
		return nil, ""
	}
	return found, name
}

// mediaTypeOf returns "" if a Content-Type has no valid one. A bad parameter does not matter.
func mediaTypeOf(contentType string) string {
	withoutParameters, _, _ := strings.Cut(contentType, ";")
	mediaType, _, _ := mime.ParseMediaType(withoutParameters)
	return mediaType
}

func isTextType(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml")
}
