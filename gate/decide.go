package gate

import (
	"context"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// repeatWindow is how long a call with an id is kept from running again.
const repeatWindow = time.Hour

// decide is the second stage. It makes every check that needs neither the store nor a person.
func (g *Gate) decide(ctx context.Context, policy *index, call *parsedCall) decision {
	d := decision{call: call, policy: policy}

	// A decision can be made again later, when the grant or the policy may have changed.
	if call.tool == nil || !g.offers(policy, call.conv, call.tool) {
		return g.refuseTool(d)
	}
	if call.fault != nil {
		return d.refused(call.fault)
	}
	if err := checkNotEnded(ctx); err != nil {
		return d.refused(err)
	}

	judged, err := contain.Call(func() (decision, error) { return g.judge(ctx, d), nil })
	if err != nil {
		return d.refused(unavailable("a check", err))
	}
	if g.monitor {
		judged = judged.waived()
	}
	if call.ID != "" && !call.tool.isReadOnly {
		judged.claims = append(judged.claims, firstRunClaim(call))
	}
	return judged
}

// judge asks the rules, then the reviewer, then the budgets. Each can only make the verdict stricter.
func (g *Gate) judge(ctx context.Context, d decision) decision {
	request := requestFor(d.call)

	d.verdict, d.approvers, d.refusal = d.policy.verdict(ctx, request)
	if d.isRefused() {
		return d
	}
	d.ruleConfirms = d.verdict.Effect == Confirmed

	if g.reviewer != nil {
		d.verdict, d.refusal = g.review(ctx, request, d.verdict)
	}
	if d.isRefused() {
		return d
	}

	d.claims, d.refusal = d.policy.budgetClaims(ctx, request)
	return d
}

// requestFor returns the call as the application's rules and reviewer see it.
func requestFor(call *parsedCall) Request {
	identity := call.conv.c.Identity
	identity.Roles = slices.Clone(identity.Roles)
	return Request{
		Identity: identity,
		Tool:     call.Name,
		Trace:    call.conv.c.trace,
		treeView: access.ViewOf(call.args.tree),
		args:     call.args,
	}
}

// review returns the stricter of the rules' verdict and the reviewer's, with a refusal if that denies.
func (g *Gate) review(ctx context.Context, request Request, ruled Verdict) (Verdict, error) {
	reviewed, err := contain.Call(func() (Verdict, error) { return g.reviewer(ctx, request) })
	ruled.Evidence = reviewed.Evidence
	switch {
	case err != nil:
		return ruled, unavailable("the reviewer", err)
	case reviewed.Effect >= Denied:
		return reviewed, reviewed.denial()
	case reviewed.Effect > ruled.Effect:
		return reviewed, nil
	}
	return ruled, nil
}

// waived returns d as monitor mode has it: allowed, with a note of what would have stopped it.
func (d decision) waived() decision {
	d.waivedRefusal = d.refusal
	d.waivedCode = sinksafe.Code(d.refusal)
	if d.waivedCode == "" && d.verdict.Effect == Confirmed {
		d.waivedCode = sinksafe.CodePending
	}
	d.refusal = nil
	d.verdict.Effect = Allowed
	d.approvers = Approvers{}
	return d
}

// firstRunClaim returns the claim that the store grants only once for a call with an id.
func firstRunClaim(call *parsedCall) claim {
	key := "call:" + digest(call.conv.c.Conversation, call.ID, call.binding())
	return claim{
		Claim:   Claim{Key: key, Amount: 1, Max: 1, TTL: repeatWindow},
		refusal: refuse.New(sinksafe.CodeDuplicateCall, "this very call has run already; do not repeat it"),
	}
}

// refuseTool refuses the call of a tool that the conversation is not offered. Unless a rule has a
// message for it, that reads the same for a tool that is withheld as for one that does not exist.
func (g *Gate) refuseTool(d decision) decision {
	conv := d.call.conv
	if !conv.hasPrincipal() {
		return d.refused(noPrincipal())
	}
	if err := g.checkGrantIsLive(conv); err != nil {
		return d.refused(err)
	}
	if g.byName[d.call.Name] != nil {
		d.verdict = d.policy.blanketDenial(d.call.Name, conv.c.Roles)
	}
	if d.verdict.Message != "" {
		return d.refused(d.verdict.denial())
	}

	var offered []string
	for _, tool := range g.offeredTools(d.policy, conv) {
		offered = append(offered, tool.name)
	}
	name := refuse.Quote(d.call.Name)
	if len(offered) == 0 {
		return d.refused(refuse.New(sinksafe.CodeNotListed, "the tool %s is not available, nor is any other", name))
	}
	return d.refused(refuse.New(sinksafe.CodeNotListed, "the tool %s is not available; use %s", name, refuse.List(offered)))
}

// checkGrantIsLive returns the grant's refusal if it has expired or been revoked.
func (g *Gate) checkGrantIsLive(conv Conversation) error {
	for i := range g.tools {
		err := conv.c.grant.Check(g.tools[i].permit)
		if err != nil && sinksafe.Code(err) != sinksafe.CodeNotGranted {
			return err
		}
	}
	return nil
}
