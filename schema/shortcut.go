package schema

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A shortcut reports that a value certainly passes one of the commonest rules,
// to save a call to the validator. It never refuses: when it says false, the
// validator decides.
type shortcut func(reflect.Value) bool

// bounds gives, for each rule, the results of comparing with its limit that pass.
var bounds = map[string][]int{
	"min": {0, 1}, "gte": {0, 1}, "gt": {1}, "max": {-1, 0}, "lte": {-1, 0}, "lt": {-1}, "len": {0},
}

// shortcutFor returns nil unless the tag has just one plain meaning for type t.
func shortcutFor(tag string, t reflect.Type) shortcut {
	// A method can change what the validator sees, and these spell alternatives,
	// quoted choices and escapes.
	if reflect.PointerTo(t).NumMethod() > 0 || strings.ContainsAny(tag, "|'") || strings.Contains(tag, "0x") {
		return nil
	}
	name, param, _ := strings.Cut(tag, "=")
	switch isString := t.Kind() == reflect.String; {
	case isString && name == "oneof" && !strings.ContainsFunc(param, isOddSpace):
		choices := strings.Fields(param)
		return func(v reflect.Value) bool { return slices.Contains(choices, v.String()) }
	case isString && tag == "alphanum":
		return func(v reflect.Value) bool { return v.Len() > 0 && !strings.ContainsFunc(v.String(), notAlphanumeric) }
	}

	limit, err := strconv.ParseInt(param, 10, 24) // exact even as a float32
	passing := bounds[name]
	if passing == nil || err != nil || strconv.FormatInt(limit, 10) != param {
		return nil
	}
	return func(v reflect.Value) bool {
		order, ok := compare(v, limit)
		return ok && slices.Contains(passing, order)
	}
}

// compare orders a number, or the length of anything else, against limit.
func compare(v reflect.Value, limit int64) (order int, ok bool) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return cmp.Compare(int64(utf8.RuneCountInString(v.String())), limit), true
	case kind == reflect.Slice, kind == reflect.Map:
		return cmp.Compare(int64(v.Len()), limit), true
	case v.CanInt():
		return cmp.Compare(v.Int(), limit), true
	case v.CanUint() && limit >= 0:
		return cmp.Compare(v.Uint(), uint64(limit)), true
	case v.CanFloat():
		return cmp.Compare(v.Float(), float64(limit)), true
	}
	return 0, false
}

func isOddSpace(r rune) bool { return r != ' ' && unicode.IsSpace(r) }

func notAlphanumeric(r rune) bool { return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
