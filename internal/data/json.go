package data

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxPooled is the largest input whose parser is kept for reuse.
const maxPooled = 16 << 10

type jsonParser struct {
	opts  *Options
	src   string // strings in the tree are slices of this one copy
	buf   bytes.Buffer
	dec   jsontext.Decoder
	stack []Value // the items of the containers that are open
}

var jsonParsers = sync.Pool{New: func() any { return new(jsonParser) }}

// ParseJSON parses exactly one JSON value, from the result of Unwrap. Duplicate
// keys and invalid Unicode are refused.
func (o *Options) ParseJSON(src []byte) (Value, error) {
	p := jsonParsers.Get().(*jsonParser)
	p.opts, p.src, p.buf = o, string(src), *bytes.NewBuffer(src)
	p.dec.Reset(&p.buf)

	v, err := p.value(0)
	if err != nil {
		return Value{}, p.explain(err)
	}
	if end := p.dec.InputOffset(); !Blank(src[end:]) {
		return Value{}, refuse.New(sinksafe.CodeSyntax, "there is text after the JSON value; send one value and nothing else")
	}
	if len(src) <= maxPooled {
		p.src, p.buf = "", bytes.Buffer{}
		p.dec.Reset(&p.buf)
		jsonParsers.Put(p)
	}
	return v, nil
}

func (p *jsonParser) value(depth int) (Value, error) {
	kind := Number
	switch p.dec.PeekKind() {
	case '{':
		return p.container(Object, '}', depth+1)
	case '[':
		return p.container(Array, ']', depth+1)
	case '"':
		text, err := p.string()
		return Value{Kind: String, Text: text}, err
	case 't', 'f':
		kind = Bool
	case 'n':
		kind = Null
	}
	text, err := p.literal()
	if err == nil && kind == Number && checkSize(text) != nil {
		err = refuse.New(sinksafe.CodeTooLarge, "%s %v", refuse.Quote(text), errHugeNumber)
	}
	return Value{Kind: kind, Text: text}, err
}

func (p *jsonParser) container(kind Kind, closer jsontext.Kind, depth int) (Value, error) {
	if depth > p.opts.MaxDepth {
		return Value{}, p.opts.tooDeep()
	}
	_, err := p.dec.ReadToken()
	start := len(p.stack)
	for err == nil && p.dec.PeekKind() != closer {
		err = p.item(kind, depth)
	}
	if err != nil {
		return Value{}, err
	}
	items := slices.Clone(p.stack[start:])
	p.stack = slices.Delete(p.stack, start, len(p.stack))
	_, err = p.dec.ReadToken()
	return Value{Kind: kind, Items: items}, err
}

func (p *jsonParser) item(of Kind, depth int) (err error) {
	var key string
	if of == Object {
		key, err = p.key()
		if err != nil {
			return err
		}
	}
	item, err := p.value(depth)
	item.Key = key
	p.stack = append(p.stack, item)
	return err
}

// key reads a member's name. Anything else is read as one token, for the decoder's error:
// read as a value, a container there would be entered without its depth being counted.
func (p *jsonParser) key() (string, error) {
	if p.dec.PeekKind() == '"' {
		return p.string()
	}
	_, err := p.dec.ReadToken()
	return "", cmp.Or(err, jsontext.ErrNonStringName)
}

// literal returns the next value, which is no container, as it was written.
func (p *jsonParser) literal() (string, error) {
	raw, err := p.dec.ReadValue()
	end := int(p.dec.InputOffset())
	return p.src[end-len(raw) : end], err
}

func (p *jsonParser) string() (string, error) {
	quoted, err := p.literal()
	if err != nil {
		return "", err
	}
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	text, err := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	return string(text), err
}

// explain turns the decoder's error into a rejection.
func (p *jsonParser) explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF):
		return refuse.New(sinksafe.CodeSyntax, "the document is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return refuse.New(sinksafe.CodeTruncated, "the JSON is cut short; send all of it again, shorter if need be")
	case !ok:
		return err
	case !utf8.ValidString(p.src):
		return refuse.New(sinksafe.CodeSyntax, "the JSON is not UTF-8 text")
	case errors.Is(err, jsontext.ErrDuplicateName):
		r := refuse.New(sinksafe.CodeSyntax, "the JSON has a duplicate key")
		r.Fields = []sinksafe.FieldError{{Path: p.path(syntax.JSONPointer).String(), Reason: "must be given once"}}
		return r
	}
	before := p.src[:min(int(syntax.ByteOffset), len(p.src))]
	return refuse.New(sinksafe.CodeSyntax, "invalid JSON at line %d, column %d: %s; send one JSON value and nothing else",
		strings.Count(before, "\n")+1, len(before)-strings.LastIndexByte(before, '\n'), refuse.Clip(syntax.Err.Error(), 120))
}

// path converts a pointer to where the decoder stopped.
func (p *jsonParser) path(pointer jsontext.Pointer) (path Path) {
	for token := range pointer.Tokens() {
		step := Step{Key: token}
		kind, length := p.dec.StackIndex(min(len(path)+1, p.dec.StackDepth()))
		if kind == '[' {
			step = Step{InArray: true, Index: int(length) - 1}
		}
		path = append(path, step)
	}
	return path
}
