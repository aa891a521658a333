package jsonschema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// These read a schema as it is written, for callers that describe it and judge no call.

// HasType reports whether a schema's type keyword names a type.
func HasType(schema *data.Value, name string) bool {
	declared := schema.Get("type")
	isName := func(v data.Value) bool { return v.Text == name }
	return declared != nil && (isName(*declared) || slices.ContainsFunc(declared.Items, isName))
}

var pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")

// Resolve follows a reference that is a JSON pointer into root. For any other it returns nil.
func Resolve(root *data.Value, ref string) *data.Value {
	pointer, err := url.PathUnescape(ref)
	tokens := strings.Split(pointer, "/")
	if err != nil || tokens[0] != "#" {
		return nil
	}
	s := root
	for _, token := range tokens[1:] {
		i, err := strconv.Atoi(token)
		if s.Kind == data.Array && err == nil && 0 <= i && i < len(s.Items) {
			s = &s.Items[i]
		} else {
			s = s.Get(pointerUnescapes.Replace(token))
		}
		if s == nil {
			return nil
		}
	}
	return s
}
