package syntax

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A Tree is a parsed query. Its nodes last until it is released.
//
// Decoding the parser's JSON costs more than parsing does, so a Tree reuses its memory and
// copies no text.
type Tree struct {
	Statement *Node

	source  string
	buffer  bytes.Buffer
	decoder jsontext.Decoder
	open    []Node // the items of the objects and lists that are being read
	closed  []Node // the items of those that have ended
}

var trees = sync.Pool{New: func() any { return new(Tree) }}

// Release lets another query use the tree's memory, unless that is unusually large.
func (t *Tree) Release() {
	const maxPooledBytes = 64 << 10
	if len(t.source) <= maxPooledBytes {
		trees.Put(t)
	}
}

// The kinds of JSON token that a tree tells apart.
const (
	beginObject jsontext.Kind = '{'
	endObject   jsontext.Kind = '}'
	beginList   jsontext.Kind = '['
	endList     jsontext.Kind = ']'
	stringToken jsontext.Kind = '"'
	numberToken jsontext.Kind = '0'
)

// decode returns the root of a JSON document.
func (t *Tree) decode(source string) (Node, error) {
	t.source = source
	t.open = t.open[:0]
	t.closed = t.closed[:0]
	t.buffer.Reset()
	t.buffer.WriteString(source)
	t.decoder.Reset(&t.buffer, jsontext.AllowDuplicateNames(true))

	kind, _, err := t.nextToken()
	if err != nil {
		return Node{}, err
	}
	items, err := t.readItems(kind)
	return Node{Items: items}, err
}

// readItems reads up to the end of the object or the list that has just begun.
func (t *Tree) readItems(container jsontext.Kind) ([]Node, error) {
	start := len(t.open)
	for {
		kind, text, err := t.nextToken()
		if err != nil {
			return nil, err
		}
		if kind == endObject || kind == endList {
			return t.closeItems(start), nil
		}

		var item Node
		if container == beginObject {
			item.Key = text
			kind, text, err = t.nextToken()
			if err != nil {
				return nil, err
			}
		}
		item.Text = text
		if kind == beginObject || kind == beginList {
			item.Items, err = t.readItems(kind)
			if err != nil {
				return nil, err
			}
		}
		t.open = append(t.open, item)
	}
}

// closeItems moves the open items from start onwards to where they will stay, and returns them.
func (t *Tree) closeItems(start int) []Node {
	first := len(t.closed)
	t.closed = append(t.closed, t.open[start:]...)
	t.open = t.open[:start]
	return slices.Clip(t.closed[first:])
}

// nextToken returns a token's kind, and its text if it is a string or a number.
func (t *Tree) nextToken() (jsontext.Kind, string, error) {
	start := t.decoder.InputOffset()
	token, err := t.decoder.ReadToken()
	kind := token.Kind()
	if kind == numberToken { // which follows a colon or a comma
		return kind, t.source[start+1 : t.decoder.InputOffset()], nil
	}
	if kind != stringToken {
		return kind, "", err
	}

	// This has the punctuation before the string and its opening quote, but not its closing one.
	raw := t.source[start : t.decoder.InputOffset()-1]
	hasEscape := strings.IndexByte(raw, '\\') >= 0
	if hasEscape {
		return kind, token.String(), nil
	}
	openingQuote := strings.IndexByte(raw, '"')
	return kind, raw[openingQuote+1:], nil
}
