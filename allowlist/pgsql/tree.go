package pgsql

import (
	"bytes"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A tree reads the parser's JSON into nodes, which last until it is released.
// Reading costs more than parsing does, so it reuses its memory and copies no text.
type tree struct {
	src   string
	buf   bytes.Buffer
	dec   jsontext.Decoder
	open  []node // the items of the objects and lists that are being read
	nodes []node
}

var trees = sync.Pool{New: func() any { return new(tree) }}

func (t *tree) read(src string) (node, error) {
	t.src, t.open, t.nodes = src, t.open[:0], t.nodes[:0]
	t.buf.Reset()
	t.buf.WriteString(src)
	t.dec.Reset(&t.buf, jsontext.AllowDuplicateNames(true))
	kind, _, err := t.next()
	if err != nil {
		return node{}, err
	}
	items, err := t.items(kind)
	return node{Items: items}, err
}

func (t *tree) release() {
	if len(t.src) <= 64<<10 {
		trees.Put(t)
	}
}

// items reads up to the end of an object or a list.
func (t *tree) items(of jsontext.Kind) ([]node, error) {
	for start := len(t.open); ; {
		var n node
		kind, text, err := t.next()
		if kind == '}' || kind == ']' {
			first := len(t.nodes)
			t.nodes, t.open = append(t.nodes, t.open[start:]...), t.open[:start]
			return t.nodes[first:len(t.nodes):len(t.nodes)], nil
		}
		if of == '{' && err == nil {
			n.Key = text
			kind, text, err = t.next()
		}
		if n.Text = text; kind == '{' || kind == '[' {
			n.Items, err = t.items(kind)
		}
		if err != nil {
			return nil, err
		}
		t.open = append(t.open, n)
	}
}

// next returns a token's kind, and its text if it is a string.
func (t *tree) next() (jsontext.Kind, string, error) {
	start := t.dec.InputOffset()
	token, err := t.dec.ReadToken()
	if kind := token.Kind(); kind != '"' {
		return kind, "", err
	}
	raw := t.src[start : t.dec.InputOffset()-1]
	if strings.IndexByte(raw, '\\') >= 0 {
		return '"', token.String(), nil
	}
	return '"', raw[strings.IndexByte(raw, '"')+1:], nil
}
