package schema

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Writing additionalProperties into a schema would break allOf and the like, whose parts
// each name some of an object's keys. So objects are closed by a walk of their own.

type schemas = []*jsonschema.Schema

// applicable returns the schemas that describe one value, with the branches that fit it.
func applicable(roots schemas, fits func(*jsonschema.Schema) bool) (all schemas) {
	for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		if s == nil || slices.Contains(all, s) {
			continue
		}
		all, pending = append(all, s), slices.Concat(pending, s.AllOf, schemas{s.Ref, s.RecursiveRef})
		if s.DynamicRef != nil {
			pending = append(pending, s.DynamicRef.Ref)
		}
		for _, branch := range slices.AppendSeq(slices.Concat(s.AnyOf, s.OneOf, schemas{s.Then, s.Else}), maps.Values(s.DependentSchemas)) {
			if branch != nil && fits(branch) {
				pending = append(pending, branch)
			}
		}
	}
	return all
}

// inside returns the schemas of a member or an element, and whether any names its key.
func inside(all schemas, parent *data.Value, i int) (inner schemas, named bool) {
	key := parent.Items[i].Key
	for _, s := range all {
		if parent.Kind == data.Array {
			items, _ := s.Items.(*jsonschema.Schema)
			tuple, _ := s.Items.(schemas)
			if tuple = slices.Concat(tuple, s.PrefixItems); i < len(tuple) {
				inner = append(inner, tuple[i])
			} else {
				inner = append(inner, items, s.Items2020)
			}
			continue
		}
		before := len(inner)
		if own := s.Properties[key]; own != nil {
			inner = append(inner, own)
		}
		for pattern, own := range s.PatternProperties {
			if pattern.MatchString(key) {
				inner = append(inner, own)
			}
		}
		named = named || len(inner) > before || slices.Contains(s.Required, key)
		if others, ok := s.AdditionalProperties.(*jsonschema.Schema); ok && len(inner) == before {
			inner = append(inner, others)
		}
	}
	return inner, named
}

func unknownKeys(faults []sinksafe.FieldError, roots schemas, v *data.Value, instance any, path data.Path) []sinksafe.FieldError {
	if len(v.Items) == 0 || len(roots) == 0 {
		return faults
	}
	all := applicable(roots, func(branch *jsonschema.Schema) bool { return branch.Validate(instance) == nil })
	closed := slices.ContainsFunc(all, func(s *jsonschema.Schema) bool { return s.Properties != nil }) &&
		!slices.ContainsFunc(all, func(s *jsonschema.Schema) bool {
			return s.AdditionalProperties != nil || s.UnevaluatedProperties != nil
		})
	for i := 0; i < len(v.Items) && len(faults) < maxFaults; i++ {
		item := &v.Items[i]
		switch inner, named := inside(all, v, i); {
		case v.Kind == data.Array:
			faults = unknownKeys(faults, inner, item, instance.([]any)[i], append(path, data.Step{InArray: true, Index: i}))
		case closed && !named:
			faults = append(faults, sinksafe.FieldError{Path: append(path, data.Step{Key: item.Key}).String(), Reason: notKnown(all)})
		default:
			faults = unknownKeys(faults, inner, item, instance.(map[string]any)[item.Key], append(path, data.Step{Key: item.Key}))
		}
	}
	return faults
}

func notKnown(all schemas) string {
	var names []string
	for _, s := range all {
		names = slices.AppendSeq(names, maps.Keys(s.Properties))
	}
	if slices.Sort(names); names == nil {
		return "is not a known field (there are none)"
	}
	return "is not a known field (the fields are " + refuse.List(slices.Compact(names)) + ")"
}

// dropNulls removes each null that no schema of its key takes. Models that must give
// every field write null for those that they would leave out.
func dropNulls(roots schemas, v *data.Value) {
	if len(v.Items) == 0 || len(roots) == 0 {
		return
	}
	all := applicable(roots, func(*jsonschema.Schema) bool { return true })
	var kept []data.Value
	for i := range v.Items {
		inner, named := inside(all, v, i)
		dropNulls(inner, &v.Items[i])
		if v.Items[i].Kind != data.Null || !named || inner == nil || slices.ContainsFunc(inner, func(s *jsonschema.Schema) bool { return s.Validate(nil) == nil }) {
			kept = append(kept, v.Items[i])
		}
	}
	v.Items = kept
}
