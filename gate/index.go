package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// An index has the rules for each tool and role, so that the others cost a call nothing.
type index struct {
	dropsRefused bool
	rules        map[audience][]*Rule
}

type audience struct {
	tool string
	role string // folded, or empty for everyone
}

// newIndex also checks the policy against the tools.
func newIndex(p Policy, tools []Tool) (*index, error) {
	known := newCatalog(tools)
	var names []string
	for _, t := range tools {
		names = append(names, t.name)
	}
	for i := range p.rules {
		if err := known.check(&p.rules[i]); err != nil {
			return nil, err
		}
	}
	for _, e := range p.examples {
		if err := e.checkAgainst(known); err != nil {
			return nil, err
		}
	}
	p.rules = slices.Clone(p.rules)
	for i, r := range p.rules {
		p.rules[i] = known.withListsInDoubt(r)
	}
	return indexFor(p, names), nil
}

func indexFor(p Policy, tools []string) *index {
	x := &index{dropsRefused: p.dropsRefused, rules: map[audience][]*Rule{}}
	for i := range p.rules {
		r := &p.rules[i]
		for _, tool := range tools {
			if !r.covers(tool) {
				continue
			}
			for _, role := range r.foldedRoles {
				key := audience{tool, role}
				x.rules[key] = append(x.rules[key], r)
			}
		}
	}
	return x
}

// batchSize returns how many calls of a turn stand or fall together.
func (x *index) batchSize() int {
	if x.dropsRefused {
		return 1
	}
	return maxCalls
}

// possibleRoles returns the folded roles that the rule may be meant for, among them more. A role
// with commas may be one, as in a directory's "cn=a,ou=b", or a list that lacks its brackets.
func (r *Rule) possibleRoles(more ...string) []string {
	if r.roles == nil {
		return []string{""}
	}
	var roles []string
	for _, role := range slices.Concat(r.roles, more) {
		roles = append(roles, typo.Fold(role))
		for part := range strings.FieldsFuncSeq(role, func(c rune) bool { return c == ',' || c == ';' || c == '|' }) {
			roles = append(roles, typo.Fold(part))
		}
	}
	slices.Sort(roles)
	return slices.DeleteFunc(slices.Compact(roles), func(role string) bool { return role == "" })
}

// each returns, once each, the rules for a tool that are or may be for some roles.
func (x *index) each(tool string, roles []string) []*Rule {
	rules := slices.Clip(x.rules[audience{tool: tool}])
	done := []string{""}
	for _, role := range roles {
		folded := typo.Fold(role)
		listed := x.rules[audience{tool, folded}]
		if len(listed) == 0 || slices.Contains(done, folded) {
			continue
		}
		for _, r := range listed {
			isListedAlready := slices.ContainsFunc(r.foldedRoles, func(other string) bool { return slices.Contains(done, other) })
			if !isListedAlready {
				rules = append(rules, r)
			}
		}
		done = append(done, folded)
	}
	return rules
}

// blanketDenial returns a denial that holds whatever the arguments, or no verdict.
func (x *index) blanketDenial(tool string, roles []string) Verdict {
	for _, r := range x.each(tool, roles) {
		if r.effect == Denied && r.when == nil {
			return Verdict{Effect: Denied, Rule: r.id, Message: r.message}
		} else if r.outright != nil && r.outright(tool).Effect == Denied {
			return r.outright(tool)
		}
	}
	return Verdict{}
}

func (x *index) mayAllow(tool string, roles []string) bool {
	mayPermit := func(r *Rule) bool {
		return (r.effect == Allowed || r.effect == Confirmed || r.decide != nil) && r.isFor(roles)
	}
	return x.blanketDenial(tool, roles).Effect != Denied && slices.ContainsFunc(x.each(tool, roles), mayPermit)
}

// verdict returns Allowed or Confirmed, or a refusal with the rule behind it.
//
// A rule restricts a call that it possibly applies to. To pass, the call needs a rule that
// certainly permits it with its numbers as written, and one that does with them rounded.
func (x *index) verdict(ctx context.Context, req Request) (Verdict, error) {
	var permits, confirms Verdict
	var permittedAsWritten, permittedIfRounded bool
	var hint string // what the first rule that could have let the call through wants
	for _, r := range x.each(req.Tool, req.Roles) {
		if r.budget != nil {
			continue
		}
		v, m, err := r.apply(ctx, req)
		switch {
		case err != nil:
			return v, err
		case v.Effect == Denied && m.possibly:
			return v, v.denial()
		case v.Effect == Denied, v.Effect == 0:
			continue
		case v.Effect == Confirmed && m.possibly && confirms.Effect == 0:
			confirms = v
		}
		if !r.isFor(req.Roles) {
			continue
		}
		if !m.certainly {
			hint = cmp.Or(hint, r.message, m.unmet)
		}
		if !m.asWritten && !m.ifRounded {
			continue
		}
		permittedAsWritten = permittedAsWritten || m.asWritten
		permittedIfRounded = permittedIfRounded || m.ifRounded
		if permits.Effect == 0 || v.Effect < permits.Effect {
			permits = v
		}
	}
	if !permittedAsWritten || !permittedIfRounded {
		return Verdict{Effect: Denied}, refuse.New(sinksafe.CodeDenied, "no rule allows this call; %s", cmp.Or(hint, "do not retry it"))
	}
	return cmp.Or(confirms, permits), nil
}

// apply says how well a call selects the rule, and checks what the rule requires.
func (r *Rule) apply(ctx context.Context, req Request) (Verdict, match, error) {
	v := Verdict{Effect: r.effect, Rule: r.id, Message: r.message}
	m, err := meets(ctx, req, r.when)
	if err != nil {
		return v, m, unavailable("the rule "+r.id, err)
	}
	if !m.selected {
		return v, m, nil
	}
	if r.decide != nil {
		said, err := contain.Call(func() (Verdict, error) { return r.decide(ctx, req) })
		v = Verdict{Effect: min(said.Effect, Denied), Rule: cmp.Or(said.Rule, r.id), Message: said.Message}
		if err != nil {
			return v, m, unavailable("the rule "+r.id, err)
		}
	}
	required, err := meets(ctx, req, r.require)
	if err != nil {
		return v, m, unavailable("the rule "+r.id, err)
	}
	if !required.certainly {
		return v, m, refuse.New(sinksafe.CodeRequirement, "%s", cmp.Or(r.message, required.unmet))
	}
	return v, m, nil
}
