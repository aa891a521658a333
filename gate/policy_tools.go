package gate

import (
	"errors"
	"slices"
	"sync"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/catalog"
	"github.com/sinksafe/sinksafe/internal/condition"
	"github.com/sinksafe/sinksafe/internal/data"
)

// fittedTo checks the policy against a gate's tools, and returns it as it applies to them.
func (p Policy) fittedTo(tools []Tool) (Policy, error) {
	known := catalogOf(tools)
	renamed := renamedOf(tools)
	fitted := make([]Rule, len(p.rules))
	for i, rule := range p.rules {
		if err := rule.checkOriginalNames(renamed); err != nil {
			return Policy{}, err
		}
		if err := rule.checkAgainst(known); err != nil {
			return Policy{}, err
		}
		fitted[i] = rule.withMisreadingsInDoubt(known)
	}
	for _, e := range p.examples {
		if err := e.checkAgainst(known); err != nil {
			return Policy{}, err
		}
	}
	p.rules = fitted
	return p, nil
}

func catalogOf(tools []Tool) *catalog.Catalog {
	described := make([]catalog.Tool, len(tools))
	for i := range tools {
		tool := &tools[i]
		tree, _ := tool.schemaTree() // New has checked it
		described[i] = catalog.Tool{Name: tool.name, Schema: tree, RefusesUnknownKeys: sync.OnceValue(tool.refusesUnknownKeys)}
	}
	return catalog.New(described)
}

// refusesUnknownKeys tries the tool's schema, since its export does not show schema.WithOpenObjects.
func (t Tool) refusesUnknownKeys() bool {
	const unknown = "a-key-that-no-schema-has"
	_, err := t.parse([]byte(`{"` + unknown + `":true}`))
	refusal, isRefused := errors.AsType[*sinksafe.Rejection](err)
	if !isRefused {
		return false
	}
	return slices.ContainsFunc(refusal.Fields, func(f sinksafe.FieldError) bool { return f.Path == unknown })
}

// checkAgainst returns an error if the rule would not apply where it was plainly meant to.
func (r *Rule) checkAgainst(known *catalog.Catalog) error {
	if r.imported != nil {
		return r.imported.CheckAgainst(known)
	}

	// A rule with a glob, or with a name that this gate lacks, may serve other gates too.
	isShared := false
	for i, name := range r.tools {
		if known.Has(name) {
			continue
		}
		isShared = true
		if err := r.checkUnknownName(known, name); err != nil {
			return r.fault(atLine(lineOf(r.toolLines, i), err))
		}
	}

	covered := known.Covered(r.covers)
	for _, c := range slices.Concat(r.when, r.require, r.budget.pathsAsConditions()) {
		if err := catalog.CheckTest(c.test, covered, isShared); err != nil {
			return r.fault(atLine(c.line, err))
		}
	}
	return nil
}

func (r *Rule) checkUnknownName(known *catalog.Catalog, name string) error {
	restricts := r.effect != Allowed || r.require != nil
	err := known.CheckName(name, r.covers, restricts)
	if err == nil && restricts {
		err = known.CheckStrayName(name, r.covers)
	}
	return err
}

// pathsAsConditions describes what a budget reads, so that it is checked as a condition is. b may be nil.
func (b *budget) pathsAsConditions() []Condition {
	if b == nil {
		return nil
	}
	return []Condition{
		{test: condition.Test{Reads: b.sum, Kinds: condition.NumberKinds}},
		{test: condition.Test{Reads: b.per, Kinds: []data.Kind{data.String, data.Number}}},
	}
}

// withMisreadingsInDoubt returns the rule under which what its file may have meant, as main by
// [main master], is in doubt. That can only make the rule restrict more.
func (r Rule) withMisreadingsInDoubt(known *catalog.Catalog) Rule {
	if r.misreadRoles != nil {
		r.foldedRoles = foldRoles(slices.Concat(r.roles, r.misreadRoles))
	}
	r.when = r.eachWithMisreadingsInDoubt(known, r.when)
	r.require = r.eachWithMisreadingsInDoubt(known, r.require)
	return r
}

func (r *Rule) eachWithMisreadingsInDoubt(known *catalog.Catalog, conditions []Condition) []Condition {
	conditions = slices.Clone(conditions)
	for i, c := range conditions {
		var meant []string
		for _, misreading := range c.misreadings {
			// A text that a schema lists is one value, whatever it looks like.
			isEnumerated := func(tool catalog.Tool) bool { return tool.Enumerates(c.test.Reads, misreading.Text) }
			if !slices.ContainsFunc(known.Covered(r.covers), isEnumerated) {
				meant = append(meant, misreading.Meant...)
			}
		}
		if meant != nil {
			conditions[i].test = c.test.Doubting(meant)
		}
	}
	return conditions
}
