package shape

import (
	"encoding"
	"encoding/json"
	"reflect"
	"time"

	"github.com/sinksafe/sinksafe/internal/data"
)

// This file fills the types whose shape is not known: any, and those that decode themselves.

func (f *filler) fillAny(dst reflect.Value, v *data.Value) bool {
	dst.SetZero()
	if plain := f.plain(v); plain != nil {
		dst.Set(reflect.ValueOf(plain))
	}
	return true
}

// plain returns v as nil, bool, json.Number, string, []any or map[string]any. It records a
// fault for each number of YAML's that JSON lacks.
func (f *filler) plain(v *data.Value) any {
	switch v.Kind {
	case data.Bool:
		return v.True()
	case data.Number:
		number, err := v.Literal()
		if err != nil {
			f.fail(err.Error())
		}
		return number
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
			member := &v.Items[i]
			f.enter(data.Step{Key: member.Key})
			object[member.Key] = f.plain(member)
			f.leave()
		}
		return object
	}
	return nil
}

// fillCustom lets a type decode itself. Its error is not passed on, since nothing says
// that the text is short or fit for the model.
func (f *filler) fillCustom(dst reflect.Value, v *data.Value) bool {
	dst.SetZero()
	if f.unmarshal(dst, v) {
		return true
	}
	if dst.Type() == timeType {
		f.fail("must be a time such as 2006-01-02T15:04:05Z")
	} else {
		f.fail("must be a valid " + dst.Type().Name())
	}
	return false
}

// unmarshal calls the method of dst that suits v, and reports whether there is one and it succeeded.
func (f *filler) unmarshal(dst reflect.Value, v *data.Value) bool {
	target := dst.Addr().Interface()
	fromText, readsText := target.(encoding.TextUnmarshaler)
	fromJSON, readsJSON := target.(json.Unmarshaler)
	text, isText := textOf(v)

	isYAMLDate := dst.Type() == timeType && v.Bare && len(text) == len(time.DateOnly)
	prefersText := !readsJSON || v.Bare
	isRefusedNull := v.Kind == data.Null && dst.Type() != rawMessageType
	switch {
	case isYAMLDate: // which is midnight UTC
		return fromText.UnmarshalText([]byte(text+"T00:00:00Z")) == nil
	case readsText && isText && prefersText:
		return fromText.UnmarshalText([]byte(text)) == nil
	case readsJSON && !isRefusedNull:
		f.plain(v) // for the faults of its numbers
		return fromJSON.UnmarshalJSON(v.JSON()) == nil
	}
	return false
}
