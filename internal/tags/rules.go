// Package tags turns the validate and pattern tags of a type into checks on its shape, for
// a tool's arguments and for documents alike.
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
}

// Compile returns the shape of t with its rules, or an error if one of them could not work.
func Compile(t reflect.Type, opts Options) (*shape.Shape, error) {
	text := textRule{free: !opts.ClosedText}
	visit := func(parent reflect.Type, f *shape.Field) error { return addFieldRules(parent, f, text) }
	s, err := (&shape.Compiler{YAML: opts.YAML, Visit: visit}).Compile(t)
	if err != nil {
		return nil, err
	}
	return s, addRules(s, nil, text, nil)
}

// A textRule is what a field's tags say about every string within it.
type textRule struct {
	pattern *pattern.Pattern
	free    bool
}

// addFieldRules turns the tags of f into checks on it and on what it holds.
func addFieldRules(parent reflect.Type, f *shape.Field, text textRule) error {
	if re, ok := f.Go.Tag.Lookup("pattern"); ok {
		var err error
		if text.pattern, err = pattern.Compile(re); err != nil {
			return err
		}
	} else if strings.Contains(string(f.Go.Tag), `pattern:"`) {
		return errors.New(`the pattern tag is malformed; write each backslash twice, as in pattern:"\\d+"`)
	}
	tag, ok := f.Go.Tag.Lookup("validate")
	if !ok && strings.Contains(string(f.Go.Tag), "validate:") {
		return errors.New("the validate tag is malformed")
	}
	var tags []string
	if tag != "" && tag != "-" {
		tags = strings.Split(tag, ",")
	}

	own, inner := cutAt(tags, "dive")
	var conditions, rest []string
	for _, tag := range own {
		if strings.HasPrefix(tag, "required_") || strings.HasPrefix(tag, "excluded_") {
			conditions = append(conditions, tag)
			f.Optional = f.Optional || strings.HasPrefix(tag, "required_")
		} else {
			rest = append(rest, tag)
		}
	}
	f.Required = slices.Contains(own, "required")
	f.Optional = (f.Optional || slices.ContainsFunc(own, isOmit)) && !f.Required
	if err := addPresence(f, conditions, parent); err != nil {
		return err
	}
	return addRules(f.Shape, append(rest, inner...), text, parent)
}

func isOmit(tag string) bool { return tag == "omitempty" || tag == "omitzero" || tag == "omitnil" }

// cutAt splits tags before the first one that equals sep.
func cutAt(tags []string, sep string) (before, from []string) {
	if i := slices.Index(tags, sep); i >= 0 {
		return tags[:i:i], tags[i:]
	}
	return tags, nil
}

func addPresence(f *shape.Field, conditions []string, parent reflect.Type) error {
	// The validator takes a value that is not zero as present. Handing it the
	// fact itself keeps 0 and false apart from absence.
	check, err := compileTags(conditions, reflect.TypeFor[bool](), parent)
	if err != nil || check == nil {
		return err
	}
	f.Presence = func(present bool, parent reflect.Value) string { return check(reflect.ValueOf(present), parent) }
	return nil
}

// addRules applies the tags before the first "dive" to s, and the rest to its
// keys and elements. The parent is the struct that s is a field of, or nil.
func addRules(s *shape.Shape, tags []string, text textRule, parent reflect.Type) error {
	own, inner := cutAt(tags, "dive")
	text.free = text.free || slices.Contains(own, "freetext")
	// A zero that may be left out says no more than leaving it out.
	skipZero := s.Kind != shape.Pointer && (slices.Contains(own, "omitempty") || slices.Contains(own, "omitzero"))
	required := slices.Contains(own, "required")
	own = slices.DeleteFunc(slices.Clone(own), func(tag string) bool {
		return tag == "freetext" || tag == "required" || isOmit(tag)
	})

	target := s.Deref()
	check, err := compileTags(own, target.Type, parent)
	if err != nil {
		return err
	}
	var pattern *pattern.Pattern
	if target.Kind == shape.List || target.Kind == shape.Map {
		err = addInnerRules(target, inner, text)
	} else {
		pattern = text.pattern
		err = vetLeaf(target, own, inner, text)
	}
	target.Tags = own
	if pattern != nil {
		target.Pattern = pattern.String()
	}
	if err != nil || check == nil && pattern == nil && !required {
		return err
	}

	s.Check = func(v, parent reflect.Value) string {
		for ; v.Kind() == reflect.Pointer; v = v.Elem() {
			if v.IsNil() && required {
				return "must not be null"
			} else if v.IsNil() {
				return ""
			}
		}
		if skipZero && v.IsZero() {
			return ""
		}
		if pattern != nil && !pattern.Match(v.String()) {
			return pattern.Reason()
		}
		if check == nil {
			return ""
		}
		return check(v, parent)
	}
	return nil
}

// addInnerRules takes the tags from "dive" on, if there are any.
func addInnerRules(s *shape.Shape, tags []string, text textRule) error {
	if len(tags) > 0 {
		tags = tags[1:]
	}
	if s.Kind == shape.Map {
		var keys []string
		if len(tags) > 0 && tags[0] == "keys" {
			if keys, tags = cutAt(tags[1:], "endkeys"); tags == nil {
				return errors.New("keys has no endkeys")
			}
			tags = tags[1:]
		}
		if err := addRules(s.Key, keys, textRule{free: text.free}, nil); err != nil {
			return fmt.Errorf("its keys (their rules go in dive,keys,…,endkeys): %w", err)
		}
	}
	if err := addRules(s.Elem, tags, text, nil); err != nil {
		return fmt.Errorf("its elements (their rules follow dive): %w", err)
	}
	return nil
}

// vetLeaf makes sure that no rule on s would be ignored, and that s lets in no
// unchecked text by accident.
func vetLeaf(s *shape.Shape, own, inner []string, text textRule) error {
	switch {
	case inner != nil:
		return fmt.Errorf("dive needs a list or a map, not %v", s.Type)
	case text.pattern != nil && s.Type.Kind() != reflect.String:
		return fmt.Errorf("a pattern needs a string, not %v", s.Type)
	case s.Kind == shape.Custom && hasRuleTags(s.Type):
		return fmt.Errorf("%v decodes itself, so the rules on its fields would not run", s.Type)
	case text.free:
		return nil
	case s.Kind == shape.String && text.pattern == nil && !slices.ContainsFunc(own, isFormat):
		return errors.New(`a bare string is no defence: give it an enum (oneof), a pattern or a format, or mark it validate:"freetext"`)
	case s.Kind == shape.Any, s.Kind == shape.Bytes, s.Kind == shape.Custom && mayHoldAnything(s):
		return fmt.Errorf(`%v can hold any text: use a closed type, or mark it validate:"freetext"`, s.Type)
	}
	return nil
}

// mayHoldAnything judges a type that decodes itself. One with UnmarshalText is
// its own format, and a number or a bool has no room for text.
func mayHoldAnything(s *shape.Shape) bool {
	zero := reflect.Zero(s.Type)
	return !s.ReadsText() && !zero.CanInt() && !zero.CanUint() && !zero.CanFloat() && zero.Kind() != reflect.Bool
}

func hasRuleTags(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		return f.Tag.Get("validate") != "" || f.Tag.Get("pattern") != ""
	})
}
