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

// explain words a broken rule for the model, which knows fields by their JSON names.
func explain(e validator.FieldError, parent reflect.Value) string {
	name, param := e.Tag(), e.Param()
	if strings.Contains(name, "|") {
		return "must satisfy one of " + refuse.List(strings.Split(name, "|"))
	}
	params := SplitParam(param)
	for _, other := range fieldsNamed(name, param) {
		f, _ := parent.Type().FieldByName(other)
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" {
			params[slices.Index(params, other)] = key
		}
	}
	param = refuse.Clip(strings.Join(params, " "), 200)

	if relation, ok := comparisons[name]; ok && param != "" {
		switch kind := e.Kind(); {
		case kind == reflect.String && name != "eq" && name != "ne":
			return fmt.Sprintf("must have %s %s characters", relation, param)
		case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
			return fmt.Sprintf("must have %s %s items", relation, param)
		}
		return fmt.Sprintf("must be %s %s", relation, param)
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
	case name == "oneof" || name == "oneofci":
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
