package jsonschema

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// A foreignRule is one as other validators spell it: Joi, Zod, pydantic, Django, Cerberus,
// Mongoose, Rails and go-playground/validator.
type foreignRule struct {
	names string // folded
	fits  func(value *data.Value) bool
	// keyword says the same. onString and onArray replace it for those types, if they are set.
	keyword, onString, onArray string
}

var foreignRules = []foreignRule{
	{"min gte ge minval minvalue minsize greaterthanorequal greaterthanorequalto", isNumeric, "minimum", "minLength", "minItems"},
	{"max lte le maxval maxvalue maxsize lessthanorequal lessthanorequalto", isNumeric, "maximum", "maxLength", "maxItems"},
	{"gt greater greaterthan morethan exclusivemin minexclusive", isNumeric, "exclusiveMinimum", "minLength", "minItems"},
	{"lt less lessthan exclusivemax maxexclusive", isNumeric, "exclusiveMaximum", "maxLength", "maxItems"},
	{"minlen minchars minimumlength mincount", isNumeric, "minLength", "", "minItems"},
	{"maxlen maxchars maximumlength maxcount len length", isNumeric, "maxLength", "", "maxItems"},
	{"range between", isList, "maximum", "maxLength", "maxItems"},
	{"multiple divisibleby", isNumeric, "multipleOf", "", ""},
	{"regex regexp match matches", isText, "pattern", "", ""},
	{"choices options values allowed allowedvalues possiblevalues validvalues valid in inclusion", isList, "enum", "", ""},
	{"requiredfields requiredproperties mandatories", isList, "required", "", ""},
}

func isNumeric(v *data.Value) bool {
	return v.Kind == data.Number || v.Kind == data.String && data.IsNumber(v.Text)
}

func isTrue(v *data.Value) bool { return v.Kind == data.Bool && v.True() }

func isText(v *data.Value) bool { return v.Kind == data.String }

func isList(v *data.Value) bool { return v.Kind == data.Array && len(v.Items) > 0 }

// alternatives are the keywords that do another's job.
var alternatives = map[string][]string{
	"minimum": {"exclusiveMinimum"}, "exclusiveMinimum": {"minimum"},
	"maximum": {"exclusiveMaximum"}, "exclusiveMaximum": {"maximum"},
	"enum": {"oneOf", "anyOf", "$ref", "items"},
}

// keywordForForeignRule returns the keyword for a member that is another validator's rule, or "". A
// schema that enforces the rule in its own way may keep the member, as forms do.
func keywordForForeignRule(member, schema *data.Value) string {
	keyword := standardKeyword(member, schema)
	if HasAny(schema, []string{keyword, "enum", "const"}) || HasAny(schema, alternatives[keyword]) {
		return ""
	}
	return keyword
}

func standardKeyword(member, schema *data.Value) string {
	written := fold(member.Key)
	isArray := HasType(schema, "array")
	if written == "unique" && isArray && isTrue(member) {
		return "uniqueItems"
	}
	for _, rule := range foreignRules {
		if !rule.fits(member) || !slices.Contains(strings.Fields(rule.names), written) {
			continue
		}
		switch {
		case isArray && rule.onArray != "":
			return rule.onArray
		case HasType(schema, "string") && rule.onString != "":
			return rule.onString
		default:
			return rule.keyword
		}
	}
	return ""
}
