// Package tags turns the validate and pattern tags of a type into checks on its shape, for
// a tool's arguments and for documents alike.
//
// Start at [Compile]. rules.go decides which rules apply to which value. validator.go runs one
// value's rules with go-playground/validator, and explain.go words a broken one for the model.
package tags

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/pattern"
	"github.com/sinksafe/sinksafe/internal/shape"
)

// Options hold the choices that differ between uses of Compile.
type Options struct {
	// YAML lets yaml tags name the fields, ahead of json tags.
	YAML bool
	// ClosedText makes it an error for a field to take any text unless it is marked freetext.
	ClosedText bool
	// Policies, if not nil, fill the fields that are proofs.
	Policies shape.Policies
}

// Compile returns the shape of t with its rules, or an error if one of them could not work.
func Compile(t reflect.Type, opts Options) (*shape.Shape, error) {
	text := textRule{free: !opts.ClosedText}
	compiler := shape.Compiler{
		YAML:     opts.YAML,
		Policies: opts.Policies,
		Visit:    func(parent reflect.Type, field *shape.Field) error { return addFieldRules(parent, field, text) },
	}
	root, err := compiler.Compile(t)
	if err != nil {
		return nil, err
	}
	if err := addRules(root, nil, text, nil); err != nil {
		return nil, err
	}
	return root, nil
}

// A textRule is what a field's tags say about every string within it.
type textRule struct {
	pattern *pattern.Pattern // or nil
	free    bool             // any text may stand there
}

// addFieldRules turns the tags of a field into checks on it and on what it holds.
func addFieldRules(parent reflect.Type, field *shape.Field, text textRule) error {
	fieldPattern, err := patternTag(field.Go.Tag)
	if err != nil {
		return err
	}
	text.pattern = fieldPattern
	tags, err := validateTag(field.Go.Tag)
	if err != nil {
		return err
	}

	own, inner := cutAt(tags, "dive")
	var presenceRules, otherRules []string
	for _, tag := range own {
		if isRequiredIf(tag) || isExcludedIf(tag) {
			presenceRules = append(presenceRules, tag)
		} else {
			otherRules = append(otherRules, tag)
		}
	}
	mayBeLeftOut := field.Optional || slices.ContainsFunc(own, isOmit) || slices.ContainsFunc(own, isRequiredIf)
	field.Required = slices.Contains(own, "required")
	field.Optional = mayBeLeftOut && !field.Required

	if err := addPresenceRules(field, presenceRules, parent); err != nil {
		return err
	}
	return addRules(field.Shape, slices.Concat(otherRules, inner), text, parent)
}

// patternTag returns the field's pattern, or nil. Package reflect passes over a malformed tag,
// which would switch its rule off.
func patternTag(tag reflect.StructTag) (*pattern.Pattern, error) {
	source, ok := tag.Lookup("pattern")
	if ok {
		return pattern.Compile(source)
	}
	if strings.Contains(string(tag), `pattern:"`) {
		return nil, errors.New(`the pattern tag is malformed; write each backslash twice, as in pattern:"\\d+"`)
	}
	return nil, nil
}

// validateTag returns the rules in the field's validate tag.
func validateTag(tag reflect.StructTag) ([]string, error) {
	rules, ok := tag.Lookup("validate")
	if !ok && strings.Contains(string(tag), "validate:") {
		return nil, errors.New("the validate tag is malformed")
	}
	if rules == "" || rules == "-" {
		return nil, nil
	}
	return strings.Split(rules, ","), nil
}

func isOmit(tag string) bool { return tag == "omitempty" || tag == "omitzero" || tag == "omitnil" }

// isRequiredIf reports whether a tag is required_if, required_with or the like.
func isRequiredIf(tag string) bool { return strings.HasPrefix(tag, "required_") }

// isExcludedIf reports whether a tag is excluded_if, excluded_with or the like.
func isExcludedIf(tag string) bool { return strings.HasPrefix(tag, "excluded_") }

// isHandledHere reports whether a tag is one that the validator never sees.
func isHandledHere(tag string) bool { return tag == "freetext" || tag == "required" || isOmit(tag) }

// cutAt splits tags before the first one that equals sep.
func cutAt(tags []string, sep string) (before, from []string) {
	i := slices.Index(tags, sep)
	if i < 0 {
		return tags, nil
	}
	return slices.Clip(tags[:i]), tags[i:]
}

func addPresenceRules(field *shape.Field, rules []string, parent reflect.Type) error {
	if len(rules) == 0 {
		return nil
	}
	// The validator takes a value that is not zero as present. Handing it the
	// fact itself keeps 0 and false apart from absence.
	check, err := compileTags(rules, reflect.TypeFor[bool](), parent)
	if err != nil {
		return err
	}
	field.Presence = func(present bool, parent reflect.Value) string {
		return check(reflect.ValueOf(present), parent)
	}
	return nil
}

// addRules applies the tags before the first "dive" to s, and the rest to its
// keys and elements. The parent is the struct that s is a field of, or nil.
func addRules(s *shape.Shape, tags []string, text textRule, parent reflect.Type) error {
	own, inner := cutAt(tags, "dive")
	if slices.Contains(own, "freetext") {
		text.free = true
	}
	omitsZero := slices.Contains(own, "omitempty") || slices.Contains(own, "omitzero")
	rules := valueRules{
		required:  slices.Contains(own, "required"),
		skipsZero: omitsZero && s.Kind != shape.Pointer,
	}

	target := s.Deref()
	target.Tags = slices.DeleteFunc(slices.Clone(own), isHandledHere)
	if target.Kind == shape.Proof {
		if len(target.Tags) > 0 || text.pattern != nil {
			return fmt.Errorf("only its policy checks a %v; remove the field's pattern and rules", target.Type)
		}
		target.SkipsEmpty = rules.skipsZero
	}
	validate, err := compileTags(target.Tags, target.Type, parent)
	if err != nil {
		return err
	}
	rules.validate = validate

	if target.Kind == shape.List || target.Kind == shape.Map {
		err = addInnerRules(target, inner, text)
	} else {
		err = checkLeafRules(target, inner, text)
		rules.pattern = text.pattern
	}
	if err != nil {
		return err
	}
	if rules.pattern != nil {
		target.Pattern = rules.pattern.String()
	}
	if rules.required || rules.pattern != nil || rules.validate != nil {
		s.Check = rules.check
	}
	return nil
}

// valueRules are the rules on one value.
type valueRules struct {
	required  bool             // it may not be a nil pointer
	skipsZero bool             // a zero that may be left out says no more than leaving it out
	pattern   *pattern.Pattern // or nil
	validate  tagCheck         // or nil
}

// check returns why a value breaks the rules, or "".
func (r *valueRules) check(value, parent reflect.Value) string {
	for value.Kind() == reflect.Pointer && !value.IsNil() {
		value = value.Elem()
	}
	isNil := value.Kind() == reflect.Pointer
	switch {
	case isNil && r.required:
		return "must not be null"
	case isNil, r.skipsZero && value.IsZero():
		return ""
	case r.pattern != nil && !r.pattern.Match(value.String()):
		return r.pattern.Reason()
	case r.validate != nil:
		return r.validate(value, parent)
	}
	return ""
}

// addInnerRules takes the tags from "dive" on, if there are any.
func addInnerRules(s *shape.Shape, fromDive []string, text textRule) error {
	var elemTags []string
	if len(fromDive) > 0 {
		elemTags = fromDive[1:]
	}
	if s.Kind == shape.Map {
		keyTags, rest, err := cutKeyTags(elemTags)
		if err != nil {
			return err
		}
		elemTags = rest
		if err := addRules(s.Key, keyTags, textRule{free: text.free}, nil); err != nil {
			return fmt.Errorf("its keys (their rules go in dive,keys,…,endkeys): %w", err)
		}
	}
	if err := addRules(s.Elem, elemTags, text, nil); err != nil {
		return fmt.Errorf("its elements (their rules follow dive): %w", err)
	}
	return nil
}

// cutKeyTags returns the tags between a leading "keys" and "endkeys", and those after.
func cutKeyTags(tags []string) (keyTags, rest []string, err error) {
	if len(tags) == 0 || tags[0] != "keys" {
		return nil, tags, nil
	}
	end := slices.Index(tags, "endkeys")
	if end < 0 {
		return nil, nil, errors.New("keys has no endkeys")
	}
	return tags[1:end], tags[end+1:], nil
}

// checkLeafRules returns an error if a rule on s would be ignored, or if s lets in
// unchecked text by accident.
func checkLeafRules(s *shape.Shape, fromDive []string, text textRule) error {
	switch {
	case fromDive != nil:
		return fmt.Errorf("dive needs a list or a map, not %v", s.Type)
	case text.pattern != nil && s.Type.Kind() != reflect.String:
		return fmt.Errorf("a pattern needs a string, not %v", s.Type)
	case s.Kind == shape.Custom && hasRuleTags(s.Type):
		return fmt.Errorf("%v decodes itself, so the rules on its fields would not run", s.Type)
	case text.free:
		return nil
	case s.Kind == shape.String && text.pattern == nil && !slices.ContainsFunc(s.Tags, isFormat):
		return errors.New(`a bare string is no defence: give it an enum (oneof), a pattern or a format, or mark it validate:"freetext"`)
	case s.Kind == shape.Any, s.Kind == shape.Bytes, s.Kind == shape.Custom && mayHoldAnyText(s):
		return fmt.Errorf(`%v can hold any text: use a closed type, or mark it validate:"freetext"`, s.Type)
	}
	return nil
}

// mayHoldAnyText is for a type that decodes itself. One with UnmarshalText is
// its own format, and a number or a bool has no room for text.
func mayHoldAnyText(s *shape.Shape) bool {
	zero := reflect.Zero(s.Type)
	isNumber := zero.CanInt() || zero.CanUint() || zero.CanFloat()
	return !s.ReadsText() && !isNumber && zero.Kind() != reflect.Bool
}

func hasRuleTags(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for _, field := range reflect.VisibleFields(t) {
		if field.Tag.Get("validate") != "" || field.Tag.Get("pattern") != "" {
			return true
		}
	}
	return false
}
