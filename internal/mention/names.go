package mention

import (
	"regexp"
	"strings"
	"unicode"
)

var camelCaseBreak = regexp.MustCompile(`([a-z\d])([A-Z])`)

// SnakeCase returns the name of a tool or a field in lower case, with an underscore between its words.
func SnakeCase(name string) string {
	name = camelCaseBreak.ReplaceAllString(name, "${1}_$2")
	name = strings.ReplaceAll(name, "-", "_")
	return strings.ToLower(name)
}

// NameWords returns the words of a tool's name, in lower case.
func NameWords(name string) []string {
	isSeparator := func(c rune) bool { return !unicode.IsLetter(c) }
	return strings.FieldsFunc(SnakeCase(name), isSeparator)
}
