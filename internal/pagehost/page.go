// Package pagehost finds where the data in a rendered page has chosen the host of a URL, or
// has left the path that the template gave it (path traversal).
//
// It reads the page itself, as a browser does, and not the template. So it makes no
// difference by which variable, branch or sub-template the data came to stand there.
//
// Start at [Page.Chosen]. attributes.go and css.go find the URLs, url.go checks the host of
// each and path.go its path, and mixed.go keeps track of which bytes are data.
package pagehost

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A Page is HTML that a template has rendered.
type Page struct {
	Text []byte
	// Data are the parts of the text that actions printed, in order. The rest is the author's.
	Data []Span
	// Literals are the quoted strings of the template. An action may print one, and it is
	// still the author's where it starts a URL.
	Literals []string
	// Origins are those that a policy has accepted, which data may name.
	Origins map[string]bool
}

// A Span is a range of bytes.
type Span struct{ Start, End int }

// A Choice is a part of a URL that is the author's to fix, and that data has chosen.
type Choice int

// The choices.
const (
	// Nothing means that the data has stayed in its place.
	Nothing Choice = iota
	// Host means that data has chosen a host, or stands where any string could.
	Host
	// Path means that data has left the path by a dot segment.
	Path
)

// Chosen returns the first choice that data has made, and its place, such as "the src of <img>".
func (p *Page) Chosen() (Choice, string) {
	tokens := html.NewTokenizer(bytes.NewReader(p.marked()))
	afterStyleTag := false // the last token opened a <style>
	afterSVGTag := false   // some earlier token opened an <svg>
	var attributes []attribute
	for {
		kind := tokens.Next()
		hasData := bytes.IndexByte(tokens.Raw(), dataStart) >= 0
		inStyle := afterStyleTag
		afterStyleTag = false

		if kind == html.ErrorToken { // the text is in memory, so this is its end
			return Nothing, ""
		}
		if kind == html.TextToken && inStyle && hasData {
			css := unmark(tokens.Raw())
			if choice := p.chosenInStyleElement(css, afterSVGTag); choice != Nothing {
				return choice, "a <style> element"
			}
		}
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}

		markedName, _ := tokens.TagName()
		name := unmark(markedName)
		if name.hasData() && slices.Contains(changesParsing, name.text) {
			return Host, "the name of <" + name.text + ">"
		}
		switch name.text {
		case "style":
			afterStyleTag = true
		case "svg":
			afterSVGTag = true
		case "script": // its content stays raw text
		default:
			tokens.NextIsNotRawText() // a mail reader loads what is in <noscript>
		}
		if !hasData {
			continue
		}
		attributes = appendAttributes(attributes[:0], tokens)
		tag := element{name: name.text, attributes: attributes}
		if choice, place := p.chosenInTag(tag); choice != Nothing {
			return choice, place
		}
	}
}

func (p *Page) chosenInTag(tag element) (Choice, string) {
	for _, attr := range tag.attributes {
		if !attr.value.hasData() {
			continue
		}
		if choice := p.chosenInAttribute(tag, attr); choice != Nothing {
			return choice, "the " + attr.name + " of <" + tag.name + ">"
		}
	}
	return Nothing, ""
}

// changesParsing are the elements whose content is not read as the escaper supposed.
var changesParsing = []string{"script", "style", "svg", "math", "title", "textarea", "xmp", "iframe", "noembed", "noframes", "noscript"}

type element struct {
	name       string
	attributes []attribute
}

type attribute struct {
	name  string
	value mixed
}

func appendAttributes(attributes []attribute, tokens *html.Tokenizer) []attribute {
	for {
		name, value, more := tokens.TagAttr()
		attributes = append(attributes, attribute{
			name:  unmark(name).text,
			value: unmark(value),
		})
		if !more {
			return attributes
		}
	}
}

// keyword returns the value of an attribute in lower case, or "".
func (e element) keyword(name string) string {
	for _, a := range e.attributes {
		if a.name == name {
			return strings.ToLower(strings.TrimSpace(a.value.text))
		}
	}
	return ""
}
