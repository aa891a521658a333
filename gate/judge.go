package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// judge does all that needs no store and no person. A panic on the way is a refusal.
func (g *Gate) judge(ctx context.Context, x *index, a *attempt) {
	if err := contain.Do(func() { g.check(ctx, x, a) }); err != nil {
		a.err = unavailable("a check", err)
	}
}

func (g *Gate) check(ctx context.Context, x *index, a *attempt) {
	t := g.byName[a.Name]
	a.under, a.claims = x, nil
	if t == nil || !g.lists(x, a.conv, t) {
		a.err = g.unlisted(x, a, t)
		return
	}
	raw, err := a.raw()
	if err == nil {
		a.Arguments, a.Decoded = raw, nil
		a.args, err = t.parse(raw)
	}
	if err == nil && g.redactor != nil && !t.takesMarkers {
		err = checkNoMarker(a.args.tree)
	}
	a.err = cmp.Or(err, ended(ctx))
	if a.err != nil {
		return
	}

	request := Request{a.conv.c.Identity, a.Name, a.conv.c.trace, access.ViewOf(a.args.tree), a.args}
	request.Roles = slices.Clone(request.Roles)
	a.verdict, a.err = x.decide(ctx, request)
	a.ruleConfirms = a.verdict.Effect == Confirmed
	if a.err == nil && g.reviewer != nil {
		a.verdict, a.err = g.review(ctx, request, a.verdict)
	}
	if a.err == nil {
		a.claims, a.err = x.claims(ctx, request)
	}
	if g.monitor {
		a.overlooked = a.err
		a.would = sinksafe.Code(a.err)
		a.err = nil
		if a.would == "" && a.verdict.Effect == Confirmed {
			a.would = sinksafe.CodePending
		}
		a.verdict.Effect = Allowed
	}
	if a.ID != "" {
		a.claims = append(a.claims, claim{
			Claim{Key: "call:" + digest(request.Conversation, a.ID, a.binding()), Amount: 1, Max: 1, TTL: repeatWindow},
			refuse.New(sinksafe.CodeDuplicateCall, "this very call has run already; do not repeat it"), "",
		})
	}
	if a.approved {
		g.noteApproved(a)
	}
}

// binding identifies the principal, the tool and the arguments.
func (a *attempt) binding() string {
	return digest(a.conv.c.Principal, a.Name, string(a.args.tree.Canonical()))
}

// unlisted reads the same for a tool that is withheld as for one that does not exist.
func (g *Gate) unlisted(x *index, a *attempt, t *Tool) error {
	if a.conv.c == nil || a.conv.c.Principal == "" {
		return refuse.Zero()
	}
	var names []string
	for i := range g.tools {
		if err := a.conv.c.grant.Check(g.tools[i].permit); err != nil && sinksafe.Code(err) != sinksafe.CodeNotGranted {
			return err
		} else if g.lists(x, a.conv, &g.tools[i]) {
			names = append(names, g.tools[i].name)
		}
	}
	if t != nil {
		if a.verdict = x.outright(t.name, a.conv.c.Roles); a.verdict.Message != "" {
			return refuse.New(sinksafe.CodeDenied, "%s", a.verdict.Message)
		}
	}
	if names == nil {
		return refuse.New(sinksafe.CodeNotListed, "the tool %s is not available, nor is any other", refuse.Quote(a.Name))
	}
	return refuse.New(sinksafe.CodeNotListed, "the tool %s is not available; use %s", refuse.Quote(a.Name), refuse.List(names))
}
