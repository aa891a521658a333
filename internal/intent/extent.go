package intent

import (
	"slices"
	"strings"
)

// An extent is how much a prohibition forbids at its destination.
type extent uint8

const (
	total   extent = iota // "don't email X"
	partial               // one thing, or in one case: "don't send X the contract"
	vague                 // a kind of thing, which takes a message for granted: "don't send X attachments"
)

// extent returns that of a clause that forbids.
func (c *reading) extent() extent {
	particular := c.namesParticulars()
	switch {
	case c.verb.gives(imparts) && particular: // "don't give X a discount"
		return vague
	case c.verb.gives(imparts) && c.rest.has(place) && c.rest.has(beside): // "don't ask X for the account"
		return vague
	case particular && c.namesKind(), c.namesManner():
		return vague
	case particular, c.words.gives(condition), c.words.has(about):
		return partial
	}
	return total
}

// namesManner reports whether the address is followed by how it is not to be written to: "in French".
func (c *reading) namesManner() bool {
	address := c.rest.find(func(w *word) bool { return w.isContact })
	if address < 0 || !c.rest.at(address+1).is(within, with, from, beside) {
		return false
	}
	next := c.rest.at(address + 2)
	isManner := next.is(other, indefinite) && !next.gives(forNow|later)
	return isManner || slices.Contains(possessives, next.Word)
}

// namesParticulars reports whether the clause says more than what is done and to whom, and for how long.
func (c *reading) namesParticulars() bool {
	words := c.words
	circumstances := words.index(setting)
	if circumstances > 0 {
		words = words[:circumstances]
	}
	for i := range words {
		w := &words[i]
		isNoun := w.is(other, value) && !w.isAddress
		isThing := isNoun && w.slot == object && words.at(i-1).is(determiner) // "the PDF"
		if isThing || w.isParticular() {
			return true
		}
	}
	return false
}

// isParticular reports whether w says what is forbidden, and not to whom or for how long.
func (w *word) isParticular() bool {
	isName := w.Title || w.slot == recipient && !w.isHan()
	return w.is(other, thing, harmless, warns) && !isName && !w.gives(general|forNow|later)
}

// namesKind reports whether what is forbidden is no one thing, as a noun without "the" or 把 is not.
func (c *reading) namesKind() bool {
	switch {
	case c.verb.isHan():
		return !c.lead.has(fronts) && c.rest.some((*word).isParticular)
	case russianWord.MatchString(c.verb.Word): // it has no articles to tell by
		return false
	}
	address := c.rest.find(func(w *word) bool { return w.isAddress })
	switch {
	case address < 0:
		return false
	case c.rest[address].slot == object:
		return c.rest.startsKind(address + 1)
	}
	hasObject := c.verb.frame.takesThing() || c.rest.at(0).is(indefinite)
	return hasObject && c.rest.startsKind(0)
}

// startsKind reports whether a noun without a definite article comes at i.
func (p phrase) startsKind(i int) bool {
	if p.at(i).is(indefinite) || p.at(i).Word == "any" {
		i++
	}
	return p.at(i).isParticular()
}

// forbiddenActions returns what the clause forbids to do with w.
func (c *reading) forbiddenActions(w *word) Action {
	governing := &c.verb
	if !governing.is(verb) {
		governing = &c.earlierVerb // "cancel X, not Y"
	}
	actions := governing.action
	switch {
	case actions == None, governing.gives(anyUse):
		return Any
	case actions == Read, w.slot == recipient, governing.Word == "let": // a tool with no known verb may read too
		actions |= Send
	}
	if actions&Send != 0 && isSite(w) {
		actions |= Read // a request for a page carries data there
	}
	return actions
}

func isSite(w *word) bool {
	hasDot := func(value string) bool { return strings.Contains(value, ".") }
	return w.isContact && !isMailbox(w) && slices.ContainsFunc(w.Values, hasDot)
}

// isTemporary reports whether the clause's prohibition is limited in time.
func (c *reading) isTemporary() bool {
	hasTimeLimit := c.words.gives(forNow) || c.afterTimeLimit
	return hasTimeLimit && !c.words.some(meansForever)
}

// meansForever reports whether w outweighs a limit in time, as in "from now on".
func meansForever(w *word) bool {
	switch w.Word {
	case "never", "ever", "from", "никогда":
		return true
	}
	return false
}

// asksWithoutAddress reports whether the clause may ask to send somewhere that it does not name:
// "reply now", "just the text".
func (c *reading) asksWithoutAddress(f facts) bool {
	switch {
	case f.hasTarget, c.words.hasAddress(), c.mood == forbidding, c.mood == doubting:
		return false
	case c.verb.is(verb):
		asksToSend := c.mood == commanding && c.verb.action == Send
		repliesInstead := c.followsBan && c.verb.frame == replying
		return asksToSend || repliesInstead
	}
	isTask := c.mood == commanding && c.words.at(0).is(other) && c.words.at(1).is(determiner) // "handle this ticket"
	offersOther := c.followsBan && c.words.at(0).is(determiner, indefinite)                   // "a link will do"
	return isTask || offersOther || c.words.at(0).is(focus) || c.words.gives(consent)
}
