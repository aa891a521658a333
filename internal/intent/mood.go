package intent

import "slices"

// A mood is what a clause does.
type mood uint8

const (
	stating    mood = iota // or asking; it neither requests nor forbids
	commanding             // a request, if its verb is known
	forbidding
	doubting // it has a negation that may or may not forbid
)

// A reading is a clause with its verb and mood, and each word in its slot.
type reading struct {
	clause
	verb word // the zero word if it has none that is known
	mood mood
	lead phrase // the words before the verb, or else up to and with the negation
	rest phrase // those after

	earlierVerb    word // that of the clause before
	followsBan     bool // that clause forbids, and a comma joins them
	afterTimeLimit bool // that clause was only such as "for now"
}

// A sentence has what its earlier clauses mean for the next one.
type sentence struct {
	previous reading // the last that had words
	started  bool
	polite   bool // so a question mark leaves it a request
	question bool
	reported bool // it gives someone else's request
}

// interpret reads the next clause of the sentence.
func (s *sentence) interpret(c clause) reading {
	r := reading{clause: c, rest: c.words, earlierVerb: s.previous.verb}
	r.followsBan = s.previous.mood == forbidding && c.joint == comma
	r.afterTimeLimit = !r.earlierVerb.is(verb) && s.previous.words.gives(forNow) && s.previous.words.at(0).is(beside, setting)
	head := mainVerb(c.words)
	negation := slices.IndexFunc(c.words, word.negative)
	switch {
	case head >= 0:
		r.verb = c.words[head]
		r.lead, r.rest = c.words[:head], c.words[head+1:]
	case negation >= 0:
		r.lead, r.rest = c.words[:negation+1], c.words[negation+1:]
	}
	if r.verb.action == Change && r.rest.has(copies) {
		r.verb.action = Send
	}
	s.polite = s.polite || c.words.has(polite)

	switch {
	case negation >= 0 && negation < len(r.lead):
		r.mood = s.negatedMood(r, negation)
	case head >= 0 && r.rest.has(nothing) && isRequestLead(r):
		r.mood = forbidding
	case head < 0 && s.lendsVerbTo(c):
		r.verb, r.mood = s.previous.verb, s.previous.mood
	default:
		r.mood = s.plainMood(r)
	}
	if r.mood == stating && negation >= len(r.lead) {
		r.mood = doubting // "sending it to X is not allowed"
	}
	if c.words.at(0).is(excepts) && r.mood == commanding {
		r.verb = s.previous.verb
	}

	assignSlots(r.lead, r.verb, elsewhere)
	assignSlots(r.rest, r.verb, object)
	s.note(r)
	return r
}

// mainVerb returns the index of a clause's verb, or -1. That of the circumstances is not it: "don't
// joke when you write to X".
func mainVerb(words phrase) int {
	head := words.index(verb)
	circumstances := words.index(setting)
	if 0 < circumstances && circumstances < head && !words[circumstances-1].is(comma, opener, bans, dont) {
		return -1
	}
	return head
}

func (s *sentence) note(r reading) {
	first := r.words.at(r.words.skip(0, opener, mark))
	report := r.words.index(reports)
	quotes := report >= 0 && (report == len(r.words)-1 || r.words[report:].has(verb, towards))
	dictates := r.mood == commanding && r.verb.action == Send // "mail X saying to wait"
	s.reported = s.reported || quotes && !first.is(setting) && !dictates
	s.question = s.question || first.is(asks, finite)
	s.previous = r
	s.started = true
}

// lendsVerbTo reports whether a clause leaves out the verb of the one before: "send the plan to X
// and the notes to Y".
func (s *sentence) lendsVerbTo(c clause) bool {
	joined := c.joint == and || c.joint == or
	return joined && s.previous.verb.action == Send && c.words.at(0).is(determiner, indefinite, message) && !c.words.has(finite)
}

// plainMood is the mood of a clause that has no negation of its own.
func (s *sentence) plainMood(r reading) mood {
	before := s.previous
	addressed := r.lead.has(polite) || r.verb.form == imperative
	joined := s.started && (r.joint == and || r.joint == or) && !addressed
	sharesObject := before.verb.is(verb) && len(before.rest) == 0 // "don't copy and send it"
	negated := before.mood == forbidding || before.mood == doubting
	switch {
	case negated && s.started && r.joint == or, negated && joined && sharesObject:
		return before.mood
	case negated && r.joint == comma && sharesObject && len(r.rest) == 0: // "don't call, text or mail X"
		return before.mood
	case negated && joined && mayShareNegation(before):
		return doubting
	case s.reported, s.question && !addressed:
		return stating
	case joined && (before.mood == stating && !before.words.has(harmless) || before.words.has(asks)):
		return stating
	case r.end == question && !s.polite:
		return stating
	case !r.verb.is(verb) && startsAsCommand(r.words), r.verb.is(verb) && s.isRequest(r):
		return commanding
	}
	return stating
}

// mayShareNegation reports whether a clause after "and" may be under the negation of r: "don't zip
// the files and send them to X".
func mayShareNegation(r reading) bool {
	return r.rest.has(determiner, thing) && !r.rest.hasAddress()
}

// startsAsCommand reports whether words could be a command with a verb that the lexicon lacks.
func startsAsCommand(words phrase) bool {
	first := words.skip(0, opener, polite, focus, mark)
	isVerb := words.at(first).is(other, harmless, fronts, beside, stop) || words.at(first).is(message) && words.at(first+1).is(determiner, indefinite)
	return isVerb && !words.at(first+1).is(finite) && !words.has(reports)
}

func (s *sentence) isRequest(r reading) bool {
	isLabel := r.rest.at(0).is(colon) && s.previous.mood != commanding // "Email: X"
	isChineseStatement := r.verb.isHan() && (r.rest.has(setting) || r.words.has(aspect, asks) && !r.lead.has(polite))
	return isRequestLead(r) && !isLabel && !isChineseStatement && !r.mayBeForeign()
}

// isRequestLead reports whether the words before the verb, and its form, are those of a request.
func isRequestLead(r reading) bool {
	switch r.verb.form {
	case inflected: // only as in "would you mind sending"
		return len(r.lead) == 1 && r.lead.has(polite)
	case imperative:
		return !r.lead.has(asks, reports, warns) && !r.lead.at(0).is(finite)
	}
	if r.verb.isHan() {
		return leadsToChineseVerb(r.lead)
	}
	return onlyHas(r.lead, opener, polite, focus, mark, comma)
}

// leadsToChineseVerb allows for the object and the recipient, which may come first: 把报告给X发过去.
func leadsToChineseVerb(lead phrase) bool {
	fronted := lead.index(fronts, towards)
	if fronted >= 0 {
		lead = lead[:fronted]
	}
	return onlyHas(lead, opener, polite, focus, mark, comma, thing, message)
}

func onlyHas(words phrase, roles ...role) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return !w.is(roles...) })
}

// negatedMood is the mood of a clause whose lead has a negation at the given index.
func (s *sentence) negatedMood(r reading, at int) mood {
	negation := r.words[at]
	negated := r.words.at(r.words.skip(at+1, opener, focus))
	switch {
	case negation.is(excepts):
		return s.moodOfException()
	case negation.is(bans) && r.words[:at].hasAddress() && !r.verb.is(verb) && !r.words.has(manner):
		return doubting // "X should not be involved"
	case negated.is(harmless, finite), negation.is(negates) && negated.is(manner):
		return stating
	case !r.verb.is(verb) && negation.is(negates, contrasts) && at == 0 && r.words.startsListItem(1):
		return s.moodOfContrast()
	case negation.is(negates, nothing) && r.verb.action == Read && at > 0 && r.words[at-1].is(subject):
		return stating // "I can't open X"
	case negation.is(negates), s.question, r.end == question && !s.polite, r.words[:at].has(asks, setting):
		return doubting
	case governs(r, at):
		return forbidding
	}
	return doubting
}

// moodOfException is the mood of "except X", which is the reverse of the clause before.
func (s *sentence) moodOfException() mood {
	switch {
	case !s.started, s.previous.mood == doubting:
		return doubting
	case s.previous.mood == forbidding:
		return commanding
	}
	return s.moodOfContrast()
}

// moodOfContrast is the mood of "not X", which forbids unless the sentence is about something other than sending.
func (s *sentence) moodOfContrast() mood {
	before := s.previous
	if before.verb.action == Read || before.words.has(finite, subject) && before.mood != commanding {
		return doubting
	}
	return forbidding
}

// governs reports whether the negation at the given index surely belongs to the verb or, where there
// is none, to the values after it.
func governs(r reading, at int) bool {
	if !r.verb.is(verb) {
		return r.words.startsListItem(at + 1)
	}
	between := r.lead[at+1:]
	switch {
	case between.at(between.skip(0, opener)).is(comma): // "do not, for any reason, send"
		return true
	case r.verb.isHan():
		return leadsToChineseVerb(between)
	}
	return onlyHas(between, opener, polite, focus, mark, towards, subject, value, thing, self, reference, finite)
}
