// Package providerrules checks a request's tools against what each provider documents, and what
// its errors say. It shares no code with the exporter, and reads only the JSON that would be sent.
//
//   - OpenAI: "Supported schemas", in its guide to structured outputs
//   - Anthropic: "Schema rules", under structured outputs
//   - Gemini: responseJsonSchema, in the reference of its API
package providerrules

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A Tool is one of a request's.
type Tool struct {
	Name   string
	Schema json.RawMessage
	Strict bool
}

type object = map[string]any

// A walk visits every subschema of one tool.
type walk struct {
	tool   Tool
	root   object
	faults []string
}

func (w *walk) require(holds bool, at, rule string) {
	if !holds {
		w.faults = append(w.faults, fmt.Sprintf("%s: %s: %s", w.tool.Name, at, rule))
	}
}

// each calls visit for a schema and all within it. depth counts the objects around it.
func each(s object, at string, depth int, visit func(s object, at string, depth int)) {
	visit(s, at, depth)
	for keyword, value := range s {
		inner := map[string]any{}
		innerDepth := depth
		switch keyword {
		case "properties":
			inner, _ = value.(object)
			innerDepth++
		case "$defs":
			inner, _ = value.(object)
		case "items", "additionalProperties":
			inner[""] = value
		case "anyOf", "prefixItems":
			for i, branch := range listOf(value) {
				inner[fmt.Sprint(i)] = branch
			}
		}
		for name, subschema := range inner {
			if subschema, ok := subschema.(object); ok {
				each(subschema, at+"/"+keyword+"/"+name, innerDepth, visit)
			}
		}
	}
}

func listOf(v any) []any {
	list, _ := v.([]any)
	return list
}

func fieldsOf(s object) object {
	fields, _ := s["properties"].(object)
	return fields
}

func isOfType(s object, name string) bool {
	return s["type"] == name || slices.Contains(listOf(s["type"]), any(name))
}

func isOfItsType(s object, scalar any) bool {
	switch scalar := scalar.(type) {
	case string:
		return isOfType(s, "string")
	case bool:
		return isOfType(s, "boolean")
	case float64:
		return isOfType(s, "number") || isOfType(s, "integer") && scalar == math.Trunc(scalar)
	}
	return isOfType(s, "null")
}

func isAmong(word any, words string) bool {
	text, _ := word.(string)
	return slices.Contains(strings.Fields(words), text)
}

func (w *walk) target(ref any) object {
	if ref == "#" {
		return w.root
	}
	name, isDefinition := strings.CutPrefix(fmt.Sprint(ref), "#/$defs/")
	definitions, _ := w.root["$defs"].(object)
	target, _ := definitions[name].(object)
	if !isDefinition {
		return nil
	}
	return target
}

// start checks what holds for every provider, strict or not.
func start(tool Tool, name *regexp.Regexp) *walk {
	w := &walk{tool: tool}
	w.require(json.Unmarshal(tool.Schema, &w.root) == nil, "#", "it is a JSON object")
	w.require(name.MatchString(tool.Name), "name", name.String())
	w.require(w.root["type"] == "object" && w.root["properties"] != nil, "#", "it is an object with properties")
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "enum", "not", "$ref"} {
		w.require(w.root[keyword] == nil, "#", "no "+keyword+" at the top")
	}
	each(w.root, "#", 0, func(s object, at string, _ int) {
		if ref := s["$ref"]; ref != nil {
			w.require(w.target(ref) != nil && len(s) == 1, at, "a $ref stands alone and leads to a definition")
		}
		_, isOldTuple := s["items"].([]any)
		w.require(!isOldTuple, at, "items is one schema")
		w.require(!isOfType(s, "array") || s["items"] != nil || s["prefixItems"] != nil, at, "an array has items")
		for _, bound := range []string{"exclusiveMinimum", "exclusiveMaximum"} {
			_, isFlag := s[bound].(bool)
			w.require(!isFlag, at, bound+" is a number")
		}
		for _, key := range listOf(s["required"]) {
			w.require(fieldsOf(s)[fmt.Sprint(key)] != nil || !isOfType(s, "object") || fieldsOf(s) == nil, at, "a required key is a property")
		}
		pattern, _ := s["pattern"].(string)
		w.require(!unsupportedSyntax.MatchString(pattern), at, "a pattern is simple")
	})
	return w
}

var (
	plainName         = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	geminiName        = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}$`)
	unsupportedSyntax = regexp.MustCompile(`\(\?[^:]|(^|[^\\])\\[pPbBk1-9]|[0-9]{4}\}`)
)

const sharedFormats = "date-time time date duration email hostname ipv4 ipv6 uuid"

func (w *walk) only(s object, at, keywords string) {
	for keyword := range s {
		w.require(isAmong(keyword, keywords), at, keyword+" is not supported")
	}
}

// strict checks what both strict modes demand of a subschema.
func (w *walk) strict(s object, at, formats string) {
	w.require(s["type"] != nil || s["anyOf"] != nil || s["$ref"] != nil, at, "it has a type")
	w.require(s["format"] == nil || isAmong(s["format"], formats), at, "its format is supported")
	if isOfType(s, "object") {
		w.require(s["additionalProperties"] == false && s["properties"] != nil, at, "an object is closed")
	}
	if s["anyOf"] != nil {
		w.only(s, at, "anyOf description title default")
	}
	for _, choice := range listOf(s["enum"]) {
		_, isObject := choice.(object)
		w.require(!isObject && listOf(choice) == nil, at, "an enum lists scalars")
		w.require(isOfItsType(s, choice), at, "an enum lists values of its type")
	}
	for keyword := range s {
		w.require(!isAmong(keyword, "pattern format") || isOfType(s, "string"), at, keyword+" is for a string")
		w.require(!isAmong(keyword, "minItems maxItems") || isOfType(s, "array"), at, keyword+" is for an array")
		isForNumber := isAmong(keyword, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf")
		w.require(!isForNumber || isOfType(s, "number") || isOfType(s, "integer"), at, keyword+" is for a number")
	}
	for _, field := range fieldsOf(s) {
		_, isSchema := field.(object)
		w.require(isSchema, at, "a property is no boolean")
	}
}

// OpenAI returns the rules that the tools break.
func OpenAI(tools ...Tool) (faults []string) {
	for _, tool := range tools {
		w := start(tool, plainName)
		if tool.Strict {
			w.openAIStrict()
		}
		faults = append(faults, w.faults...)
	}
	return faults
}

func (w *walk) openAIStrict() {
	var fields, choices, characters int
	each(w.root, "#", 0, func(s object, at string, depth int) {
		w.strict(s, at, sharedFormats)
		w.only(s, at, `type description enum const anyOf $ref $defs properties required additionalProperties items
			pattern format multipleOf maximum exclusiveMaximum minimum exclusiveMinimum minItems maxItems`)
		w.require(depth <= 10, at, "up to 10 levels of nesting")
		if isOfType(s, "object") {
			w.require(s["required"] != nil && len(listOf(s["required"])) == len(fieldsOf(s)), at, "all fields are required")
		}
		enum := 0
		for _, choice := range listOf(s["enum"]) {
			enum += len([]rune(fmt.Sprint(choice)))
		}
		w.require(len(listOf(s["enum"])) <= 250 || enum <= 15_000, at, "a long enum has up to 15,000 characters")
		fields += len(fieldsOf(s))
		choices += len(listOf(s["enum"]))
		characters += enum + len([]rune(strings.Join(slices.Collect(maps.Keys(fieldsOf(s))), "")))
	})
	w.require(fields <= 5000 && choices <= 1000 && characters <= 120_000, "#", "it is within the limits of size")
}

// Anthropic returns the rules that the tools break, as one request.
func Anthropic(tools ...Tool) (faults []string) {
	var strict, optional, unions int
	for _, tool := range tools {
		w := start(tool, plainName)
		if tool.Strict {
			strict++
			each(w.root, "#", 0, func(s object, at string, _ int) {
				w.strict(s, at, sharedFormats+" uri")
				w.only(s, at, "type description title enum const anyOf $ref $defs default properties required additionalProperties items pattern format minItems")
				w.require(s["minItems"] == nil || s["minItems"] == 0.0 || s["minItems"] == 1.0, at, "minItems is 0 or 1")
				optional += len(fieldsOf(s)) - len(listOf(s["required"]))
				if s["anyOf"] != nil || listOf(s["type"]) != nil {
					unions++
				}
			})
			w.require(!w.loops(w.root, nil, true), "#", "it is not recursive")
		}
		faults = append(faults, w.faults...)
	}
	if strict > 20 || optional > 24 || unions > 16 {
		faults = append(faults, fmt.Sprintf("the request has %d strict tools, %d optional parameters and %d unions", strict, optional, unions))
	}
	return faults
}

// loops reports whether a schema leads to a reference that it was reached by.
func (w *walk) loops(s object, followed []any, throughOptional bool) bool {
	if ref := s["$ref"]; ref != nil {
		return slices.Contains(followed, ref) || w.loops(w.target(ref), append(slices.Clip(followed), ref), throughOptional)
	}
	inner := slices.Concat(listOf(s["anyOf"]), listOf(s["prefixItems"]), []any{s["items"], s["additionalProperties"]})
	for key, field := range fieldsOf(s) {
		if throughOptional || slices.Contains(listOf(s["required"]), any(key)) {
			inner = append(inner, field)
		}
	}
	return slices.ContainsFunc(inner, func(v any) bool {
		subschema, ok := v.(object)
		return ok && w.loops(subschema, followed, throughOptional)
	})
}

// Gemini returns the rules that the tools break.
func Gemini(tools ...Tool) (faults []string) {
	for _, tool := range tools {
		w := start(tool, geminiName)
		each(w.root, "#", 0, func(s object, at string, _ int) {
			w.only(s, at, `$id $defs $ref $anchor type format title description enum items prefixItems minItems maxItems
				minimum maximum anyOf oneOf properties additionalProperties required propertyOrdering`)
			for _, choice := range listOf(s["enum"]) {
				_, isString := choice.(string)
				_, isNumber := choice.(float64)
				w.require(isString || isNumber, at, "an enum lists strings and numbers")
			}
			for _, key := range listOf(s["required"]) {
				field, _ := fieldsOf(s)[fmt.Sprint(key)].(object)
				w.require(!w.loops(field, nil, false), at, "a cycle is within a property that is not required")
			}
		})
		faults = append(faults, w.faults...)
	}
	return faults
}
