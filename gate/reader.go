package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// A reader takes a YAML file apart. It keeps the first fault, after which what its
// methods return means nothing.
type reader struct{ err error }

func (r *reader) parse(file []byte) *data.Value {
	limits := data.Options{MaxBytes: 4 << 20, MaxDepth: 64}
	file, err := limits.Unwrap(file, "yaml")
	var root data.Value
	if err == nil {
		root, err = limits.ParseYAML(file)
	}
	if err != nil { // not wrapped: the fault is the operator's, so it is no Rejection
		r.err = fmt.Errorf("gate: %s", err.Error())
	}
	return &root
}

func (r *reader) fail(at *data.Value, format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf("gate: line %d: %s", max(at.Line, 1), fmt.Sprintf(format, args...)))
}

// object makes sure that v has only the keys, none of them empty, and all that end in !.
func (r *reader) object(v *data.Value, keys string) {
	known := strings.Fields(strings.ReplaceAll(keys, "!", ""))
	if v.Kind != data.Object {
		r.fail(v, "expected a mapping with the keys %s", strings.Join(known, ", "))
	}
	for i, member := range v.Items {
		if !slices.Contains(known, member.Key) {
			r.fail(&v.Items[i], "unknown key %q; the keys here are %s", member.Key, strings.Join(known, ", "))
		} else if member.Kind == data.Null {
			r.fail(&v.Items[i], "%s has no value", member.Key)
		}
	}
	for key := range strings.FieldsSeq(keys) {
		if name, needed := strings.CutSuffix(key, "!"); needed && v.Get(name) == nil {
			r.fail(v, "%s is missing", name)
		}
	}
}

// text returns a scalar as it was written, or "" if v is nil.
func (r *reader) text(v *data.Value) string {
	if v == nil {
		return ""
	}
	if v.Kind == data.Null || v.Kind == data.Array || v.Kind == data.Object {
		r.fail(v, "expected one value")
	}
	return v.Text
}

// word reads one of some keywords, in any letter case. If v is nil, that is the first.
func (r *reader) word(v *data.Value, choices ...string) string {
	if v == nil {
		return choices[0]
	}
	word := strings.ToLower(strings.TrimSpace(r.text(v)))
	if !slices.Contains(choices, word) {
		r.fail(v, "%s must be one of %s", v.Key, strings.Join(choices, ", "))
	}
	return word
}

// list takes one value as a list of it. An empty list is a fault, since it could be read
// as all or as none.
func (r *reader) list(v *data.Value) []data.Value {
	switch {
	case v == nil:
		return nil
	case v.Kind != data.Array:
		return []data.Value{*v}
	case len(v.Items) == 0:
		r.fail(v, "%s is empty; fill it or remove it", v.Key)
	}
	return v.Items
}

func (r *reader) texts(v *data.Value) (texts []string) {
	for _, item := range r.list(v) {
		texts = append(texts, r.text(&item))
	}
	return texts
}
