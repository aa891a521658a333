package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// checkSpelling finds a rule that would not apply where it was plainly meant to. A rule may
// name a tool that the gate does not have, since gates can share a policy.
func (r *Rule) checkSpelling(tools []Tool) error {
	for _, name := range r.tools {
		if slices.ContainsFunc(tools, func(t Tool) bool { return t.name == name }) {
			continue
		}
		for _, t := range tools {
			switch {
			case r.covers(t.name):
			case matchesGlob(strings.ToLower(name), strings.ToLower(t.name)):
				return fmt.Errorf("it misses the tool %s only by its letter case", t.name)
			case t.export != nil && r.effect != Allowed && isSlipFor(name, t.name):
				return fmt.Errorf("there is no tool %s, but there is %s", name, t.name)
			}
		}
	}
	var paths []path
	for _, c := range slices.Concat(r.when, r.require) {
		paths = append(paths, c.path)
	}
	if r.budget != nil {
		paths = append(paths, r.budget.sum, r.budget.per)
	}
	if paths == nil {
		return nil
	}
	var schemas []*data.Value
	for _, name := range r.tools {
		i := slices.IndexFunc(tools, func(t Tool) bool { return t.name == name && t.export != nil })
		if i < 0 { // a glob, or a tool of another gate, may have any field
			return nil
		}
		tree, _ := tools[i].schemaTree() // New has checked it
		schemas = append(schemas, tree)
	}
	for _, p := range paths {
		if !slices.ContainsFunc(schemas, p.mayBeIn) {
			return fmt.Errorf("the arguments of %s have no %s", strings.Join(r.tools, " and "), p)
		}
	}
	return nil
}

// isSlipFor holds for two neighbours swapped, for - and _ mixed up, and for a plural.
func isSlipFor(written, name string) bool {
	plain := func(s string) string { return strings.TrimSuffix(strings.ReplaceAll(s, "-", "_"), "s") }
	for i := 1; len(written) == len(name) && i < len(name); i++ {
		if written[i-1] != name[i-1] {
			if written[i-1] == name[i] && written[i] == name[i-1] && written[i+1:] == name[i+1:] {
				return true
			}
			break
		}
	}
	return plain(written) == plain(name)
}

// mayBeIn is false only where a JSON Schema plainly has no room for the path.
func (p path) mayBeIn(s *data.Value) bool {
	for _, key := range p.steps {
		switch others := s.Get("additionalProperties"); {
		case key == "":
			s = s.Get("items")
		case s.Get("properties").Get(key) != nil:
			s = s.Get("properties").Get(key)
		default:
			return others == nil || others.Kind != data.Bool || others.True() || s.Get("patternProperties") != nil
		}
	}
	return true
}
