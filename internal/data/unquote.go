package data

import "strings"

// Unquoted returns the number, boolean, list or object of which a string is exactly the JSON,
// under the string's key. It returns nil for any other value, and for one that is nested more than
// maxDepth levels deep.
func (v *Value) Unquoted(maxDepth int) *Value {
	if v.Kind != String {
		return nil
	}
	switch {
	case v.Text == "true", v.Text == "false":
		return &Value{Kind: Bool, Key: v.Key, Text: v.Text}
	case IsNumber(v.Text) && checkSize(v.Text) == nil:
		return &Value{Kind: Number, Key: v.Key, Text: v.Text}
	case !isBetween(v.Text, "[", "]") && !isBetween(v.Text, "{", "}"):
		return nil
	}
	options := Options{MaxDepth: maxDepth}
	parsed, err := options.ParseJSON([]byte(v.Text))
	if err != nil {
		return nil
	}
	parsed.Key = v.Key
	return &parsed
}

func isBetween(text, opening, closing string) bool {
	return strings.HasPrefix(text, opening) && strings.HasSuffix(text, closing)
}
