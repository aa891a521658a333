package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/condition"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// mayAllow reports whether the rules could let some call of a tool through.
func (x *index) mayAllow(tool string, roles []string) bool {
	if x.blanketDenial(tool, roles).Effect == Denied {
		return false
	}
	return slices.ContainsFunc(x.rulesFor(tool, roles), func(rule *Rule) bool {
		mayPermit := rule.effect.permits() || rule.decide != nil
		return mayPermit && rule.isFor(roles)
	})
}

// blanketDenial returns a denial that holds whatever the arguments, or the zero Verdict.
func (x *index) blanketDenial(tool string, roles []string) Verdict {
	for _, rule := range x.rulesFor(tool, roles) {
		if rule.effect == Denied && rule.when == nil {
			return Verdict{Effect: Denied, Rule: rule.id, Message: rule.message}
		}
		if rule.imported == nil {
			continue
		}
		if verdict := verdictOf(rule.imported.DecideTool(tool)); verdict.Effect == Denied {
			return verdict
		}
	}
	return Verdict{}
}

// verdict returns Allowed, or Confirmed with who may approve, or a refusal with the verdict of
// the rule behind it.
//
// Doubt counts against the call. A rule denies it, or has it confirmed, if it possibly applies.
// But to pass at all, the call needs a rule that certainly permits it with its numbers as
// written, and one that does with them rounded, since a tool may read them as float64.
func (x *index) verdict(ctx context.Context, request Request) (Verdict, Approvers, error) {
	var confirmation Verdict // of the first rule that possibly wants one
	var approvers Approvers  // as all such rules demand
	var permission Verdict   // of the most lenient rule that permits the call
	var permittedAsWritten, permittedIfRounded bool
	var hint string // what the first rule that could have let the call through wants

	for _, rule := range x.rulesFor(request.Tool, request.Roles) {
		if rule.budget != nil {
			continue
		}
		verdict, applies, err := rule.apply(ctx, request)
		if err != nil {
			return verdict, Approvers{}, err
		}

		// What the rule holds against the call.
		if verdict.Effect == Denied && applies.Possibly {
			return verdict, Approvers{}, verdict.denial()
		}
		if verdict.Effect == Confirmed && applies.Possibly {
			confirmation = cmp.Or(confirmation, verdict)
			approvers = approvers.and(rule.approvers)
		}

		// What it permits.
		if !verdict.Effect.permits() || !rule.isFor(request.Roles) {
			continue
		}
		if !applies.Certainly() {
			hint = cmp.Or(hint, rule.message, applies.Unmet)
		}
		if !applies.AsWritten && !applies.IfRounded {
			continue
		}
		permittedAsWritten = permittedAsWritten || applies.AsWritten
		permittedIfRounded = permittedIfRounded || applies.IfRounded
		if permission.Effect == noOpinion || verdict.Effect < permission.Effect {
			permission = verdict
		}
	}

	if !permittedAsWritten || !permittedIfRounded {
		advice := cmp.Or(hint, "do not retry it")
		return Verdict{Effect: Denied}, Approvers{}, refuse.New(sinksafe.CodeDenied, "no rule allows this call; %s", advice)
	}
	if confirmation.Effect == Confirmed {
		return confirmation, approvers, nil
	}
	return permission, Approvers{}, nil
}

// apply returns the rule's verdict, and how well the call meets its When. The error is a refusal:
// the call selects the rule but does not meet its Require, or the application's code has failed.
func (r *Rule) apply(ctx context.Context, request Request) (Verdict, condition.Conjunction, error) {
	verdict := Verdict{Effect: r.effect, Rule: r.id, Message: r.message}
	applies, err := applyAll(ctx, request, r.when)
	if err != nil {
		return verdict, applies, r.failed(err)
	}
	if !applies.Selected {
		return verdict, applies, nil
	}

	if r.decide != nil {
		said, err := contain.Call(func() (Verdict, error) { return r.decide(ctx, request) })
		verdict = Verdict{
			Effect:  min(said.Effect, Denied), // an unknown effect denies
			Rule:    cmp.Or(said.Rule, r.id),
			Message: said.Message,
		}
		if err != nil {
			return verdict, applies, r.failed(err)
		}
	}

	required, err := applyAll(ctx, request, r.require)
	if err != nil {
		return verdict, applies, r.failed(err)
	}
	if !required.Certainly() {
		return verdict, applies, refuse.New(sinksafe.CodeRequirement, "%s", cmp.Or(r.message, required.Unmet))
	}
	return verdict, applies, nil
}

func (r *Rule) failed(cause error) error { return unavailable("the rule "+r.id, cause) }
