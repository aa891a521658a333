package modeltext

import (
	"bytes"
	"encoding/base64"
	stdjson "encoding/json"
	"errors"
	"io"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
)

// writeCustom writes what a value's MarshalJSON gives. Such a method usually calls encoding/json,
// which makes base64 of the value's bytes, so each string that is one of those is written as text.
// errors.ErrUnsupported tells the encoder to write the value in its usual way.
func writeCustom(enc *jsontext.Encoder, value stdjson.Marshaler) error {
	if _, isJSON := value.(*stdjson.RawMessage); isJSON {
		return errors.ErrUnsupported
	}
	found := byteSlices{byBase64: map[string][]byte{}, visited: map[reference]bool{}}
	found.gather(reflect.ValueOf(value))
	if len(found.byBase64) == 0 {
		return errors.ErrUnsupported
	}

	document, err := stdjson.Marshal(value)
	if err != nil {
		return err
	}
	dec := jsontext.NewDecoder(bytes.NewReader(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := enc.WriteToken(found.decode(token)); err != nil {
			return err
		}
	}
}

// byteSlices are those that a value holds.
type byteSlices struct {
	byBase64 map[string][]byte
	visited  map[reference]bool // since a value can hold itself
}

type reference struct {
	address uintptr
	to      reflect.Type
}

// decode returns the text of the bytes if a token is the base64 of one of the slices, or else the token.
func (s byteSlices) decode(token jsontext.Token) jsontext.Token {
	if token.Kind() != jsontext.KindString {
		return token
	}
	original, ok := s.byBase64[token.String()]
	if !ok {
		return token
	}
	return jsontext.String(escapeInvalid(original))
}

// gather adds the byte slices in v, at any depth.
func (s byteSlices) gather(v reflect.Value) {
	switch {
	case isBytes(v):
		s.byBase64[base64.StdEncoding.EncodeToString(v.Bytes())] = v.Bytes()
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			s.gather(field)
		}
	case !v.IsValid(), !v.CanInterface():
		// What an unexported field refers to may be shared, and guarded by a lock.
	case v.Kind() == reflect.Interface:
		s.gather(v.Elem())
	case v.Kind() == reflect.Array:
		s.gatherItems(v)
	case v.Kind() == reflect.Pointer, v.Kind() == reflect.Slice, v.Kind() == reflect.Map:
		s.gatherReferenced(v)
	}
}

// gatherReferenced follows a pointer, a slice or a map, unless it has done so before.
func (s byteSlices) gatherReferenced(v reflect.Value) {
	ref := reference{address: v.Pointer(), to: v.Type()}
	if s.visited[ref] {
		return
	}
	s.visited[ref] = true
	if v.Kind() == reflect.Pointer {
		s.gather(v.Elem())
	} else {
		s.gatherItems(v)
	}
}

func (s byteSlices) gatherItems(v reflect.Value) {
	for _, item := range v.Seq2() {
		s.gather(item)
	}
}
