package shape

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sinksafe/sinksafe/internal/data"
)

// plain returns v as nil, bool, json.Number, string, []any or map[string]any.
func (f *filler) plain(v *data.Value) any {
	switch v.Kind {
	case data.Bool:
		return v.True()
	case data.Number:
		n, err := v.Literal()
		if err != nil {
			f.judge(err.Error())
		}
		return n
	case data.String:
		return v.Text
	case data.Array:
		list := make([]any, len(v.Items))
		for i := range v.Items {
			f.enter(data.Step{InArray: true, Index: i})
			list[i] = f.plain(&v.Items[i])
			f.leave()
		}
		return list
	case data.Object:
		object := make(map[string]any, len(v.Items))
		for i := range v.Items {
			f.enter(data.Step{Key: v.Items[i].Key})
			object[v.Items[i].Key] = f.plain(&v.Items[i])
			f.leave()
		}
		return object
	}
	return nil
}

// custom lets a type read itself. Its error is not passed on, since nothing says
// that the text is short or fit for the model.
func (f *filler) custom(dst reflect.Value, v *data.Value) bool {
	dst.SetZero()
	target := dst.Addr().Interface()
	fromText, readsText := target.(encoding.TextUnmarshaler)
	fromJSON, readsJSON := target.(json.Unmarshaler)
	switch text, isText := textOf(v); {
	case v.Bare && len(text) == len(time.DateOnly) && dst.Type() == reflect.TypeFor[time.Time](): // in YAML, a date is midnight UTC
		if fromText.UnmarshalText([]byte(text+"T00:00:00Z")) == nil {
			return true
		}
	case readsText && isText && (!readsJSON || v.Bare):
		if fromText.UnmarshalText([]byte(text)) == nil {
			return true
		}
	case readsJSON && (v.Kind != data.Null || dst.Type() == reflect.TypeFor[json.RawMessage]()):
		if fromJSON.UnmarshalJSON(f.appendJSON(nil, v)) == nil {
			return true
		}
	}
	if dst.Type() == reflect.TypeFor[time.Time]() {
		return f.judge("must be a time such as 2006-01-02T15:04:05Z")
	}
	return f.judge("must be a valid " + dst.Type().Name())
}

// appendJSON writes v as compact JSON, keeping the order of its keys.
func (f *filler) appendJSON(b []byte, v *data.Value) []byte {
	if v.Kind != data.Array && v.Kind != data.Object {
		switch scalar := f.plain(v).(type) {
		case string:
			return appendQuoted(b, scalar)
		case json.Number:
			return append(b, scalar...)
		case bool:
			return strconv.AppendBool(b, scalar)
		}
		return append(b, "null"...)
	}
	brackets := "[]"
	if v.Kind == data.Object {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i := range v.Items {
		if i > 0 {
			b = append(b, ',')
		}
		if v.Kind == data.Object {
			b = append(appendQuoted(b, v.Items[i].Key), ':')
		}
		b = f.appendJSON(b, &v.Items[i])
	}
	return append(b, brackets[1])
}

func appendQuoted(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // fails only on invalid UTF-8, which no parser lets in
	return b
}
