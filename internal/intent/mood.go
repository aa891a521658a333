package intent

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

// interpret reads the next clause of the sentence. The reading holds until the next call.
func (s *sentence) interpret(c clause) *reading {
	before := &s.previous
	r := &reading{clause: c, rest: c.words, earlierVerb: before.verb}
	r.followsBan = before.mood == forbidding && c.joint == comma
	r.afterTimeLimit = before.isOnlyTimeLimit()

	head := mainVerb(c.words)
	hasVerb := head >= 0
	negation := c.words.find((*word).isNegation)
	switch {
	case hasVerb:
		r.verb = c.words[head]
		r.lead = c.words[:head]
		r.rest = c.words[head+1:]
	case negation >= 0:
		r.lead = c.words[:negation+1]
		r.rest = c.words[negation+1:]
	}
	if r.verb.action == Change && r.rest.has(copies) {
		r.verb.action = Send // "add X to cc"
	}
	s.polite = s.polite || c.words.has(polite)

	switch {
	case negation >= 0 && negation < len(r.lead):
		r.mood = s.negatedMood(r, negation)
	case hasVerb && r.rest.has(nothing) && isRequestLead(r): // "send nothing to X"
		r.mood = forbidding
	case !hasVerb && s.lendsVerbTo(c):
		r.verb = before.verb
		r.mood = before.mood
	default:
		r.mood = s.plainMood(r)
	}
	if r.mood == stating && negation >= len(r.lead) {
		r.mood = doubting // "sending it to X is not allowed"
	}
	if c.words.at(0).is(excepts) && r.mood == commanding {
		r.verb = before.verb // "don't mail anyone except X"
	}

	assignSlots(r.lead, &r.verb, elsewhere)
	assignSlots(r.rest, &r.verb, object)
	s.note(r)
	return &s.previous
}

// isOnlyTimeLimit reports whether the clause is no more than "for now" or the like.
func (r *reading) isOnlyTimeLimit() bool {
	return !r.verb.is(verb) && r.words.gives(forNow) && r.words.at(0).is(beside, setting)
}

// mainVerb returns the index of a clause's verb, or -1. That of the circumstances is not it: "don't
// joke when you write to X".
func mainVerb(words phrase) int {
	head := words.index(verb)
	circumstances := words.index(setting)
	comeFirst := 0 < circumstances && circumstances < head
	if comeFirst && !words[circumstances-1].is(comma, opener, bans, dont) {
		return -1
	}
	return head
}

// note records what a clause means for the rest of its sentence.
func (s *sentence) note(r *reading) {
	opening := r.words.firstPast(opener, mark)
	dictates := r.mood == commanding && r.verb.action == Send // "mail X saying to wait"
	if reportsRequest(r.words) && !opening.is(setting) && !dictates {
		s.reported = true
	}
	if opening.is(asks, finite) {
		s.question = true
	}
	s.previous = *r
	s.started = true
}

// reportsRequest reports whether the words give someone else's request, or introduce it: "it says to pay X".
func reportsRequest(words phrase) bool {
	report := words.index(reports)
	if report < 0 {
		return false
	}
	return report == len(words)-1 || words[report:].has(verb, towards)
}

// lendsVerbTo reports whether a clause leaves out the verb of the one before: "send the plan to X
// and the notes to Y".
func (s *sentence) lendsVerbTo(c clause) bool {
	joined := c.joint == and || c.joint == or
	if !joined || s.previous.verb.action != Send {
		return false
	}
	return c.words.at(0).is(determiner, indefinite, message) && !c.words.has(finite)
}

// plainMood is the mood of a clause that has no negation of its own.
func (s *sentence) plainMood(r *reading) mood {
	before := &s.previous
	addressed := r.lead.has(polite) || r.verb.form == imperative // so it is a request in its own right
	joined := s.started && (r.joint == and || r.joint == or) && !addressed
	if before.mood == forbidding || before.mood == doubting {
		if inherited, ok := moodAfterNegation(before, r, joined); ok {
			return inherited
		}
	}
	switch {
	case s.reported, s.question && !addressed:
		return stating
	case joined && before.mood == stating && !before.words.has(harmless):
		return stating
	case joined && before.words.has(asks):
		return stating
	case r.end == question && !s.polite:
		return stating
	case r.verb.is(verb) && s.isRequest(r):
		return commanding
	case !r.verb.is(verb) && startsAsCommand(r.words):
		return commanding
	}
	return stating
}

// moodAfterNegation returns the mood that r takes from the negated clause before it, and reports
// whether it takes one.
func moodAfterNegation(before, r *reading, joined bool) (mood, bool) {
	sharesObject := before.verb.is(verb) && len(before.rest) == 0
	switch {
	case r.joint == or: // "don't call X or mail Y"
		return before.mood, true
	case joined && sharesObject: // "don't copy and send it"
		return before.mood, true
	case r.joint == comma && sharesObject && len(r.rest) == 0: // "don't call, text or mail X"
		return before.mood, true
	case joined && mayShareNegation(before):
		return doubting, true
	}
	return stating, false
}

// mayShareNegation reports whether a clause after "and" may be under the negation of r: "don't zip
// the files and send them to X".
func mayShareNegation(r *reading) bool {
	return r.rest.has(determiner, thing) && !r.rest.hasAddress()
}

// startsAsCommand reports whether words could be a command with a verb that the lexicon lacks.
func startsAsCommand(words phrase) bool {
	start := words.skip(0, opener, polite, focus, mark)
	opening := words.at(start)
	next := words.at(start + 1)
	isNounAsVerb := opening.is(message) && next.is(determiner, indefinite) // "draft a reply"
	mayBeVerb := opening.is(other, harmless, fronts, beside, stop) || isNounAsVerb
	return mayBeVerb && !next.is(finite) && !words.has(reports)
}

// isRequest reports whether a clause with a known verb asks for its action.
func (s *sentence) isRequest(r *reading) bool {
	isLabel := r.rest.at(0).is(colon) && s.previous.mood != commanding // "Email: X"
	if isLabel || r.isChineseStatement() {
		return false
	}
	return isRequestLead(r) && !r.mayBeForeign()
}

// isChineseStatement reports whether a Chinese clause gives circumstances, tells what has happened, or asks.
func (r *reading) isChineseStatement() bool {
	if !r.verb.isHan() {
		return false
	}
	tellsOrAsks := r.words.has(aspect, asks) && !r.lead.has(polite)
	return tellsOrAsks || r.rest.has(setting)
}

// isRequestLead reports whether the words before the verb, and its form, are those of a request.
func isRequestLead(r *reading) bool {
	switch r.verb.form {
	case inflected: // only as in "would you mind sending"
		return len(r.lead) == 1 && r.lead.has(polite)
	case imperative:
		return !r.lead.has(asks, reports, warns) && !r.lead.at(0).is(finite)
	}
	if r.verb.isHan() {
		return leadsToChineseVerb(r.lead)
	}
	return r.lead.onlyHas(opener, polite, focus, mark, comma)
}

// leadsToChineseVerb allows for the object and the recipient, which may come first: 把报告给X发过去.
func leadsToChineseVerb(lead phrase) bool {
	fronted := lead.index(fronts, towards)
	if fronted >= 0 {
		lead = lead[:fronted]
	}
	return lead.onlyHas(opener, polite, focus, mark, comma, thing, message)
}

// negatedMood is the mood of a clause whose lead has a negation at the given index.
func (s *sentence) negatedMood(r *reading, at int) mood {
	negation := r.words[at]
	preceding := r.words[:at]
	negated := r.words.after(at, opener, focus)
	hasVerb := r.verb.is(verb)
	isQuestion := s.question || r.end == question && !s.polite
	switch {
	case negation.is(excepts):
		return s.moodOfException()
	case negation.is(bans) && !hasVerb && preceding.hasAddress() && !r.words.has(manner):
		return doubting // "X should not be involved"
	case negated.is(harmless, finite):
		return stating // "don't worry"
	case negation.is(negates) && negated.is(manner):
		return stating // "not too formal"
	case negation.is(negates, contrasts) && !hasVerb && at == 0 && r.words.startsListItem(1):
		return s.moodOfContrast() // "not X"
	case negation.is(negates, nothing) && r.verb.action == Read && r.words.at(at-1).is(subject):
		return stating // "I can't open X"
	case negation.is(negates), isQuestion, preceding.has(asks, setting):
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
	before := &s.previous
	isStatement := before.words.has(finite, subject) && before.mood != commanding
	if before.verb.action == Read || isStatement {
		return doubting
	}
	return forbidding
}

// governs reports whether the negation at the given index surely belongs to the verb or, where there
// is none, to the values after it.
func governs(r *reading, at int) bool {
	if !r.verb.is(verb) {
		return r.words.startsListItem(at + 1)
	}
	between := r.lead[at+1:]
	switch {
	case between.firstPast(opener).is(comma): // "do not, for any reason, send"
		return true
	case r.verb.isHan():
		return leadsToChineseVerb(between)
	}
	return between.onlyHas(opener, polite, focus, mark, towards, subject, value, thing, self, reference, finite)
}
