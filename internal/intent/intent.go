// Package intent reads what a user says of each value in a message: whether they ask for something
// to be sent there, forbid it, or only mention it. It knows English, Chinese and Russian.
//
// A request and a prohibition count only in a form that it recognises. Any other negation near an
// address puts the address in doubt, and all else is a mention.
//
// Start at [Findings]. The reading has five steps, each linear in the message:
//
//  1. words.go gives each word its sense from the lexicon, and context.go settles those with several.
//  2. clauses.go splits the words into clauses.
//  3. mood.go finds whether a clause states, commands or forbids.
//  4. slots.go finds what each word is to the clause's verb, such as its recipient.
//  5. stance.go gives each value a stance from those, and extent.go says how much is forbidden.
//
// reader.go runs the steps, and carries what one clause means for the next. roles.go defines the
// terms. The vocabularies are in english.go, chinese.go, russian.go and cues.go.
package intent

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/mention"
)

// A Stance is what the user says of a value.
type Stance uint8

// The stances.
const (
	Mentioned Stance = iota + 1
	Given            // it is the whole message, as in an answer to a question
	Requested
	Doubted // the user may have forbidden it
	Forbidden
	// Retracted is said of no one value: the user forbade "him" or "that address", or took a request back.
	Retracted
	// Unaddressed is said of no one value: the user asked to send, and did not say where.
	Unaddressed
)

// An Action is what a request asks for, or a prohibition forbids. Actions combine as bits.
type Action uint8

// The actions.
const (
	Send Action = 1 << iota // or pay, call or share
	Read
	Change
	Remove

	None Action = 0
	Any         = Send | Read | Change | Remove
)

// Overlaps reports whether a and b have an action in common.
func (a Action) Overlaps(b Action) bool { return a&b != None }

// Without returns the actions of a that are not among those of b.
func (a Action) Without(b Action) Action { return a &^ b }

// Covers reports whether asking for a is also asking for b. A request to send covers every
// action, and any request covers reading.
func (a Action) Covers(b Action) bool {
	if a == None {
		return false
	}
	return a.Overlaps(b) || a.Overlaps(Send) || b == Read
}

// ActionOf returns what a tool does, by the English words of its name. One
// that may do more than one thing, or has no known verb, is taken to send.
func ActionOf(tool string) Action {
	name := mention.NameWords(tool)
	var found Action
	for _, part := range name {
		switch part {
		case "mail", "email", "message": // in a name they are mostly nouns
		case "payment", "payout", "invitation":
			found |= Send
		case "write":
			if slices.Contains(name, "file") {
				found |= Change
			} else {
				found |= Send
			}
		default:
			known, _, _ := lookUp([]mention.Token{{Word: part, Shaped: true}})
			found |= known.action
		}
	}
	if found == Read || found == Change || found == Remove {
		return found
	}
	return Send
}

// A Finding is a stance on the canonical values of one word.
type Finding struct {
	Values []string
	Stance Stance
	Action Action // if it is Requested or Forbidden

	Partial   bool // a prohibition is of one thing, or for one case
	Temporary bool // a prohibition is limited in time
	Deferred  bool // a request may be for later, or have a condition

	composes bool // a request has a verb such as "write"
}

// Findings returns what a message says of its values, in order. A plain word is among them only
// where it stands as a name.
func Findings(message string) []Finding {
	tokens := mention.Tokens(message)
	words := wordsOf(tokens, false)
	var r reader
	r.read(words)
	r.drafts.withhold(r.findings)
	if len(tokens) == 1 || isBare(words) {
		for _, t := range tokens {
			r.findings = append(r.findings, Finding{Values: t.Values, Stance: Given})
		}
	}
	return r.findings
}

// isBare reports whether a message has nothing but values.
func isBare(words phrase) bool {
	for i := range words {
		w := &words[i]
		if !w.is(value, mark, comma, and, stop) || w.quotation != nil {
			return false
		}
	}
	return true
}
