package gate

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxBatch     = 128
	repeatWindow = time.Hour
)

// An attempt is one call on its way through the gate.
type attempt struct {
	Call
	conv Conversation
	args arguments

	verdict Verdict
	claims  []claim
	pending *Pending
	err     error  // the refusal
	outage  error  // the store's, which unlike a rule's error cannot quote an argument
	would   string // the code that monitor mode has let pass
}

// A claim has the refusal to give if the store does not grant it.
type claim struct {
	Claim
	refusal error
	budget  string
}

// Call decides on one call, and runs it if it is allowed.
func (g *Gate) Call(ctx context.Context, conv Conversation, call Call) Result {
	return g.CallAll(ctx, conv, []Call{call})[0]
}

// CallAll takes the calls of one turn, and runs them in order. If the gate refuses or suspends
// one, none runs, unless the policy is [Policy.DroppingRefused]. There may be 128 at most.
func (g *Gate) CallAll(ctx context.Context, conv Conversation, calls []Call) []Result {
	x, batch := g.active.Load(), make([]*attempt, len(calls))
	for i, call := range calls {
		if batch[i] = (&attempt{Call: call, conv: conv}); len(calls) > maxBatch {
			batch[i].err = refuse.New(sinksafe.CodeTooLarge, "there are more than %d calls at once", maxBatch)
		} else {
			g.judge(ctx, x, batch[i])
		}
	}
	size := 1
	if !x.dropsRefused {
		size = max(len(batch), 1)
	}
	var results []Result
	for group := range slices.Chunk(batch, size) {
		for _, a := range group {
			if a.verdict.Effect == Confirmed && !slices.ContainsFunc(group, isRefused) {
				g.confirm(ctx, a)
			}
		}
		results = append(results, g.finish(ctx, group)...)
	}
	return results
}

func isRefused(a *attempt) bool { return a.err != nil }

// judge does all that needs no store and no person.
func (g *Gate) judge(ctx context.Context, x *index, a *attempt) {
	t := g.byName[a.Name]
	if t == nil || !g.lists(x, a.conv, t) {
		a.err = g.unlisted(x, a, t)
		return
	}
	raw, err := a.raw()
	if err == nil {
		a.Arguments, a.Decoded = raw, nil
		a.args, err = t.parse(raw)
	}
	if a.err = cmp.Or(err, ctx.Err()); a.err != nil {
		return
	}

	request := Request{a.conv.c.Identity, a.Name, a.conv.c.trace, a.args}
	request.Roles = slices.Clone(request.Roles)
	a.verdict, a.err = x.decide(ctx, request)
	if a.err == nil && g.reviewer != nil {
		a.verdict, a.err = g.review(ctx, request, a.verdict)
	}
	if a.err == nil {
		a.claims, a.err = x.claims(ctx, request)
	}
	if g.monitor {
		if a.would, a.err = sinksafe.Code(a.err), nil; a.would == "" && a.verdict.Effect == Confirmed {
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
	return refuse.New(sinksafe.CodeNotListed, "the tool %s is not available; use %s", refuse.Quote(a.Name), cmp.Or(refuse.List(names), "none"))
}

// finish runs all of a group's calls, or none.
func (g *Gate) finish(ctx context.Context, group []*attempt) (results []Result) {
	waits := slices.ContainsFunc(group, func(a *attempt) bool { return a.pending != nil })
	if !waits && !slices.ContainsFunc(group, isRefused) {
		g.reserve(ctx, group)
	}
	refused := slices.ContainsFunc(group, isRefused)
	for _, a := range group {
		if refused && a.err == nil {
			a.err, a.pending = refuse.New(sinksafe.CodeBatchRefused, "this call did not run, because another of the same turn was refused"), nil
		} else if waits && a.err == nil && a.pending == nil {
			a.err = refuse.New(sinksafe.CodeBatchRefused, "this call did not run, because another of the same turn needed approval; send it again if it still applies")
		}
		g.log(ctx, a)
		r := g.redact(a.run(ctx))
		if r.Evidence = a.verdict.Evidence; a.err == nil && a.pending == nil && a.conv.c.trace != nil {
			a.conv.c.trace.AddResult(a.Name, a.Arguments, r.Content)
		}
		results = append(results, r)
	}
	return results
}

// reserve takes all that the calls claim, in one step.
func (g *Gate) reserve(ctx context.Context, group []*attempt) {
	var claims []Claim
	for _, a := range group {
		for _, c := range a.claims {
			claims = append(claims, c.Claim)
		}
	}
	if claims == nil {
		return
	}
	failed, err := g.store.Apply(ctx, claims)
	for _, a := range group {
		if err != nil {
			a.storeFailed(err)
		} else if failed >= 0 && failed < len(a.claims) {
			lost := a.claims[failed]
			if a.verdict.Rule = cmp.Or(lost.budget, a.verdict.Rule); g.monitor && lost.budget != "" {
				a.would, a.claims = sinksafe.CodeOverBudget, slices.Delete(a.claims, failed, failed+1)
				g.reserve(ctx, group)
				return
			}
			a.err = lost.refusal
		}
		failed -= len(a.claims)
	}
}

func (a *attempt) storeFailed(err error) { a.err, a.outage = unavailable("the store", err), err }

func unavailable(what string, cause error) error {
	r := refuse.New(sinksafe.CodeUnavailable, "the call cannot be checked now, so it did not run; try again later")
	r.Detail = what + " failed: " + cause.Error()
	return r
}

func (a *attempt) run(ctx context.Context) Result {
	switch {
	case a.err != nil:
		return failure(a.ID, a.err)
	case a.pending != nil:
		r := failure(a.ID, refuse.New(sinksafe.CodePending, "the call waits for a person's approval; do not repeat it"))
		r.Pending = a.pending
		return r
	}
	value, err := a.args.call(context.WithValue(ctx, principalKey{}, a.conv.c.Principal), a.conv.c.grant)
	if err != nil {
		return failure(a.ID, err)
	}
	return success(a.ID, value)
}

func (g *Gate) log(ctx context.Context, a *attempt) {
	logger, level, decision, code := cmp.Or(g.logger, slog.Default()), slog.LevelInfo, "allowed", sinksafe.Code(a.err)
	if a.err != nil {
		level, decision = slog.LevelWarn, "refused"
	} else if a.pending != nil {
		decision, code = "suspended", sinksafe.CodePending
	}
	if !logger.Enabled(ctx, level) {
		return
	}
	who := cmp.Or(a.conv.c, new(conversation))
	attrs := []slog.Attr{
		slog.String("tool", refuse.Clip(a.Name, 128)), slog.String("call", refuse.Clip(a.ID, 128)), slog.String("principal", who.Principal),
		slog.String("conversation", who.Conversation), slog.String("rule", a.verdict.Rule), slog.String("code", code),
	}
	if a.verdict.Evidence != nil {
		attrs = append(attrs, slog.Any("evidence", a.verdict.Evidence.LogValue()))
	}
	if g.monitor {
		attrs = append(attrs, slog.String("would", cmp.Or(a.would, "allow")))
	}
	if g.logArguments {
		attrs = append(attrs, slog.String("arguments", refuse.Clip(string(a.Arguments), 4096)), slog.Any("reason", a.err))
	} else if a.outage != nil {
		attrs = append(attrs, slog.Any("store", a.outage))
	}
	logger.LogAttrs(ctx, level, decision, attrs...)
}
