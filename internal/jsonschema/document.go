package jsonschema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// These read a schema as it is written, for callers that describe it and validate no call.

// HasType reports whether a schema's type keyword names a type.
func HasType(schema *data.Value, name string) bool {
	declared := schema.Get("type")
	if declared == nil {
		return false
	}
	isName := func(v data.Value) bool { return v.Text == name }
	return isName(*declared) || slices.ContainsFunc(declared.Items, isName)
}

var pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")

// Resolve follows a reference that is a JSON pointer into root. For any other it returns nil.
func Resolve(root *data.Value, ref string) *data.Value {
	pointer, err := url.PathUnescape(ref)
	tokens := strings.Split(pointer, "/")
	if err != nil || tokens[0] != "#" {
		return nil
	}
	target := root
	for _, token := range tokens[1:] {
		target = child(target, pointerUnescapes.Replace(token))
		if target == nil {
			return nil
		}
	}
	return target
}

// child returns the element or the member of v that a token of a JSON pointer names, or nil.
func child(v *data.Value, token string) *data.Value {
	if v.Kind != data.Array {
		return v.Get(token)
	}
	i, err := strconv.Atoi(token)
	if err != nil || i < 0 || i >= len(v.Items) {
		return nil
	}
	return &v.Items[i]
}
