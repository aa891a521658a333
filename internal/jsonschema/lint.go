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

// structuralKeywords are the keywords of which the schema of a call has at least one.
var structuralKeywords = strings.Fields(`properties patternProperties additionalProperties $ref $dynamicRef allOf anyOf oneOf enum const if`)

// lintRoot refuses a document that is something other than a schema.
func lintRoot(document *data.Value) error {
	if HasAny(document, structuralKeywords) {
		return nil
	}
	if path := findArguments(document, nil); path != nil {
		return fmt.Errorf("this is a tool's definition; pass only the schema of the arguments, from %q", path)
	}
	if document.Kind == data.Array {
		return errors.New("this is a list; pass the one schema of a tool's arguments")
	}
	if err := lintKeywords(document); err != nil {
		return err
	}
	if HasAny(document, []string{"$defs", "definitions"}) && !HasAny(document, enforced) {
		return errors.New(`this has only definitions, and would accept anything; name one in "$ref"`)
	}
	for _, member := range document.Items {
		if !isKeyword(member.Key) && document.Get("type") == nil {
			return fmt.Errorf(`%s is no keyword, and there is no "type" or "properties", so this is no schema of a tool's arguments`, refuse.Quote(member.Key))
		}
	}
	return nil
}

// findArguments returns the path to a schema that v wraps, or nil.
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

// lintKeywords refuses a subschema in which a rule would be ignored by mistake.
func lintKeywords(schema *data.Value) error {
	for i := range schema.Items {
		member := &schema.Items[i]
		if isKeyword(member.Key) {
			continue
		}
		meant := cmp.Or(keywordForTypo(member, schema), keywordForForeignRule(member, schema))
		if meant != "" {
			return fmt.Errorf("%s is no keyword; write %q", refuse.Quote(member.Key), meant)
		}
		if mayListFields(schema) && !HasAny(schema, structuralKeywords) && holdsSchema(member) {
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

// keywordForTypo returns the keyword that the schema lacks and that a member's key is a typo for, or "".
func keywordForTypo(member, schema *data.Value) string {
	written := fold(member.Key)
	missing := missingKeywords(member, schema)
	for _, keyword := range missing {
		if fold(keyword) == written {
			return keyword
		}
	}
	if slices.Contains(otherWords, written) {
		return ""
	}
	for _, keyword := range missing {
		if len(keyword) >= minTypoLength && isOneEditApart(fold(keyword), written) {
			return keyword
		}
	}
	return ""
}

// missingKeywords returns the enforced keywords that the schema lacks, and that could have the member's value.
func missingKeywords(member, schema *data.Value) []string {
	isScalar := member.Kind == data.String || member.Kind == data.Number
	var missing []string
	for _, keyword := range enforced {
		lacksItsIf := (keyword == "then" || keyword == "else") && schema.Get("if") == nil
		needsSubschema := !slices.Contains(holdLimits, keyword)
		if schema.Get(keyword) != nil || lacksItsIf || needsSubschema && isScalar {
			continue
		}
		missing = append(missing, keyword)
	}
	return missing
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
		a = a[1:]
		b = b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	isOneLetter := len(a) <= 1 && len(b) <= 1
	return swapped || isOneLetter
}
