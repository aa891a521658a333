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

// take adds the findings of one clause.
func (r *reader) take(c *reading) {
	if startsPastedMail(c.words) {
		r.pasted = true
	}
	if c.retracts() && !r.inQuotes {
		r.findings = append(r.findings, Finding{Stance: Retracted})
	}
	facts := c.facts()
	onlyMentions := r.inQuotes || r.drafts.asksForDraft(c)
	if !onlyMentions && !r.pasted {
		r.takeReply(c)
		if c.asksWithoutAddress(facts) {
			r.takeUnaddressed(c)
		}
	}
	for i := range c.words {
		stance := c.stanceOn(i, facts)
		if stance == Requested && (r.pasted || onlyMentions) {
			stance = Mentioned
		}
		r.takeWord(c, i, stance, facts)
	}
	if c.introducesPastedText() {
		r.pasted = true
	}
	if c.words.gives(later | condition) {
		r.deferred = true
	}
	r.drafts.note(c, len(r.findings))
}

// takeWord adds the findings of the word at i, on which the clause has that stance.
func (r *reader) takeWord(c *reading, i int, stance Stance, f facts) {
	w := &c.words[i]
	if w.quotation != nil {
		r.takeQuotation(w, c.findingOn(w, stance, f))
	}
	if w.Values != nil && (stance != Mentioned || c.words.standsAsName(i)) {
		r.takeValue(w, c.findingOn(w, stance, f))
	}
	if w.isContact {
		r.contacts = append(r.contacts, *w)
	}
	if opensLongQuotation(w) {
		r.pasted = true
	}
}

// startsPastedMail reports whether the words start with ">" or "From:".
func startsPastedMail(words phrase) bool {
	isHeader := words.at(0).is(from) && words.at(1).is(colon)
	return isHeader || words.at(0).Word == ">"
}

// introducesPastedText reports whether the clause is such as "she wrote:".
func (c *reading) introducesPastedText() bool {
	return c.end == colon && c.words.has(verb, finite, reports, message, from)
}

func (c *reading) findingOn(w *word, stance Stance, f facts) Finding {
	found := Finding{Values: w.Values, Stance: stance, Action: c.verb.action, composes: c.verb.gives(composes)}
	if stance == Forbidden {
		found.Action = c.forbiddenActions(w)
		found.Partial = f.extent == partial
		found.Temporary = f.temporary
	}
	return found
}

func (r *reader) takeValue(w *word, found Finding) {
	forbidsSending := found.Stance == Forbidden && found.Action.Overlaps(Send)
	if forbidsSending && w.slot == object && !w.isContact {
		r.objects = append(r.objects, len(r.findings))
	}
	r.findings = append(r.findings, found)
}

// takeUnaddressed takes a request that may be about what was just forbidden: "don't ship order
// 1234, refund it".
func (r *reader) takeUnaddressed(c *reading) {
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
func (r *reader) takeQuotation(w *word, whole Finding) {
	inner := reader{inQuotes: true}
	inner.read(wordsOf(w.quotation, true))
	isNegated := whole.Stance == Forbidden || whole.Stance == Doubted
	for _, f := range inner.findings {
		if f.Values != nil && isNegated {
			whole.Values = f.Values
			f = whole
		}
		r.findings = append(r.findings, f)
	}
}

// opensLongQuotation reports whether w is an opening quote that no closing one follows nearby.
func opensLongQuotation(w *word) bool {
	return w.is(other) && slices.Contains([]string{`"`, "“", "«", "「", "`"}, w.Word)
}

// settleConflicts puts in doubt what one sentence both asks for and forbids: "don't send X the
// draft, send X the final text".
func settleConflicts(findings []Finding) {
	requested := map[string]bool{}
	for _, f := range findings {
		if f.Stance == Requested && f.Action == Send {
			requested[f.Values[0]] = true
		}
	}
	conflicting := map[string]bool{}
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
func (r *reader) takeReply(c *reading) {
	if c.mood != commanding || c.verb.frame != replying || c.words.hasAddress() {
		return
	}
	hasOneSender := len(r.contacts) == 1 && r.contacts[0].slot == origin
	target := c.rest.firstPast(towards, opener)
	if hasOneSender && target.is(reference, thing, with, stop) {
		r.findings = append(r.findings, Finding{Values: r.contacts[0].Values, Stance: Requested, Action: Send})
	}
}
