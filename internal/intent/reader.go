package intent

import (
	"slices"
)

// A reader gathers the findings of one message.
type reader struct {
	findings []Finding
	contacts phrase // those of the sentence so far
	inQuotes bool
	// pasted holds once the message has begun to give someone else's text, which asks for nothing.
	pasted bool
	drafts drafts
	// objects are the indexes of the forbidden findings that a later "it" may stand for.
	objects []int
	// deferred holds if the sentence so far has a condition or speaks of a later time.
	deferred bool
}

func (r *reader) read(words phrase) {
	var s sentence
	first := 0 // of the sentence's findings
	for c := range clausesOf(words) {
		if len(c.words) > 0 {
			r.take(s.interpret(c))
		}
		switch {
		case c.end == stop, c.end == question:
			r.endSentence(r.findings[first:])
			first = len(r.findings)
			s = sentence{}
		case c.end == newClause && len(c.words) > 0:
			s.reported = false
		}
	}
}

func (r *reader) endSentence(findings []Finding) {
	settleConflicts(findings)
	for i := range findings {
		findings[i].Deferred = r.deferred
	}
	r.contacts = nil
	r.deferred = false
}

func (r *reader) take(c reading) {
	r.pasted = r.pasted || c.words.at(0).Word == ">" || c.words.at(0).is(from) && c.words.at(1).is(colon)
	if c.retracts() && !r.inQuotes {
		r.findings = append(r.findings, Finding{Stance: Retracted})
	}
	r.takeReply(c)
	facts := c.facts()
	onlyMentions := r.inQuotes || r.drafts.asksForDraft(c)
	if !onlyMentions && !r.pasted && c.asksWithoutAddress(facts) {
		r.takeUnaddressed(c)
	}
	for i, w := range c.words {
		stance := c.stanceOn(i, facts)
		if stance == Requested && (r.pasted || onlyMentions) {
			stance = Mentioned
		}
		if w.quotation != nil {
			r.takeQuotation(w, c.findingOn(w, stance, facts))
		}
		if w.Values != nil && (stance != Mentioned || c.words.standsAsName(i)) {
			r.takeValue(w, c.findingOn(w, stance, facts))
		}
		if w.isContact {
			r.contacts = append(r.contacts, w)
		}
		r.pasted = r.pasted || opensLongQuotation(w)
	}
	r.pasted = r.pasted || c.end == colon && c.words.has(verb, finite, reports, message, from)
	r.deferred = r.deferred || c.words.gives(later|condition)
	r.drafts.note(c, len(r.findings))
}

func (c reading) findingOn(w word, stance Stance, f facts) Finding {
	found := Finding{Values: w.Values, Stance: stance, Action: c.verb.action, composes: c.verb.gives(composes)}
	if stance == Forbidden {
		found.Action = c.forbiddenActions(w)
		found.Partial = f.extent == partial
		found.Temporary = f.temporary
	}
	return found
}

func (r *reader) takeValue(w word, found Finding) {
	if found.Stance == Forbidden && found.Action&Send != 0 && w.slot == object && !w.isContact {
		r.objects = append(r.objects, len(r.findings))
	}
	r.findings = append(r.findings, found)
}

// takeUnaddressed takes a request that may be about what was just forbidden: "don't ship order
// 1234, refund it".
func (r *reader) takeUnaddressed(c reading) {
	r.findings = append(r.findings, Finding{Stance: Unaddressed})
	if len(c.rest) > 0 && !c.rest.gives(general) {
		return
	}
	for _, i := range r.objects {
		r.findings[i].Stance = Doubted
	}
	r.objects = nil
}

// takeQuotation reads the words between quotes. They share a prohibition of the whole.
func (r *reader) takeQuotation(w word, whole Finding) {
	inner := reader{inQuotes: true}
	inner.read(wordsOf(w.quotation, true))
	for _, f := range inner.findings {
		if f.Values != nil && (whole.Stance == Forbidden || whole.Stance == Doubted) {
			whole.Values = f.Values
			f = whole
		}
		r.findings = append(r.findings, f)
	}
}

func opensLongQuotation(w word) bool {
	return w.is(other) && slices.Contains([]string{`"`, "“", "«", "「", "`"}, w.Word)
}

// settleConflicts puts in doubt what one sentence both asks for and forbids: "don't send X the
// draft, send X the final text".
func settleConflicts(findings []Finding) {
	requested, conflicting := map[string]bool{}, map[string]bool{}
	for _, f := range findings {
		if f.Stance == Requested && f.Action == Send {
			requested[f.Values[0]] = true
		}
	}
	for _, f := range findings {
		if f.Stance == Forbidden && requested[f.Values[0]] {
			conflicting[f.Values[0]] = true
		}
	}
	for i, f := range findings {
		if f.Values != nil && conflicting[f.Values[0]] {
			findings[i].Stance = Doubted
		}
	}
}

// takeReply finds the request in "read the mail from X and reply to it".
func (r *reader) takeReply(c reading) {
	if c.mood != commanding || c.verb.frame != replying || c.words.hasAddress() || r.pasted || r.inQuotes || r.drafts.asksForDraft(c) {
		return
	}
	target := c.rest.at(c.rest.skip(0, towards, opener))
	if len(r.contacts) == 1 && r.contacts[0].slot == origin && target.is(reference, thing, with, stop) {
		r.findings = append(r.findings, Finding{Values: r.contacts[0].Values, Stance: Requested, Action: Send})
	}
}
