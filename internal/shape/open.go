package shape

import (
	"encoding"
	"encoding/json"
	"reflect"
	"time"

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
		f.plain(v) // for its refusals of YAML's numbers
		if fromJSON.UnmarshalJSON(v.JSON()) == nil {
			return true
		}
	}
	if dst.Type() == reflect.TypeFor[time.Time]() {
		return f.judge("must be a time such as 2006-01-02T15:04:05Z")
	}
	return f.judge("must be a valid " + dst.Type().Name())
}
