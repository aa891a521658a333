package mermaid

import (
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A view is a reading of a line.
type view struct {
	text    string
	sources []span // for each byte, what in the line it comes from
}

// maxDecodings is more than the number of times that any client decodes a label.
const maxDecodings = 3

// viewsOf returns the line as written, and after each step by which Mermaid could change it.
// Its grammars join quoted and bare text, so that "<im"g is a tag; its labels and styles have
// their entities decoded; and its strings lose their backslashes.
func viewsOf(text string) []view {
	views := []view{writtenView(text)}
	apply := func(pattern *regexp.Regexp, needs string, change func(string) string) {
		last := views[len(views)-1]
		if !strings.ContainsAny(last.text, needs) {
			return
		}
		if next := last.replaced(pattern, change); next.text != last.text {
			views = append(views, next)
		}
	}
	nothing := func(string) string { return "" }

	apply(quotes, "\"`", nothing)
	for range maxDecodings {
		apply(entity, "#&", decodeEntity)
	}
	apply(quoteOrEscape, "\"`\\", unescape)
	return views
}

var (
	quotes        = regexp.MustCompile("[\"`]+")
	quoteOrEscape = regexp.MustCompile("[\"`]|\\\\[ntrfv]?")
	// entity matches those of HTML, and Mermaid's own, such as #60; and #lt;.
	entity = regexp.MustCompile(`&#[xX][[:xdigit:]]+;?|&#\d+;?|[&#]\w+;|&(?:lt|LT|amp|AMP)`)
)

// unescape leaves a space of an escape such as \n, and nothing of a quote or a bare backslash.
func unescape(written string) string {
	if len(written) == len(`\n`) {
		return " "
	}
	return ""
}

// decodeEntity decodes an entity that stands for ASCII.
func decodeEntity(written string) string {
	asHTML := written
	if name, isMermaids := strings.CutPrefix(written, "#"); isMermaids {
		asHTML = "&" + name
		if unicode.IsDigit(rune(name[0])) {
			asHTML = "&#" + name
		}
	}
	decoded := html.UnescapeString(asHTML)
	switch {
	case len(decoded) != 1:
		return written
	case isSpace(rune(decoded[0])):
		return " "
	default:
		return decoded
	}
}

func writtenView(text string) view {
	spaced := []byte(text)
	sources := make([]span, len(text))
	for start := 0; start < len(text); {
		r, size := utf8.DecodeRuneInString(text[start:])
		for i := start; i < start+size; i++ {
			sources[i] = span{start, start + size}
			if isSpace(r) {
				spaced[i] = ' '
			}
		}
		start += size
	}
	return view{text: string(spaced), sources: sources}
}

// replaced returns the view with each match of a pattern changed.
func (v view) replaced(pattern *regexp.Regexp, change func(string) string) view {
	var text strings.Builder
	sources := make([]span, 0, len(v.sources))
	copied := 0
	for _, match := range pattern.FindAllStringIndex(v.text, -1) {
		start := match[0]
		end := match[1]
		with := change(v.text[start:end])
		if with == v.text[start:end] {
			continue
		}
		text.WriteString(v.text[copied:start])
		text.WriteString(with)
		sources = append(sources, v.sources[copied:start]...)
		for range len(with) {
			sources = append(sources, span{v.sources[start].start, v.sources[end-1].end})
		}
		copied = end
	}
	text.WriteString(v.text[copied:])
	return view{text: text.String(), sources: append(sources, v.sources[copied:]...)}
}
