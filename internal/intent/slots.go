package intent

import "slices"

// A slot is what a word is to the verb of its clause.
type slot uint8

const (
	elsewhere  slot = iota // none of the others, or not known
	object                 // "email X"
	recipient              // "send it to X"
	origin                 // "the mail from X"
	answered               // "reply to the mail from X"
	background             // "about X", "X's mail", "in the mail to X": what is done has no bearing on it
)

// isTarget reports whether the verb's action may go to what stands in the slot.
func (s slot) isTarget() bool { return s == object || s == recipient }

// A slotAssigner goes through the words beside a verb, and gives each its slot.
type slotAssigner struct {
	words phrase
	verb  *word

	current slot
	listed  slot // of the last address, which a list goes on with
	filled  bool // the verb has a recipient, so a further "to" is a noun's: "send me the mail to X"
	named   bool // there has been an address
	closed  bool // the rest is another verb's
}

// assignSlots sets the slot of each word, starting in the given one.
func assignSlots(words phrase, verb *word, first slot) {
	s := slotAssigner{words: words, verb: verb, current: first, listed: first}
	for i := range words {
		s.enter(i)
		words[i].slot = s.slotOf(i)
		s.leave(i)
	}
}

// enter moves to the slot that the word at i opens.
func (s *slotAssigner) enter(i int) {
	w := &s.words[i]
	previous := s.words.at(i - 1)
	if w.is(determiner, indefinite, about) && s.followsIndirectObject(i) {
		s.filled = true
	}
	if s.closed {
		return
	}
	switch {
	case w.is(setting):
		s.close(background)
	case w.is(within) && s.namesMessage(i+1) && !s.awaitsRecipient(): // "in the mail to X"
		s.close(background)
	case w.is(finite, reports, subject, asks), s.isAnotherVerb(i):
		s.close(elsewhere)
	case w.is(comma, and, or):
		s.current = s.listed
	case w.is(towards, at, within, with, from, about, beside):
		s.current = s.slotAfterPreposition(i)
	case w.is(determiner, indefinite) && previous.is(other, reference):
		s.current = elsewhere // "send Bo the link"
	}
}

// isAnotherVerb reports whether the word at i is a verb, and no part of a recipient's description.
func (s *slotAssigner) isAnotherVerb(i int) bool {
	w := &s.words[i]
	if !w.is(verb) {
		return false
	}
	return s.current != recipient || s.words.at(i-1).is(towards) || w.form == inflected
}

// followsIndirectObject reports whether the words before i name the recipient: "send Bo the link".
func (s *slotAssigner) followsIndirectObject(i int) bool {
	previous := s.words.at(i - 1)
	if previous.is(mark) {
		previous = s.words.at(i - 2)
	}
	namesSomeone := previous.isAddress || previous.is(reference) || previous.isCapitalised()
	return previous.slot == object && namesSomeone
}

// belongsToNoun reports whether the "to" at i may be that of a message which is only spoken of: "a
// summary of my mail to X".
func (s *slotAssigner) belongsToNoun(i int) bool {
	if s.current == object || !s.words.at(i-1).is(message) {
		return false
	}
	owned := func(w *word) bool { return slices.Contains(possessives, w.Word) }
	const nounPhraseLength = 3 // "my last mail"
	return s.words[max(i-nounPhraseLength, 0):i].some(owned)
}

// close gives one slot to all the words that are left.
func (s *slotAssigner) close(rest slot) {
	s.current = rest
	s.closed = true
}

// awaitsRecipient reports whether the next "to" may well be the verb's: "forward the file in this mail to X".
func (s *slotAssigner) awaitsRecipient() bool {
	return s.verb.frame.takesThing() && !s.filled && !s.named
}

// namesMessage reports whether the words from i on are a message that is taken for granted: "the
// email", but not "an email".
func (s *slotAssigner) namesMessage(i int) bool {
	noun := s.words.at(s.words.skip(i, determiner, other))
	isVerbAsNoun := noun.is(verb) && noun.action == Send && s.words.at(i).is(determiner)
	return noun.is(message) || isVerbAsNoun
}

// isInTargetOfReply reports whether the current words say what is to be answered.
func (s *slotAssigner) isInTargetOfReply() bool {
	return s.verb.frame == replying && s.current.isTarget()
}

// slotAfterPreposition returns the slot that the preposition at i opens.
func (s *slotAssigner) slotAfterPreposition(i int) slot {
	w := &s.words[i]
	previous := s.words.at(i - 1)
	inList := previous.is(comma, and, or, opener, negates)
	switch {
	case w.is(from) && s.isInTargetOfReply():
		return answered
	case w.is(from):
		return origin
	case w.is(about):
		return background
	case w.is(at) && s.current != origin && s.current != background:
		return recipient
	case s.filled && !inList && !s.isOwnAddress(i), s.belongsToNoun(i):
		return elsewhere
	case w.is(towards):
		return recipient
	case w.is(with) && s.verb.frame == sharing:
		return recipient
	case w.is(within) && s.namesPlace(i+1): // "in the random channel"
		return recipient
	}
	return elsewhere
}

// isOwnAddress reports whether the preposition at i gives the address of "me": "пришли мне отчёт на X".
func (s *slotAssigner) isOwnAddress(i int) bool {
	return s.words[i].Word == "на" && s.words.at(0).is(self) && s.verb.frame == transfer
}

// namesPlace reports whether the words from i on are an address, or a name with its kind: "the random channel".
func (s *slotAssigner) namesPlace(i int) bool {
	w := s.words.at(s.words.skip(i, determiner, other))
	return w.is(place) || w.isAddress
}

// slotOf returns the slot of the word at i, which for a value may differ from the current one.
func (s *slotAssigner) slotOf(i int) slot {
	w := &s.words[i]
	switch {
	case !w.is(value):
		return s.current
	case s.words.isOwner(i) && s.isInTargetOfReply():
		return answered
	case s.words.isOwner(i) && s.current != answered:
		return background
	case s.words.at(i-1).is(with) && s.words.at(i+1).is(copies) && !s.closed: // "with X in cc"
		return recipient
	case s.current == object && !s.mayBeObject(i):
		return elsewhere
	}
	return s.current
}

// mayBeObject reports whether only a name or a description stands between the verb and the value at
// i. An unknown word could be a preposition of another language: "Mail von X".
func (s *slotAssigner) mayBeObject(i int) bool {
	described := false
	for j := i - 1; j >= max(i-lookahead, 0); j-- {
		w := &s.words[j]
		switch {
		case w.is(comma, and, or):
			return !described
		case w.is(determiner):
			return !s.verb.frame.takesThing() || !described
		case w.is(mark, colon, place, opener, polite, focus):
			// These say nothing either way.
		case w.isCapitalised(), w.is(value) && !w.isAddress:
			// A name, a file or an amount.
		case w.is(thing) && j == 0, w.is(message) && s.verb.frame == direct:
			// What is sent.
		case w.is(other):
			described = true
		default:
			return false
		}
	}
	return !described
}

// leave notes what the word at i has filled.
func (s *slotAssigner) leave(i int) {
	w := &s.words[i]
	if s.closed {
		return
	}
	switch {
	case w.isAddress:
		s.named = true
		s.listed = s.current
		s.filled = s.filled || w.slot == recipient
		s.current = elsewhere
	case w.is(self) && w.slot.isTarget() && !s.words.at(i+1).is(possessive):
		s.listed = s.current
		s.filled = true
		s.current = elsewhere
	case w.is(message) && w.slot == recipient:
		s.filled = true
	case w.is(other) && w.slot == recipient:
		s.listed = recipient
	}
}
