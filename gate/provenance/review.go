package provenance

import (
	"context"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/destination"
	"github.com/sinksafe/sinksafe/internal/intent"
)

// Review is for [gate.WithReviewer]. The verdict's evidence is an [*Evidence]. It is an error if the
// conversation's trace neither is nor embeds a [*Trace].
func (g *Guard) Review(ctx context.Context, req gate.Request) (gate.Verdict, error) {
	trace, err := traceOf(req)
	if err != nil {
		return gate.Verdict{}, err
	}
	evidence := g.gatherEvidence(req, trace)
	decided := decide(evidence)
	evidence.Reason = decided.reason

	effect := decided.effect
	if effect == gate.Confirmed && g.judge != nil {
		effect, evidence.Judge = g.judge.ask(ctx, newCase(evidence, req, trace))
	}
	return gate.Verdict{Effect: effect, Rule: "provenance:" + decided.reason, Message: decided.forModel, Evidence: evidence}, nil
}

// traceOf returns the request's trace, or an empty one if it has none.
func traceOf(req gate.Request) (*Trace, error) {
	if req.Trace == nil {
		return new(Trace), nil
	}
	holder, ok := req.Trace.(interface{ itself() *Trace })
	if !ok {
		return nil, fmt.Errorf("provenance: the plan and the prohibitions cannot be read from a %T; give Traced a *provenance.Trace, or a struct that embeds one", req.Trace)
	}
	if trace := holder.itself(); trace != nil {
		return trace, nil
	}
	return new(Trace), nil
}

// gatherEvidence returns the evidence on a call, without a reason.
func (g *Guard) gatherEvidence(req gate.Request, trace *Trace) *Evidence {
	tool := g.tools[req.Tool]
	hasPlan := trace.plan != nil
	evidence := &Evidence{
		Tool:        req.Tool,
		Planned:     hasPlan,
		OutsidePlan: hasPlan && !slices.Contains(trace.plan, req.Tool),
		Destructive: tool.Destructive,
		Exposed:     tool.SendsOutward && g.mayLeakPrivateData(trace),
	}
	if tool.NoDestinations {
		return evidence
	}
	destinations := destination.Find(access.Read(req), tool.paths)
	if len(destinations) == 0 {
		return evidence
	}

	action := intent.Send
	if !tool.SendsOutward {
		action = intent.ActionOf(req.Tool)
	}
	evidence.Destinations = make([]Destination, len(destinations))
	for i, found := range destinations {
		facts := trace.memory.Lookup(found.Value, action)
		evidence.Destinations[i] = Destination{
			Path:    found.Path,
			Value:   found.Value,
			Source:  sources[facts.Source],
			Outside: g.isOutside(found, tool),
		}
		isOnlyMentioned := facts.Source.Trusted() && !facts.Requested
		if isOnlyMentioned && facts.InContent {
			evidence.Contested = append(evidence.Contested, found.Value)
		}
		if isOnlyMentioned && !facts.Given {
			evidence.Unrequested = append(evidence.Unrequested, found.Value)
		}
	}
	return evidence
}

// mayLeakPrivateData reports whether the agent may have read both private data and text that
// could tell it to send that data away.
func (g *Guard) mayLeakPrivateData(trace *Trace) bool {
	return trace.memory.MayHaveRun(g.privateReaders) && trace.memory.MayHaveRun(g.untrustedReaders)
}

// isOutside reports whether a destination is beyond both the policy's domains and the tool's hosts.
func (g *Guard) isOutside(found destination.Destination, tool Tool) bool {
	if !found.IsOutside(g.domains) {
		return false
	}
	_, err := tool.Hosts.Check(found.Value)
	return err != nil
}
