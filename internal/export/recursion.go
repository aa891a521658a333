package export

import (
	"bytes"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// isRecursive reports whether a rewritten schema refers to its root, or has definitions that
// form a cycle.
func isRecursive(root *data.Value) bool {
	if bytes.Contains(root.JSON(), []byte(`"$ref":"#"`)) {
		return true
	}
	// Drop each definition that refers to none of those left. Only a cycle stops that.
	left := itemsOf(root.Get("$defs"))
	for len(left) > 0 {
		var waiting []data.Value
		for _, definition := range left {
			if refersToAny(definition, left) {
				waiting = append(waiting, definition)
			}
		}
		if len(waiting) == len(left) {
			return true
		}
		left = waiting
	}
	return false
}

func refersToAny(schema data.Value, definitions []data.Value) bool {
	written := string(schema.JSON())
	for _, definition := range definitions {
		if strings.Contains(written, `"#/$defs/`+definition.Key+`"`) {
			return true
		}
	}
	return false
}
