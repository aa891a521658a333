package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// An index has the rules for each tool and role, so that the others cost a call nothing.
type index struct {
	dropsRefused bool
	rules        map[[2]string][]*Rule // by tool and role, which is empty for everyone
}

func newIndex(p Policy, tools []Tool) (*index, error) {
	x := &index{p.dropsRefused, map[[2]string][]*Rule{}}
	for i := range p.rules {
		r := &p.rules[i]
		if err := r.checkSpelling(tools); err != nil {
			return nil, r.fault(err)
		}
		for _, t := range tools {
			if r.covers(t.name) {
				x.add(t.name, r)
			}
		}
	}
	return x, nil
}

func (x *index) add(tool string, r *Rule) {
	if r.roles == nil {
		x.rules[[2]string{tool}] = append(x.rules[[2]string{tool}], r)
	}
	for _, role := range r.roles {
		x.rules[[2]string{tool, role}] = append(x.rules[[2]string{tool, role}], r)
	}
}

// each returns the rules for a tool and some roles, once each.
func (x *index) each(tool string, roles []string) []*Rule {
	rules := slices.Clip(x.rules[[2]string{tool}])
	for _, role := range roles {
		for _, r := range x.rules[[2]string{tool, role}] {
			if role != "" && (len(r.roles) == 1 || !slices.Contains(rules, r)) {
				rules = append(rules, r)
			}
		}
	}
	return rules
}

// outright returns a denial that holds whatever the arguments, or no verdict.
func (x *index) outright(tool string, roles []string) Verdict {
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
	return x.outright(tool, roles).Effect != Denied &&
		slices.ContainsFunc(x.each(tool, roles), func(r *Rule) bool { return r.effect == Allowed || r.effect == Confirmed || r.decide != nil })
}

// decide returns Allowed or Confirmed, or a refusal with the rule behind it.
func (x *index) decide(ctx context.Context, req Request) (Verdict, error) {
	var permits, confirms Verdict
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
		if !m.certainly {
			hint = cmp.Or(hint, r.message, m.unmet)
		} else if permits.Effect == 0 || v.Effect < permits.Effect {
			permits = v
		}
	}
	if permits.Effect == 0 {
		return Verdict{Effect: Denied}, refuse.New(sinksafe.CodeDenied, "no rule allows this call; %s", cmp.Or(hint, "do not retry it"))
	}
	return cmp.Or(confirms, permits), nil
}

// apply says how well a call selects the rule, and checks what the rule requires.
func (r *Rule) apply(ctx context.Context, req Request) (v Verdict, m match, err error) {
	v = Verdict{Effect: r.effect, Rule: r.id, Message: r.message}
	if m, err = meets(ctx, req, r.when); err == nil && r.decide != nil && (m.certainly || m.possibly) {
		v, err = contain.Call(func() (Verdict, error) { return r.decide(ctx, req) })
		v = Verdict{Effect: min(v.Effect, Denied), Rule: cmp.Or(v.Rule, r.id), Message: v.Message}
	}
	required := match{certainly: true}
	if err == nil && (m.certainly || m.possibly) {
		required, err = meets(ctx, req, r.require)
	}
	if err != nil {
		return v, m, unavailable("the rule "+r.id, err)
	} else if !required.certainly {
		return v, m, refuse.New(sinksafe.CodeRequirement, "%s", cmp.Or(r.message, required.unmet))
	}
	return v, m, nil
}

// A match says whether a call meets some conditions.
type match struct {
	certainly bool   // every value does, and none that is needed is missing
	possibly  bool   // for each condition some value does, or is in doubt
	unmet     string // the first that is not certainly met
}

func meets(ctx context.Context, req Request, conditions []Condition) (match, error) {
	all := match{certainly: true, possibly: true}
	for _, c := range conditions {
		outcomes, err := c.test(ctx, req)
		if err != nil {
			return match{}, err
		}
		if all.possibly = all.possibly && outcomes&(met|inDoubt) != 0; outcomes&(unmet|inDoubt) != 0 {
			all.certainly, all.unmet = false, cmp.Or(all.unmet, c.demand)
		}
		if !all.certainly && !all.possibly {
			break
		}
	}
	return all, nil
}
