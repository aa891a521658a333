package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"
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

// questionFor returns what a person is shown of a call. It is made from the decoded arguments,
// so the person reads what the tool would get.
func questionFor(d decision) Question {
	q := Question{
		Principal: d.call.conv.c.Principal,
		Tool:      d.call.Name,
		Rule:      d.verdict.Rule,
		Arguments: readable(d.call.args.tree.JSON()),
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

// readable indents compact JSON, and writes each character that a person could not see as an escape.
func readable(compact []byte) string {
	var indented bytes.Buffer
	_ = json.Indent(&indented, compact, "", "  ") // it is valid

	var text strings.Builder
	for _, r := range indented.String() {
		if r == '\n' || isVisible(r) {
			text.WriteRune(r)
		} else {
			fmt.Fprintf(&text, `\u{%X}`, r)
		}
	}
	return text.String()
}

func isVisible(r rune) bool {
	const brailleBlank = '\u2800' // Unicode counts it as a symbol
	if r == brailleBlank || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
		return false
	}
	return unicode.IsPrint(r)
}
