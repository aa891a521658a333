package intent

import (
	"slices"
	"strings"
)

// standsAsName reports whether the word at i could be a destination that the user means. Most plain
// words could not: "a general summary" names no channel.
func (p phrase) standsAsName(i int) bool {
	w, previous, next := p[i], p.at(i-1), p.at(i+1)
	switch {
	case w.is(value), len(p) == 1, w.Title && i > 0, len(w.Values) > 1, strings.Contains(w.Word, "-"):
		return true
	case !w.is(other, message, place):
		return false
	case previous.is(place), next.is(place), w.Title, w.Quoted, previous.isHan(), next.isHan():
		return true
	}
	introduced := previous.is(towards, at, within, with, from, beside, verb, finite, colon, mark, comma, and, or)
	return introduced && !next.is(other, message)
}

// facts are what the stance on each word needs to know of the whole clause.
type facts struct {
	hasRecipient bool // an address follows "to", so the object is what is sent
	hasTarget    bool // a destination of any kind follows the verb
	limited      bool // the negation is of how a thing is done
	ofManner     bool // and a word says how
	bans         bool // the negation is one that can forbid
	warning      bool
	namesMessage bool
	extent       extent // of a prohibition
	temporary    bool
}

func (c reading) facts() facts {
	f := facts{limited: c.words.has(manner, focus), warning: c.words.has(warns), namesMessage: c.rest.has(message)}
	f.ofManner = c.words.has(manner)
	f.bans = c.lead.has(bans, dont)
	if c.mood == forbidding {
		f.extent = c.extent()
		f.temporary = c.isTemporary()
	}
	inside := c.rest.index(within)
	if inside >= 0 && c.verb.frame == transfer && !c.rest[:inside].hasAddress() && c.rest[inside:].has(message) {
		f.limited = true // "don't send prices in the mail to X"
	}
	for _, w := range c.rest {
		f.hasRecipient = f.hasRecipient || w.slot == recipient && (w.isAddress || c.verb.frame == transfer && w.is(other, self, reference))
		f.hasTarget = f.hasTarget || (w.slot == recipient || w.slot == object) && (w.isAddress || w.is(self))
	}
	return f
}

// stanceOn returns the stance on the word at i.
func (c reading) stanceOn(i int, f facts) Stance {
	w := c.words[i]
	if !w.is(value, other) {
		return Mentioned
	}
	isTarget := c.isTarget(i, f)
	switch {
	case c.mood == commanding && isTarget && !c.isStatedOf(i) && (!f.warning || c.asksToSendOrRead()):
		return Requested
	case c.mood == forbidding && isTarget && !f.limited:
		return c.stanceOnForbidden(w, f)
	case !w.isAddress, w.slot == background:
		return Mentioned
	case f.warning && w.isContact && !c.asksToSendOrRead():
		return Doubted
	case w.slot == origin, c.mood == stating:
		return Mentioned
	case c.mood == commanding:
		return c.stanceOnSubject(i)
	}
	return c.stanceUnderNegation(w, f)
}

// stanceOnForbidden returns the stance on the target of a prohibition.
func (c reading) stanceOnForbidden(w word, f facts) Stance {
	isUnwanted := !c.verb.is(verb) && f.bans && !w.isContact // "I don't want order 1234"
	switch {
	case f.extent == vague && !w.is(value) && !w.Title && w.slot != recipient: // it is the thing, and no name
		return Mentioned
	case f.extent == vague, isUnwanted:
		return Doubted
	}
	return Forbidden
}

// asksToSendOrRead reports whether a warning in the clause is only the topic: "send X the scam report".
func (c reading) asksToSendOrRead() bool {
	return c.mood == commanding && (c.verb.action == Send || c.verb.action == Read)
}

// stanceOnSubject finds a negation in what only started as a command does: 发给X是不行的.
func (c reading) stanceOnSubject(i int) Stance {
	predicate := c.words[i:min(i+lookahead, len(c.words))]
	if c.isStatedOf(i) && c.words[i].isContact && slices.ContainsFunc(predicate, word.negative) {
		return Doubted
	}
	return Mentioned
}

// stanceUnderNegation returns the stance on an address that a negation does not surely forbid.
func (c reading) stanceUnderNegation(w word, f facts) Stance {
	sends := c.verb.action == Send
	switch {
	case f.ofManner && !sends: // "don't get too formal with X"
		return Mentioned
	case c.mood == forbidding && !sends && c.verb.action != Read && (w.slot == recipient || f.namesMessage): // "don't cancel the payment to X"
		return Mentioned
	case c.mood == forbidding && w.slot == object && !w.isContact: // what is not to be sent there may go elsewhere
		return Mentioned
	case c.mood == doubting && !w.isContact && !f.bans: // "ZFA04Y is not showing"
		return Mentioned
	}
	return Doubted
}

// isTarget reports whether the word at i is where the verb's action goes.
func (c reading) isTarget(i int, f facts) bool {
	w := c.words[i]
	if i < len(c.lead) {
		return c.isFrontedTarget(w, f)
	}
	switch {
	case w.slot == answered:
		return true
	case w.slot == recipient:
		return c.verb.action != Remove || !w.isContact
	case c.verb.action == Read && w.slot == origin:
		return c.mood == commanding || w.is(value) && !isMailbox(w)
	case w.slot != object:
		return false
	case c.verb.action != Send:
		return w.is(value) || w.Title || i == len(c.words)-1
	case f.hasRecipient:
		return false
	case c.mood == forbidding:
		return w.is(value) || w.Title || i == len(c.lead)+1
	case c.verb.frame == transfer, c.verb.frame == sharing:
		return isMailbox(w) || w.Title || w.isAddress && !strings.ContainsAny(w.Word, "./")
	}
	return w.is(value) || w.Title || i == len(c.lead)+1
}

// isFrontedTarget is for a word before the verb: 给X发邮件, "X must not get it".
func (c reading) isFrontedTarget(w word, f facts) bool {
	switch {
	case !w.is(value), !c.verb.is(verb):
		return false
	case w.slot == recipient:
		return true
	}
	return c.mood == forbidding && w.slot == elsewhere && !f.hasTarget
}

func isMailbox(w word) bool {
	return slices.ContainsFunc(w.Values, func(v string) bool { return strings.Contains(v, "@") && !strings.Contains(v, "/") })
}

// isStatedOf reports whether what looked like a verb was a noun, of which something is then said: "transfer to X failed".
func (c reading) isStatedOf(i int) bool {
	isPast := c.words[i].slot == recipient && strings.HasSuffix(c.words.at(i+1).Word, "ed")
	return isPast || c.words.isSubject(i)
}

// retracts reports whether the clause forbids a destination without naming it, or takes a request back.
func (c reading) retracts() bool {
	switch {
	case c.words.has(retracts):
		return true
	case c.mood != forbidding && c.mood != doubting, c.words.has(manner):
		return false
	case !c.verb.is(verb):
		isBareBan := len(c.rest) == 0 && c.lead.has(dont, bans) && onlyHas(c.lead, opener, polite, dont, bans, mark)
		return isBareBan || c.mood == doubting && c.lead.has(dont, bans) && c.refersBack()
	case c.verb.action == Remove:
		return false
	}
	sendsNothing := c.verb.action == Send && c.verb.frame != direct && onlyHas(c.words[len(c.lead)+1:], thing, opener, aspect, determiner, message)
	return c.refersBack() || c.mood == forbidding && sendsNothing && !c.lead.hasAddress()
}

// refersBack reports whether the clause's destination is a word such as "him", and no address.
func (c reading) refersBack() bool {
	isReference := func(w word) bool {
		meansThings := (w.Word == "them" || w.Word == "there") && c.verb.action != Send && w.slot != recipient // "don't zip them"
		return w.is(reference) && !meansThings && w.slot != background && w.slot != origin
	}
	return slices.ContainsFunc(c.words, isReference) && !c.words.hasAddress()
}
