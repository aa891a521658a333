package jsonschema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The standard ignores a keyword that it does not know, so nearly any JSON object is a valid
// schema that accepts anything. These checks find the documents that were not meant that way.

// argumentKeys are where the definitions of providers, MCP and frameworks keep a tool's schema.
var argumentKeys = strings.Fields(`parameters input_schema inputSchema parametersJsonSchema parameters_json_schema args_schema schema`)

// outlines are the keywords of which the schema of a call has at least one.
var outlines = strings.Fields(`properties patternProperties additionalProperties $ref $dynamicRef allOf anyOf oneOf enum const if`)

func hasAny(schema *data.Value, keywords []string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return schema.Get(keyword) != nil })
}

// vetRoot refuses a document that is something other than a schema.
func vetRoot(document *data.Value) error {
	if hasAny(document, outlines) {
		return nil
	}
	if path := findArguments(document, nil); path != nil {
		return fmt.Errorf("this is a tool's definition; pass only the schema of the arguments, from %q", path)
	}
	if document.Kind == data.Array {
		return errors.New("this is a list; pass the one schema of a tool's arguments")
	}
	if err := vetKeywords(document); err != nil {
		return err
	}
	if hasAny(document, []string{"$defs", "definitions"}) && !hasAny(document, enforced) {
		return errors.New(`this has only definitions, and would accept anything; name one in "$ref"`)
	}
	for _, member := range document.Items {
		if !isKeyword(member.Key) && document.Get("type") == nil {
			return fmt.Errorf(`%s is no keyword, and there is no "type" or "properties", so this is no schema of a tool's arguments`, refuse.Quote(member.Key))
		}
	}
	return nil
}

// findArguments returns the way to a schema that v wraps, or nil.
func findArguments(v *data.Value, path data.Path) data.Path {
	for i := range v.Items {
		item := &v.Items[i]
		if isKeyword(item.Key) {
			continue
		}
		here := slices.Concat(path, data.Path{stepTo(v, i)})
		if slices.Contains(argumentKeys, item.Key) && item.Kind == data.Object {
			return here
		}
		if found := findArguments(item, here); found != nil {
			return found
		}
	}
	return nil
}

// vetKeywords refuses a subschema in which a rule would be ignored by mistake.
func vetKeywords(schema *data.Value) error {
	for i := range schema.Items {
		member := &schema.Items[i]
		if isKeyword(member.Key) {
			continue
		}
		if meant := cmp.Or(misspelt(member, schema), translated(member, schema)); meant != "" {
			return fmt.Errorf("%s is no keyword; write %q", refuse.Quote(member.Key), meant)
		}
		if mayListFields(schema) && !hasAny(schema, outlines) && holdsSchema(member) {
			return fmt.Errorf(`%s is no keyword; the fields of an object go in "properties"`, refuse.Quote(member.Key))
		}
	}
	return nil
}

func mayListFields(schema *data.Value) bool {
	kind := schema.Get("type")
	return kind == nil || kind.Text == "object"
}

// holdsSchema reports whether v, or one of its members, names a type as a schema does.
func holdsSchema(v *data.Value) bool {
	namesType := func(v data.Value) bool {
		kind := v.Get("type")
		return kind != nil && typesNamed(kind.Text) != 0
	}
	return namesType(*v) || slices.ContainsFunc(v.Items, namesType)
}

// misspelt returns the keyword that the schema lacks and that a member's key is a typo for, or "".
func misspelt(member, schema *data.Value) string {
	written := fold(member.Key)
	isNoSchema := member.Kind == data.String || member.Kind == data.Number
	missing := slices.DeleteFunc(slices.Clone(enforced), func(keyword string) bool {
		pointless := (keyword == "then" || keyword == "else") && schema.Get("if") == nil
		misfit := isNoSchema && !slices.Contains(holdLimits, keyword)
		return pointless || misfit || schema.Get(keyword) != nil
	})
	for _, keyword := range missing {
		if fold(keyword) == written {
			return keyword
		}
	}
	for _, keyword := range missing {
		if len(keyword) >= minTypoLength && isOneEditApart(fold(keyword), written) && !slices.Contains(otherWords, written) {
			return keyword
		}
	}
	return ""
}

// minTypoLength keeps "note" and "id" from being taken for "not" and "if".
const minTypoLength = 4

// otherWords are one edit from a keyword, but have a meaning of their own.
var otherWords = []string{"cost", "href"}

var separators = strings.NewReplacer("_", "", "-", "", " ", "", "$", "", ":", "")

// fold removes the differences of letter case, separators and the plural.
func fold(key string) string {
	key = separators.Replace(strings.ToLower(key))
	if stem, ok := strings.CutSuffix(key, "y"); ok {
		return stem + "ies"
	}
	return key
}

// isOneEditApart reports whether one letter is added, dropped or changed, or two neighbours are swapped.
func isOneEditApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || len(a) <= 1 && len(b) <= 1
}
