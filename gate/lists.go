package gate

import (
	"context"
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// withListsInDoubt returns the rule under which what its file may have meant, as main by
// [main master], is in doubt. That can only make the rule restrict more.
func (c *catalog) withListsInDoubt(r Rule) Rule {
	if r.roleParts != nil {
		r.foldedRoles = r.possibleRoles(r.roleParts...)
	}
	r.when = c.eachWithListsInDoubt(r.when, r.covers)
	r.require = c.eachWithListsInDoubt(r.require, r.covers)
	return r
}

func (c *catalog) eachWithListsInDoubt(conditions []Condition, covers func(tool string) bool) []Condition {
	conditions = slices.Clone(conditions)
	for i, condition := range conditions {
		var meant []string
		for _, list := range condition.lists {
			isInSchema := func(t *Tool) bool { return enumerates(t, condition.path, list.Text) }
			if !slices.ContainsFunc(c.covered(covers), isInSchema) {
				meant = append(meant, list.Meant...)
			}
		}
		if meant != nil {
			conditions[i] = condition.doubting(meant)
		}
	}
	return conditions
}

// enumerates reports whether a tool's schema lists a text among the values at a path.
func enumerates(t *Tool, p path, text string) bool {
	root, _ := t.schemaTree() // New has checked it
	f := field{root: root}.with([]*data.Value{root})
	for _, key := range p.steps {
		if key == "" {
			f = f.elements()
		} else {
			f = f.member(key, true)
		}
	}
	return slices.ContainsFunc(f.parts, func(s *data.Value) bool {
		return lists(s.Get("enum"), text) || lists(s.Get("const"), text)
	})
}

// doubting takes a [OneOf], or its opposite, and puts more values in doubt.
func (c Condition) doubting(texts []string) Condition {
	choices := slices.Clone(c.choices)
	for _, text := range texts {
		for _, form := range typo.Forms(text) {
			choices = append(choices, data.Value{Kind: data.String, Text: form})
		}
	}
	asWritten, asMeant := c.judge, newChoiceSet(choices).judge
	unlisted := outcomeOf(c.negated)
	judge := func(v *data.Value) outcomes {
		found := asWritten(v)
		if found == unlisted && asMeant(v) != unmet {
			return inDoubt
		}
		return found
	}
	c.judge = judge
	c.test = func(_ context.Context, req Request) (outcomes, error) { return c.path.each(req.args.tree, judge), nil }
	return c
}
