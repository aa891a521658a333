// Package pagehost finds where the data in a rendered page has chosen the host of a URL, or
// has left the path that the template gave it.
//
// It reads the page itself, as a browser does, and not the template. So it makes no
// difference by which variable, branch or sub-template the data came to stand there.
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
	Nothing Choice = iota
	Host           // or the data stands where any string could choose it
	Path           // by a dot segment
)

// Chosen returns the first choice that data has made, and its place, such as "the src of <img>".
func (p *Page) Chosen() (choice Choice, place string) {
	tokens := html.NewTokenizer(bytes.NewReader(p.marked()))
	inStyle, afterSVG := false, false
	for {
		kind := tokens.Next()
		if kind == html.ErrorToken { // the end
			return Nothing, ""
		}
		hasData := bytes.IndexByte(tokens.Raw(), dataStart) >= 0
		if kind == html.TextToken && inStyle && hasData {
			choice = p.chosenInStyleElement(unmark(string(tokens.Raw())), afterSVG)
		}
		if choice != Nothing {
			return choice, "a <style> element"
		}
		inStyle = false
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}

		markedName, _ := tokens.TagName()
		name := unmark(string(markedName))
		switch {
		case name.hasData() && slices.Contains(changesParsing, name.text):
			return Host, "the name of <" + name.text + ">"
		case name.text == "style":
			inStyle = true
		case name.text == "svg":
			afterSVG = true
		case name.text != "script":
			tokens.NextIsNotRawText() // a mail reader loads what is in <noscript>
		}
		if !hasData {
			continue
		}
		tag := element{name.text, readAttributes(tokens)}
		for _, a := range tag.attributes {
			if a.value.hasData() {
				choice = p.chosenInAttribute(tag, a)
			}
			if choice != Nothing {
				return choice, "the " + a.name + " of <" + tag.name + ">"
			}
		}
	}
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

func readAttributes(tokens *html.Tokenizer) []attribute {
	var attributes []attribute
	for more := true; more; {
		var name, value []byte
		name, value, more = tokens.TagAttr()
		attributes = append(attributes, attribute{unmark(string(name)).text, unmark(string(value))})
	}
	return attributes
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
