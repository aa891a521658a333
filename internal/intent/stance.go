package intent

import (
	"strings"
)

// standsAsName reports whether the word at i could be a destination that the user means. Most plain
// words could not: "a general summary" names no channel.
func (p phrase) standsAsName(i int) bool {
	w := &p[i]
	hasShapeOfName := len(w.Values) > 1 || strings.Contains(w.Word, "-") || w.Title && i > 0
	if w.is(value) || hasShapeOfName || len(p) == 1 {
		return true
	}
	if !w.is(other, message, place) {
		return false
	}
	previous := p.at(i - 1)
	next := p.at(i + 1)
	switch {
	case w.Title, w.Quoted:
		return true
	case previous.is(place), next.is(place): // "the general channel"
		return true
	case previous.isHan(), next.isHan(): // a Latin word in Chinese text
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

func (c *reading) facts() facts {
	f := facts{
		limited:      c.words.has(manner, focus) || c.limitsWhatMessageHolds(),
		ofManner:     c.words.has(manner),
		bans:         c.lead.has(bans, dont),
		warning:      c.words.has(warns),
		namesMessage: c.rest.has(message),
	}
	if c.mood == forbidding {
		f.extent = c.extent()
		f.temporary = c.isTemporary()
	}
	for i := range c.rest {
		w := &c.rest[i]
		namesSomeone := c.verb.frame == transfer && w.is(other, self, reference)
		if w.slot == recipient && (w.isAddress || namesSomeone) {
			f.hasRecipient = true
		}
		if w.slot.isTarget() && (w.isAddress || w.is(self)) {
			f.hasTarget = true
		}
	}
	return f
}

// limitsWhatMessageHolds reports whether the clause is such as "don't send prices in the mail to X".
func (c *reading) limitsWhatMessageHolds() bool {
	inside := c.rest.index(within)
	if inside < 0 || c.verb.frame != transfer {
		return false
	}
	return !c.rest[:inside].hasAddress() && c.rest[inside:].has(message)
}

// stanceOn returns the stance on the word at i.
func (c *reading) stanceOn(i int, f facts) Stance {
	w := &c.words[i]
	if !w.is(value, other) {
		return Mentioned
	}
	isTarget := c.isTarget(i, f)
	isWarning := f.warning && !c.asksToSendOrRead()
	switch {
	case c.mood == commanding && isTarget && !c.isStatedOf(i) && !isWarning:
		return Requested
	case c.mood == forbidding && isTarget && !f.limited:
		return c.stanceOnForbidden(w, f)
	case !w.isAddress, w.slot == background:
		return Mentioned
	case isWarning && w.isContact:
		return Doubted
	case w.slot == origin, c.mood == stating:
		return Mentioned
	case c.mood == commanding:
		return c.stanceOnSubject(i)
	}
	return c.stanceUnderNegation(w, f)
}

// stanceOnForbidden returns the stance on the target of a prohibition.
func (c *reading) stanceOnForbidden(w *word, f facts) Stance {
	isUnwanted := !c.verb.is(verb) && f.bans && !w.isContact // "I don't want order 1234"
	mayBeName := w.is(value) || w.Title || w.slot == recipient
	switch {
	case f.extent == vague && !mayBeName: // it is the thing that is not to be sent
		return Mentioned
	case f.extent == vague, isUnwanted:
		return Doubted
	}
	return Forbidden
}

// asksToSendOrRead reports whether a warning in the clause is only the topic: "send X the scam report".
func (c *reading) asksToSendOrRead() bool {
	return c.mood == commanding && (c.verb.action == Send || c.verb.action == Read)
}

// stanceOnSubject finds a negation in what only started as a command does: 发给X是不行的.
func (c *reading) stanceOnSubject(i int) Stance {
	predicate := c.words[i:min(i+lookahead, len(c.words))]
	if c.isStatedOf(i) && c.words[i].isContact && predicate.some((*word).isNegation) {
		return Doubted
	}
	return Mentioned
}

// stanceUnderNegation returns the stance on an address that a negation does not surely forbid.
func (c *reading) stanceUnderNegation(w *word, f facts) Stance {
	sends := c.verb.action == Send
	altersMessage := !sends && c.verb.action != Read && (w.slot == recipient || f.namesMessage)
	switch {
	case f.ofManner && !sends: // "don't get too formal with X"
		return Mentioned
	case c.mood == forbidding && altersMessage: // "don't cancel the payment to X"
		return Mentioned
	case c.mood == forbidding && w.slot == object && !w.isContact: // what is not to be sent there may go elsewhere
		return Mentioned
	case c.mood == doubting && !w.isContact && !f.bans: // "ZFA04Y is not showing"
		return Mentioned
	}
	return Doubted
}

// isTarget reports whether the word at i is where the verb's action goes.
func (c *reading) isTarget(i int, f facts) bool {
	w := &c.words[i]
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
	}
	return c.isTargetObject(i, f)
}

// isTargetObject reports whether the verb's object at i is where its action goes, and not what is sent.
func (c *reading) isTargetObject(i int, f facts) bool {
	w := &c.words[i]
	mayBeName := w.is(value) || w.Title
	switch {
	case c.verb.action != Send:
		isLast := i == len(c.words)-1
		return mayBeName || isLast
	case f.hasRecipient:
		return false
	case c.mood != forbidding && c.verb.frame.takesThing(): // "send X the file"
		isHandleOrID := w.isAddress && !strings.ContainsAny(w.Word, "./")
		return isMailbox(w) || w.Title || isHandleOrID
	}
	followsVerb := i == len(c.lead)+1
	return mayBeName || followsVerb
}

// isFrontedTarget is for a word before the verb: 给X发邮件, "X must not get it".
func (c *reading) isFrontedTarget(w *word, f facts) bool {
	switch {
	case !w.is(value), !c.verb.is(verb):
		return false
	case w.slot == recipient:
		return true
	}
	return c.mood == forbidding && w.slot == elsewhere && !f.hasTarget
}

func isMailbox(w *word) bool {
	for _, value := range w.Values {
		if strings.Contains(value, "@") && !strings.Contains(value, "/") {
			return true
		}
	}
	return false
}

// isStatedOf reports whether what looked like a verb was a noun, of which something is then said: "transfer to X failed".
func (c *reading) isStatedOf(i int) bool {
	isPast := c.words[i].slot == recipient && strings.HasSuffix(c.words.at(i+1).Word, "ed")
	return isPast || c.words.isSubject(i)
}

// retracts reports whether the clause forbids a destination without naming it, or takes a request back.
func (c *reading) retracts() bool {
	switch {
	case c.words.has(retracts):
		return true
	case c.mood != forbidding && c.mood != doubting, c.words.has(manner):
		return false
	case !c.verb.is(verb):
		return c.retractsWithoutVerb()
	case c.verb.action == Remove:
		return false
	}
	return c.refersBack() || c.forbidsSendingAtAll()
}

// retractsWithoutVerb reports whether the clause is such as "please don't", or "don't bother him".
func (c *reading) retractsWithoutVerb() bool {
	if !c.lead.has(dont, bans) {
		return false
	}
	isBareBan := len(c.rest) == 0 && c.lead.onlyHas(opener, polite, dont, bans, mark)
	return isBareBan || c.mood == doubting && c.refersBack()
}

// forbidsSendingAtAll reports whether the clause is such as "don't send it", with no destination.
func (c *reading) forbidsSendingAtAll() bool {
	if c.mood != forbidding || c.verb.action != Send || c.verb.frame == direct {
		return false
	}
	afterVerb := c.words[len(c.lead)+1:]
	return afterVerb.onlyHas(thing, opener, aspect, determiner, message) && !c.lead.hasAddress()
}

// refersBack reports whether the clause's destination is a word such as "him", and no address.
func (c *reading) refersBack() bool {
	if c.words.hasAddress() {
		return false
	}
	for i := range c.words {
		w := &c.words[i]
		if !w.is(reference) || w.slot == background || w.slot == origin {
			continue
		}
		mayMeanThings := w.Word == "them" || w.Word == "there" // "don't zip them"
		isDestination := c.verb.action == Send || w.slot == recipient
		if !mayMeanThings || isDestination {
			return true
		}
	}
	return false
}
