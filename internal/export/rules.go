package export

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/shape"
	"github.com/sinksafe/sinksafe/internal/tags"
)

var (
	numberBounds = map[string]string{
		"min": "minimum", "gte": "minimum", "gt": "exclusiveMinimum",
		"max": "maximum", "lte": "maximum", "lt": "exclusiveMaximum",
	}

	// boundKeywords gives, for each kind of value, the keyword that says what a validate rule says.
	boundKeywords = map[shape.Kind]map[string]string{
		shape.Int:    numberBounds,
		shape.Uint:   numberBounds,
		shape.Float:  numberBounds,
		shape.String: {"min": "minLength", "gte": "minLength", "max": "maxLength", "lte": "maxLength"},
		shape.List:   {"min": "minItems", "gte": "minItems", "max": "maxItems", "lte": "maxItems"},
	}

	// formatNames gives the format that says what a validate rule says.
	formatNames = map[string]string{
		"email":               "email",
		"uuid":                "uuid",
		"url":                 "uri",
		"uri":                 "uri",
		"hostname":            "hostname",
		"ipv4":                "ipv4",
		"ipv6":                "ipv6",
		"datetime=2006-01-02": "date",
	}

	// goOnlySyntax is what other dialects of regular expression lack or read otherwise.
	goOnlySyntax = regexp.MustCompile(`\(\?[^:]|\[:|\\[ApPQzbB]|\\x\{`)
)

// addPattern describes a pattern tag, if there is one.
func addPattern(n *node, pattern string) {
	switch {
	case goOnlySyntax.MatchString(pattern):
		n.note("Must match the RE2 pattern " + pattern + ".")
	case pattern != "":
		n.set("pattern", text("^(?:"+pattern+")$"))
	}
}

// addRule describes one rule of a validate tag: by a keyword if there is one, or else in words.
func addRule(n *node, kind shape.Kind, tag string) {
	name, param, _ := strings.Cut(tag, "=")
	keywords, hasKeywords := boundKeywords[kind]
	isBound := hasKeywords && data.IsNumber(param)
	// To the validator "|" starts another rule, and "0x2C" is an escaped comma.
	isPlainList := !strings.Contains(param, "|") && !strings.Contains(param, "0x")
	switch {
	case formatNames[tag] != "":
		n.set("format", text(formatNames[tag]))
	case isBound && keywords[name] != "":
		n.set(keywords[name], number(param))
	case isBound && name == "len":
		n.set(keywords["min"], number(param))
		n.set(keywords["max"], number(param))
	case hasKeywords && name == "oneof" && isPlainList:
		n.set("enum", enumOf(kind, param))
	default:
		n.note("Rule: " + tag + ".")
	}
}

// enumOf returns the choices of a oneof rule.
func enumOf(kind shape.Kind, param string) data.Value {
	isNumeric := kind == shape.Int || kind == shape.Uint || kind == shape.Float
	enum := list()
	for _, written := range tags.SplitParam(param) {
		choice := text(strings.Trim(written, "'"))
		if isNumeric && data.IsNumber(written) {
			choice = number(written)
		}
		enum.Items = append(enum.Items, choice)
	}
	return enum
}
