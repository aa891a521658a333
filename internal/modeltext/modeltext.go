// Package modeltext turns what a tool returned into text for a model.
//
// It writes what encoding/json would, except that bytes are text and never base64: a model
// can read base64, and a redactor cannot. Start at [Of].
package modeltext

import (
	"encoding"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// A presenter chooses its own text.
type presenter interface{ ForModel() string }

var options = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsontext.EscapeForHTML(false),
	json.WithMarshalers(json.JoinMarshalers(json.MarshalFunc(writeNumber), json.MarshalToFunc(writeText))),
)

// Of returns a string as it is, a value's own text if it has one, and any other value as JSON.
func Of(value any) (string, error) {
	if text, ok := value.(string); ok {
		return text, nil
	}
	if text, ok := ownText(value); ok {
		return text, nil
	}
	return JSON(value)
}

// JSON returns any value as JSON.
func JSON(value any) (string, error) {
	document, err := json.Marshal(value, options)
	return string(document), err
}

// writeNumber keeps encoding/json's Number a number. To this encoder it is only a string.
func writeNumber(n stdjson.Number) ([]byte, error) { return stdjson.Marshal(n) }

// writeText is offered a pointer to each value at every depth, and passes on those that are no text.
func writeText(enc *jsontext.Encoder, pointer any) error {
	if text, ok := ownText(pointer); ok {
		return enc.WriteToken(jsontext.String(text))
	}
	if custom, ok := pointer.(stdjson.Marshaler); ok {
		return writeCustom(enc, custom)
	}
	return errors.ErrUnsupported
}

// ownText returns the text of a presenter, or of a byte slice with no encoding of its own.
func ownText(value any) (text string, ok bool) {
	switch v := value.(type) {
	case presenter:
		return v.ForModel(), true
	case stdjson.Marshaler, encoding.TextMarshaler:
		return "", false
	}
	v := reflect.Indirect(reflect.ValueOf(value))
	if !isBytes(v) {
		return "", false
	}
	return escapeInvalid(v.Bytes()), true
}

// isBytes reports whether v is a byte slice, as opposed to a list of small enums with names.
func isBytes(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 && !hasEncoding(v.Type().Elem())
}

func hasEncoding(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[stdjson.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// escapeInvalid writes each byte that is no UTF-8 as \x{E9}, so that a binary key or a
// Latin-1 file loses nothing. The brace keeps it apart from a secret that follows.
func escapeInvalid(b []byte) string {
	if utf8.Valid(b) {
		return string(b)
	}
	var text strings.Builder
	for len(b) > 0 {
		r, size := utf8.DecodeRune(b)
		if r == utf8.RuneError && size == 1 {
			text.WriteString(EscapeByte(b[0]))
		} else {
			text.WriteRune(r)
		}
		b = b[size:]
	}
	return text.String()
}

// EscapeByte returns what a model is shown for a byte that is no UTF-8.
func EscapeByte(b byte) string { return fmt.Sprintf(`\x{%02X}`, b) }
