package tags

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-playground/validator/v10"

	"github.com/sinksafe/sinksafe/internal/refuse"
)

var comparisons = map[string]string{
	"min": "at least", "gte": "at least", "gt": "more than",
	"max": "at most", "lte": "at most", "lt": "less than",
	"len": "exactly", "eq": "exactly", "ne": "other than",
}

// maxParamBytes bounds what a refusal shows of a rule's parameter.
const maxParamBytes = 200

// explain words a broken rule for the model. The parent is the struct that holds the value, if any.
func explain(broken validator.FieldError, parent reflect.Value) string {
	name := broken.Tag()
	if strings.Contains(name, "|") {
		return "must satisfy one of " + refuse.List(strings.Split(name, "|"))
	}
	params := paramsForModel(broken, parent)
	param := refuse.Clip(strings.Join(params, " "), maxParamBytes)

	if relation, ok := comparisons[name]; ok && param != "" {
		return explainComparison(broken, relation, param)
	}
	if relation, ok := comparisons[strings.TrimSuffix(name, "field")]; ok && param != "" {
		return fmt.Sprintf("must be %s %s", relation, param)
	}
	if condition, ok := strings.CutPrefix(name, "required_"); ok {
		return fmt.Sprintf("is required (%s %s)", strings.ReplaceAll(condition, "_", " "), param)
	}
	if condition, ok := strings.CutPrefix(name, "excluded_"); ok {
		return fmt.Sprintf("must be left out (%s %s)", strings.ReplaceAll(condition, "_", " "), param)
	}
	switch {
	case name == "oneof", name == "oneofci":
		return "must be one of " + refuse.List(params)
	case name == "unique":
		return "must not repeat an item"
	case name == "datetime":
		return "must be a date or time written like " + param
	case param != "":
		return "must satisfy " + name + "=" + param
	case isFormat(name):
		return "must be in the format " + name
	}
	return "must satisfy " + name
}

// paramsForModel returns the words of a rule's parameter, with other fields under their JSON names.
func paramsForModel(broken validator.FieldError, parent reflect.Value) []string {
	params := SplitParam(broken.Param())
	for _, goName := range fieldsNamed(broken.Tag(), broken.Param()) {
		field, _ := parent.Type().FieldByName(goName)
		jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if jsonName != "" {
			params[slices.Index(params, goName)] = jsonName
		}
	}
	return params
}

// explainComparison says what is compared: a string's length, a collection's size, or the value.
func explainComparison(broken validator.FieldError, relation, param string) string {
	switch broken.Kind() {
	case reflect.String:
		if broken.Tag() != "eq" && broken.Tag() != "ne" {
			return fmt.Sprintf("must have %s %s characters", relation, param)
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		return fmt.Sprintf("must have %s %s items", relation, param)
	}
	return fmt.Sprintf("must be %s %s", relation, param)
}
