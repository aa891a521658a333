package replay

import (
	"context"
	"log/slog"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/gateway"
	"github.com/sinksafe/sinksafe/gate"
)

// An Effect is what becomes of a call, in the words of a file's examples.
type Effect string

// The effects.
const (
	Allow   Effect = "allow"
	Confirm Effect = "confirm"
	Refuse  Effect = "refuse"
)

// A Verdict is what a gate makes of a call.
type Verdict struct {
	Effect Effect
	Rule   string // empty if none decided
	Reason string // of a refusal, as the model would read it
}

// A Judge decides on calls, one at a time, and runs none.
type Judge struct {
	*gateway.Rehearsal
	screens bool // the file has a screen

	// These are about the call in hand.
	approves bool
	wasAsked bool
	rule     string
}

// NewJudge returns a judge for a config; see [gateway.Rehearse].
func NewJudge(ctx context.Context, config *gateway.Config, withProvenance bool, logger *slog.Logger, opts ...gate.Option) (*Judge, error) {
	j := &Judge{screens: config.Screen != nil}
	opts = append(opts, gate.WithAnswerer(j.answer), gate.WithObserver(j))
	var err error
	j.Rehearsal, err = gateway.Rehearse(ctx, config, withProvenance, logger, opts...)
	return j, err
}

// Decide returns the verdict on a call. approves is the answer that a person would give, if asked.
func (j *Judge) Decide(ctx context.Context, who gate.Identity, call gate.Call, approves bool) Verdict {
	j.approves = approves
	j.wasAsked = false
	result := j.Call(ctx, who, call)
	switch {
	case result.IsError && result.Code != sinksafe.CodeNotApproved:
		return Verdict{Effect: Refuse, Rule: j.rule, Reason: result.Content}
	case j.wasAsked:
		return Verdict{Effect: Confirm, Rule: j.rule}
	}
	return Verdict{Effect: Allow, Rule: j.rule}
}

// answer speaks as someone whom the rules admit.
func (j *Judge) answer(_ context.Context, q gate.Question) (gate.Answer, error) {
	j.wasAsked = true
	approver := gate.Identity{Principal: "approver of " + q.Principal}
	if q.Approvers != nil {
		approver.Roles = slices.Concat(q.Approvers.Roles...)
	}
	return gate.Answer{Approved: j.approves, By: approver}, nil
}

// Observe notes which rule has decided.
func (j *Judge) Observe(_ context.Context, event sinksafe.Event) {
	if decision, isDecision := event.(sinksafe.Decision); isDecision {
		j.rule = decision.Rule
	}
}
