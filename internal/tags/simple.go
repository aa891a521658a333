package tags

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-playground/validator/v10"
)

// This file has the simple rules: bounds, lists of values and classes of ASCII characters. Most
// fields have no others, and the validator would read their parameters again for every value.
// Each means exactly what it means to the validator, to which simple_test.go holds it.

// A predicate reports whether a value meets one rule.
type predicate func(value reflect.Value) bool

// compileSimple returns the check of one tag on values of type t, or nil if the tag is for the validator.
func compileSimple(tag string, t reflect.Type) tagCheck {
	standsForAnother := reflect.PointerTo(t).Implements(reflect.TypeFor[validator.Valuer]())
	if standsForAnother || hasAlternativesOrEscapes(tag) {
		return nil
	}
	name, param, _ := strings.Cut(tag, "=")
	meets := simplePredicate(name, param, t)
	if meets == nil {
		return nil
	}
	reason := explain(brokenRule{name: name, param: param, kind: t.Kind()}, reflect.Value{})
	return func(value, _ reflect.Value) string {
		if meets(value) {
			return ""
		}
		return reason
	}
}

func hasAlternativesOrEscapes(tag string) bool {
	const escapedComma, escapedBar = "0x2C", "0x7C"
	return strings.Contains(tag, "|") || strings.Contains(tag, escapedComma) || strings.Contains(tag, escapedBar)
}

// simplePredicate returns nil, as do the functions below, for a rule that is not simple on t.
func simplePredicate(name, param string, t reflect.Type) predicate {
	switch name {
	case "min", "gte":
		return comparison(atLeast, param, t)
	case "max", "lte":
		return comparison(atMost, param, t)
	case "gt":
		return comparison(moreThan, param, t)
	case "lt":
		return comparison(lessThan, param, t)
	case "len":
		return comparison(exactly, param, t)
	case "oneof":
		return oneOf(param, t)
	case "alpha":
		return madeOf(isLetter, t)
	case "number":
		return madeOf(isDigit, t)
	case "alphanum":
		return madeOf(isLetterOrDigit, t)
	}
	return nil
}

// A relation is how a value must stand to its bound.
type relation uint8

const (
	atLeast relation = iota
	atMost
	moreThan
	lessThan
	exactly
)

// holds does not use cmp.Compare, by which NaN is below every bound.
func holds[N int64 | uint64 | float64](r relation, value, bound N) bool {
	switch r {
	case atLeast:
		return value >= bound
	case atMost:
		return value <= bound
	case moreThan:
		return value > bound
	case lessThan:
		return value < bound
	}
	return value == bound
}

// comparison bounds a number, the characters of a string, or the items of a collection.
func comparison(r relation, param string, t reflect.Type) predicate {
	const baseByPrefix = 0
	zero := reflect.Zero(t)
	if zero.CanFloat() {
		bound, err := strconv.ParseFloat(param, t.Bits())
		if err != nil {
			return nil
		}
		return func(v reflect.Value) bool { return holds(r, v.Float(), bound) }
	}
	if zero.CanUint() {
		bound, err := strconv.ParseUint(param, baseByPrefix, 64)
		if err != nil {
			return nil
		}
		return func(v reflect.Value) bool { return holds(r, v.Uint(), bound) }
	}

	bound, err := strconv.ParseInt(param, baseByPrefix, 64)
	switch kind := t.Kind(); {
	case err != nil: // such as the 90s of a duration
		return nil
	case zero.CanInt():
		return func(v reflect.Value) bool { return holds(r, v.Int(), bound) }
	case kind == reflect.String:
		return func(v reflect.Value) bool { return holds(r, int64(utf8.RuneCountInString(v.String())), bound) }
	case kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		return func(v reflect.Value) bool { return holds(r, int64(v.Len()), bound) }
	}
	return nil
}

// oneOf takes a string that is among the words of param.
func oneOf(param string, t reflect.Type) predicate {
	if t.Kind() != reflect.String {
		return nil
	}
	var allowed []string
	for _, word := range SplitParam(param) {
		allowed = append(allowed, strings.ReplaceAll(word, "'", ""))
	}
	return func(v reflect.Value) bool { return slices.Contains(allowed, v.String()) }
}

// madeOf takes a string that is not empty, and has only characters of one class.
func madeOf(isInClass func(c rune) bool, t reflect.Type) predicate {
	if t.Kind() != reflect.String {
		return nil
	}
	return func(v reflect.Value) bool {
		text := v.String()
		return text != "" && strings.TrimLeftFunc(text, isInClass) == ""
	}
}

func isLetter(c rune) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

func isLetterOrDigit(c rune) bool { return isLetter(c) || isDigit(c) }
