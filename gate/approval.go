package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// A Question is what a person is asked to approve. Its texts come from the model, with each
// invisible character written as an escape. Escape them again to show them in a page.
type Question struct {
	Principal    string `json:"principal"`
	Conversation string `json:"conversation,omitempty"`
	Tool         string `json:"tool"`
	Rule         string `json:"rule"`
	// Arguments is all of them as indented JSON.
	Arguments string `json:"arguments"`
	// Preview is what the call would do, such as a diff, if its tool is [Previewed].
	Preview string `json:"preview,omitempty"`
	// Evidence says why the person is asked and what the reviewer found, if there is one.
	Evidence string `json:"evidence,omitempty"`
	// Approvers is nil unless a rule limits who may approve.
	Approvers *Approvers `json:"approvers,omitempty"`
}

// String returns the question as a message.
func (q Question) String() string {
	lines := []string{fmt.Sprintf("Allow %s with these arguments?", q.Tool), q.Arguments, q.Preview, q.Evidence}
	if q.Approvers != nil {
		lines = append(lines, fmt.Sprintf("The call is for %s, and needs the approval of %s.", q.Principal, q.Approvers))
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// MayBeApprovedBy reports whether the rules, as they were when the question was asked, let a
// person approve. It is for choosing whom to show it: the gate checks each answer again.
func (q Question) MayBeApprovedBy(person Identity) bool {
	return q.Approvers == nil || q.Approvers.admit(person, q.Principal)
}

// An Answer is what a person says to a [Question].
type Answer struct {
	Approved bool
	// By is who answered. Like a conversation's identity, it comes from the login. Its principal
	// goes into the log. Without one, the answer cannot meet a rule's [Approvers].
	By Identity
	// Reason is why the person said no. The model is told the first 1,000 bytes of it.
	Reason string
}

// An Answerer asks a person, and must return when ctx ends. An error is a refusal.
type Answerer func(ctx context.Context, q Question) (Answer, error)

// An Approver is an [Answerer] that says neither who answered nor why.
type Approver func(ctx context.Context, q Question) (approved bool, err error)

// A Pending is a call that waits for approval. It can be stored as JSON, and resumed by any
// gate that shares the store. Keep it from the model.
type Pending struct {
	Token    string    `json:"token"`
	Call     Call      `json:"call"`
	Question Question  `json:"question"`
	Expires  time.Time `json:"expires"`
}

// questionFor returns what a person is shown of a call. It is made from the decoded arguments,
// so the person reads what the tool would get.
func questionFor(d decision) Question {
	q := Question{
		Principal:    d.call.conv.c.Principal,
		Conversation: d.call.conv.c.Conversation,
		Tool:         d.call.Name,
		Rule:         d.verdict.Rule,
		Arguments:    readableJSON(d.call.args.tree.JSON()),
	}
	if !d.approvers.isAnyone() {
		q.Approvers = new(d.approvers.clone())
	}
	if d.verdict.Evidence == nil {
		return q
	}
	q.Evidence = d.verdict.Evidence.String()
	if d.ruleConfirms { // the reviewer's words alone would suggest that it is the one who asks
		reason := fmt.Sprintf("You are asked because the rule %q needs a person's approval for this call.", q.Rule)
		q.Evidence = strings.TrimSpace(reason + "\n" + q.Evidence)
	}
	return q
}

func readableJSON(compact []byte) string {
	var indented bytes.Buffer
	_ = json.Indent(&indented, compact, "", "  ") // it is valid
	return invisible.Escape(indented.String())
}
