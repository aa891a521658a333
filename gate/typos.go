package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// A catalog is a gate's tools, as the checks of a policy against them need them. Gates can
// share a policy, so a rule may name a tool that this gate does not have.
type catalog struct {
	tools  []Tool
	byName map[string]*Tool
	closed map[string]bool // see refusesUnknownKeys
}

func newCatalog(tools []Tool) *catalog {
	c := &catalog{tools, map[string]*Tool{}, map[string]bool{}}
	for i := range tools {
		c.byName[tools[i].name] = &tools[i]
	}
	return c
}

// check finds a rule that would not apply where it was plainly meant to.
func (c *catalog) check(r *Rule) error {
	if r.checkAgainst != nil {
		return r.checkAgainst(c)
	}
	restricts := r.effect != Allowed || r.require != nil
	shared := false
	for i, name := range r.tools {
		if c.byName[name] != nil {
			continue
		}
		shared = true
		err := c.checkName(name, r.covers, restricts)
		if err == nil && restricts {
			err = c.checkStrayName(name, r.covers)
		}
		if err != nil {
			return r.fault(atLine(lineOf(r.toolLines, i), err))
		}
	}
	conditions := slices.Concat(r.when, r.require)
	if b := r.budget; b != nil {
		conditions = append(conditions, Condition{path: b.sum, kinds: numberKinds}, Condition{path: b.per, kinds: []data.Kind{data.String, data.Number}})
	}
	covered := c.covered(r.covers)
	for _, condition := range conditions {
		if err := c.checkCondition(condition, covered, shared); err != nil {
			return r.fault(atLine(condition.line, err))
		}
	}
	return nil
}

func (c *catalog) covered(covers func(tool string) bool) (tools []*Tool) {
	for i := range c.tools {
		if covers(c.tools[i].name) {
			tools = append(tools, &c.tools[i])
		}
	}
	return tools
}

// checkName takes a glob, or a name that no tool has. A typo in a rule that only allows does
// no harm, so there it must be beyond doubt.
func (c *catalog) checkName(name string, covers func(tool string) bool, restricts bool) error {
	isGlob := strings.Contains(name, "*")
	for _, t := range c.tools {
		switch {
		case covers(t.name):
		case matchesGlob(strings.ToLower(name), strings.ToLower(t.name)):
			return fmt.Errorf("it misses the tool %s only by its letter case", t.name)
		case !restricts:
		case isGlob && matchesGlob(typo.FoldName(name), typo.FoldName(t.name)):
			return fmt.Errorf("it misses the tool %s only by its punctuation", t.name)
		case !isGlob && typo.IsFor(name, t.name):
			return fmt.Errorf("there is no tool %s, but there is %s", name, t.name)
		}
	}
	return nil
}

// checkStrayName takes a name or a glob of a rule that restricts. If it fits no tool, it may
// be meant for one that the rule does not cover.
func (c *catalog) checkStrayName(name string, covers func(tool string) bool) error {
	if slices.ContainsFunc(c.tools, func(t Tool) bool { return matchesGlob(name, t.name) }) {
		return nil
	}
	isGlob := strings.Contains(name, "*")
	meantGlob, hasModelsNamespace := typo.WithoutModelsNamespace(name)
	for _, t := range c.tools {
		switch {
		case covers(t.name):
		case !isGlob && (typo.IsQualified(name, t.name) || typo.IsQualified(t.name, name)):
			return fmt.Errorf("there is no tool %s, but there is %s", name, t.name)
		case isGlob && hasModelsNamespace && meantGlob != "*" && matchesGlob(meantGlob, t.name):
			return fmt.Errorf("it misses the tool %s only by a namespace", t.name)
		case isGlob && slices.ContainsFunc(typo.Corrections(name, t.name), func(glob string) bool { return matchesGlob(glob, t.name) }):
			return fmt.Errorf("%s fits no tool, and misses %s only by a typo", name, t.name)
		}
	}
	return nil
}

// checkCondition passes a condition that one of the tools could meet. If the rule is shared
// with other gates, whose tools may have any field, only a likely typo is an error.
func (c *catalog) checkCondition(condition Condition, tools []*Tool, shared bool) error {
	if condition.path.steps == nil {
		return nil
	}
	var likelyTypo, impossible error
	possible := shared
	for _, t := range tools {
		found := c.fit(condition, t)
		switch {
		case found.err == nil && found.declared:
			return nil
		case found.err == nil:
			possible = true
		case found.isTypo:
			likelyTypo = cmp.Or(likelyTypo, found.err)
		default:
			impossible = cmp.Or(impossible, found.err)
		}
	}
	if possible {
		return likelyTypo
	}
	return cmp.Or(likelyTypo, impossible)
}

// A fit says whether a call of one tool could meet a condition.
type fit struct {
	err      error // why none could
	isTypo   bool  // the schema has something very like what the condition has
	declared bool  // the schema names each key of the path, and does not just leave room for it
}

func (c *catalog) fit(condition Condition, t *Tool) fit {
	root, _ := t.schemaTree() // New has checked it
	f := field{root: root}.with([]*data.Value{root})
	declared := true
	for _, key := range condition.path.steps {
		keys := f.keys()
		switch {
		case key == "":
			f = f.elements()
		case slices.Contains(keys, key):
			f = f.member(key, true)
		default:
			similar := slices.IndexFunc(keys, func(name string) bool { return typo.IsFor(key, name) })
			if similar >= 0 {
				return fit{err: fmt.Errorf("the arguments of %s have no %s, but there is %s", t.name, condition.path, keys[similar]), isTypo: true}
			}
			f = f.member(key, c.refusesUnknownKeys(t))
			declared = false
		}
	}
	if len(f.parts) == 0 {
		return fit{err: fmt.Errorf("the arguments of %s have no %s", t.name, condition.path)}
	}
	found := fitOfValues(condition, f)
	if found.err != nil {
		found.err = fmt.Errorf("%s of %s %w", condition.path, t.name, found.err)
	}
	found.declared = declared
	return found
}

// fitOfValues words an error to follow the field's name.
func fitOfValues(condition Condition, f field) fit {
	switch {
	case f.mayBe(condition.kinds...):
	case f.mayBe(data.Array):
		return fit{err: fmt.Errorf("is a list; for its elements, write %s[]", condition.path), isTypo: true}
	default:
		return fit{err: fmt.Errorf("is never a %s", typeNames[condition.kinds[0]])}
	}
	for _, choice := range condition.choices {
		judge := newChoiceSet([]data.Value{choice}).judge
		if !f.mayHold(kindsOf(choice), func(v *data.Value) bool { return judge(v) == met }) {
			isTypo := f.mayHold(nil, func(v *data.Value) bool { return typo.IsFor(choice.Text, v.Text) })
			return fit{err: fmt.Errorf("is never %q", choice.Text), isTypo: isTypo}
		}
	}
	if condition.pattern && !condition.negated && !f.mayHold(textKinds, func(v *data.Value) bool { return condition.judge(v) == met }) {
		return fit{err: errors.New("has no value that the pattern matches")}
	}
	return fit{}
}

// kindsOf returns the kinds of value that can equal a choice.
func kindsOf(choice data.Value) []data.Kind {
	switch {
	case choice.Exact() != nil:
		return numberKinds
	case choice.Kind == data.Bool, choice.Text == "true", choice.Text == "false":
		return []data.Kind{data.Bool, data.String}
	}
	return textKinds
}

// refusesUnknownKeys asks a tool's schema, since its export does not show schema.WithOpenObjects.
func (c *catalog) refusesUnknownKeys(t *Tool) bool {
	const unknown = "a-key-that-no-schema-has"
	closed, asked := c.closed[t.name]
	if !asked {
		_, err := t.parse([]byte(`{"` + unknown + `":true}`))
		refusal, refused := errors.AsType[*sinksafe.Rejection](err)
		closed = refused && slices.ContainsFunc(refusal.Fields, func(f sinksafe.FieldError) bool { return f.Path == unknown })
		c.closed[t.name] = closed
	}
	return closed
}
