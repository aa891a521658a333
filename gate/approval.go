package gate

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Question is what a person is asked to approve.
type Question struct {
	Principal string `json:"principal"`
	Tool      string `json:"tool"`
	Rule      string `json:"rule"`
	// Arguments is all of them as indented JSON, with each invisible character written
	// as an escape. It is text: escape it again to show it in a page.
	Arguments string `json:"arguments"`
	// Evidence says why the person is asked and what the reviewer found, if there is one. It is text too.
	Evidence string `json:"evidence,omitempty"`
}

// String returns the question as a message.
func (q Question) String() string {
	return strings.TrimSpace(fmt.Sprintf("Allow %s with these arguments?\n%s\n%s", q.Tool, q.Arguments, q.Evidence))
}

// An Approver asks a person, and must return when ctx ends. An error is a refusal.
type Approver func(ctx context.Context, q Question) (approved bool, err error)

// A Pending is a call that waits for approval. It can be stored as JSON, and resumed by any
// gate that shares the store. Keep it from the model.
type Pending struct {
	Token    string    `json:"token"`
	Call     Call      `json:"call"`
	Question Question  `json:"question"`
	Expires  time.Time `json:"expires"`
}

func notApproved(reason string) error {
	return refuse.New(sinksafe.CodeNotApproved, "%s; do not retry", reason)
}

func (g *Gate) confirm(ctx context.Context, a *attempt) {
	if g.remember > 0 {
		failed, err := g.apply(ctx, a.conv, Claim{Key: "remembered:" + a.binding(), Min: 1, Max: maxCount})
		if err != nil {
			a.storeFailed(err)
		}
		if err != nil || failed < 0 {
			return
		}
	}
	if g.foresee(ctx, a); a.err != nil {
		return
	}
	q := a.question()
	switch {
	case g.approver != nil:
		g.ask(ctx, a, q)
	case g.suspends:
		p := &Pending{rand.Text(), Call{ID: a.ID, Name: a.Name, Arguments: slices.Clone(a.Arguments)}, q, time.Now().Add(g.approvalTTL)}
		if _, err := g.apply(ctx, a.conv, Claim{Key: a.approvalKey(p.Token), Amount: 1, Max: 1, TTL: g.approvalTTL}); err != nil {
			a.storeFailed(err)
		} else {
			a.pending = p
		}
	default:
		a.err = notApproved("the call needs a person's approval, and there is nobody to ask")
	}
}

func (a *attempt) question() Question {
	q := Question{
		Principal: a.conv.c.Principal,
		Tool:      a.Name,
		Rule:      a.verdict.Rule,
		Arguments: readable(a.args.tree.JSON()),
	}
	if a.verdict.Evidence == nil {
		return q
	}
	q.Evidence = a.verdict.Evidence.String()
	if a.ruleConfirms { // the reviewer's words alone would suggest that it is the one who asks
		reason := fmt.Sprintf("You are asked because the rule %q needs a person's approval for this call.", q.Rule)
		q.Evidence = strings.TrimSpace(reason + "\n" + q.Evidence)
	}
	return q
}

// foresee refuses a call whose claims would fail as things stand, so that nobody is asked in vain.
func (g *Gate) foresee(ctx context.Context, a *attempt) {
	var probes []Claim
	for _, c := range a.claims {
		probes = append(probes, Claim{Key: c.Key, Max: c.Max - c.Amount})
	}
	if probes == nil {
		return
	}
	if failed, err := g.apply(ctx, a.conv, probes...); err != nil {
		a.storeFailed(err)
	} else if failed >= 0 {
		a.err, a.verdict.Rule = a.claims[failed].refusal, cmp.Or(a.claims[failed].budget, a.verdict.Rule)
	}
}

func (a *attempt) approvalKey(token string) string { return "approval:" + digest(token, a.binding()) }

func (g *Gate) ask(ctx context.Context, a *attempt, q Question) {
	asking, cancel := context.WithTimeout(ctx, g.approvalTTL)
	defer cancel()
	approved, err := contain.Call(func() (bool, error) { return g.approver(asking, q) })
	switch {
	case asking.Err() != nil:
		a.err = cmp.Or(ended(ctx), notApproved("nobody answered in time"))
	case err != nil:
		a.err = unavailable("the approver", err)
	case !approved:
		a.err = notApproved("the person said no")
	default: // the policy or the grant may have changed meanwhile
		a.approved = true
		g.judge(ctx, g.active.Load(), a)
	}
}

func (g *Gate) noteApproved(a *attempt) {
	if g.remember > 0 {
		a.claims = append(a.claims, claim{Claim{Key: "remembered:" + a.binding(), Amount: 1, Max: maxCount, TTL: g.remember}, notApproved("the approval cannot be kept"), ""})
	}
}

// Resume gives a person's answer. The conversation must be the same principal's, with a
// grant that the application has built again. The rules and budgets are checked anew.
//
// An approval works once, before it expires, and only for the very tool and arguments
// that were asked about.
func (g *Gate) Resume(ctx context.Context, conv Conversation, p Pending, approved bool) Result {
	a := &attempt{Call: p.Call, conv: conv}
	if g.judge(ctx, g.active.Load(), a); a.args.call != nil {
		// Whatever comes of it, the answer uses the approval up.
		failed, err := g.apply(ctx, a.conv, Claim{Key: a.approvalKey(p.Token), Amount: -1, Max: 1})
		switch {
		case a.err != nil:
		case err != nil:
			a.storeFailed(err)
		case failed >= 0:
			a.err = notApproved("the approval has expired, has been used, or is for another call")
		case !approved:
			a.err = notApproved("the person said no")
		default:
			g.noteApproved(a)
		}
	}
	return g.finish(ctx, []*attempt{a})[0]
}

func readable(compact []byte) string {
	var indented bytes.Buffer
	_ = json.Indent(&indented, compact, "", "  ") // it is valid
	var b strings.Builder
	for _, r := range indented.String() {
		const brailleBlank = 0x2800
		if r == '\n' || unicode.IsPrint(r) && r != brailleBlank && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\u{%X}`, r)
		}
	}
	return b.String()
}
