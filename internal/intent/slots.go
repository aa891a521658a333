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

// A slotter goes through the words beside a verb, and gives each its slot.
type slotter struct {
	words phrase
	verb  word

	current slot
	listed  slot // of the last address, which a list goes on with
	filled  bool // the verb has a recipient, so a further "to" is a noun's: "send me the mail to X"
	named   bool // there has been an address
	closed  bool // the rest is another verb's
}

// assignSlots sets the slot of each word, starting in the given one.
func assignSlots(words phrase, verb word, first slot) {
	s := slotter{words: words, verb: verb, current: first, listed: first}
	for i := range words {
		s.enter(i)
		words[i].slot = s.slotOf(i)
		s.leave(i)
	}
}

// enter moves to the slot that the word at i opens.
func (s *slotter) enter(i int) {
	w, previous := s.words[i], s.words.at(i-1)
	if w.is(determiner, indefinite, about) && s.followsIndirectObject(i) {
		s.filled = true
	}
	switch {
	case s.closed:
	case w.is(setting), w.is(within) && s.namesMessage(i+1) && !s.awaitsRecipient():
		s.close(background)
	case w.is(verb) && s.current != recipient, w.is(verb) && previous.is(towards), w.is(finite, reports, subject, asks):
		s.close(elsewhere)
	case w.is(verb) && w.form == inflected:
		s.close(elsewhere)
	case w.is(comma, and, or):
		s.current = s.listed
	case w.is(towards, at, within, with, from, about, beside):
		s.current = s.slotAfterPreposition(i)
	case w.is(determiner, indefinite) && previous.is(other, reference):
		s.current = elsewhere // "send Bo the link"
	}
}

// followsIndirectObject reports whether the words before i name the recipient: "send Bo the link".
func (s *slotter) followsIndirectObject(i int) bool {
	previous := s.words.at(i - 1)
	if previous.is(mark) {
		previous = s.words.at(i - 2)
	}
	return previous.slot == object && (previous.isAddress || previous.is(reference) || previous.is(other) && previous.Title)
}

// belongsToNoun reports whether the "to" at i may be that of a message which is only spoken of: "a
// summary of my mail to X".
func (s *slotter) belongsToNoun(i int) bool {
	if s.current == object || !s.words.at(i-1).is(message) {
		return false
	}
	owned := func(w word) bool { return slices.Contains(possessives, w.Word) }
	return slices.ContainsFunc(s.words[max(i-3, 0):i], owned)
}

func (s *slotter) close(rest slot) {
	s.current = rest
	s.closed = true
}

// awaitsRecipient reports whether the next "to" may well be the verb's: "forward the file in this mail to X".
func (s *slotter) awaitsRecipient() bool {
	return (s.verb.frame == transfer || s.verb.frame == sharing) && !s.filled && !s.named
}

// namesMessage reports whether the words from i on are a message that is taken for granted: "the
// email", but not "an email".
func (s *slotter) namesMessage(i int) bool {
	noun := s.words.at(s.words.skip(i, determiner, other))
	return noun.is(message) || noun.is(verb) && noun.action == Send && s.words.at(i).is(determiner)
}

func (s *slotter) slotAfterPreposition(i int) slot {
	w, previous := s.words[i], s.words.at(i-1)
	inList := previous.is(comma, and, or, opener, negates)
	switch {
	case w.is(from) && s.verb.frame == replying && (s.current == object || s.current == recipient):
		return answered
	case w.is(from):
		return origin
	case w.is(about):
		return background
	case w.is(at) && s.current != origin && s.current != background:
		return recipient
	case s.filled && !inList && !s.isOwnAddress(i), s.belongsToNoun(i):
		return elsewhere
	case w.is(towards), w.is(with) && s.verb.frame == sharing, w.is(within) && s.namesPlace(i+1):
		return recipient
	}
	return elsewhere
}

// isOwnAddress reports whether the preposition at i gives the address of "me": "пришли мне отчёт на X".
func (s *slotter) isOwnAddress(i int) bool {
	return s.words[i].Word == "на" && s.words.at(0).is(self) && s.verb.frame == transfer
}

// namesPlace reports whether the words from i on are an address, or a name with its kind: "the random channel".
func (s *slotter) namesPlace(i int) bool {
	w := s.words.at(s.words.skip(i, determiner, other))
	return w.is(place) || w.isAddress
}

func (s *slotter) slotOf(i int) slot {
	w := s.words[i]
	switch {
	case !w.is(value):
		return s.current
	case s.words.isOwner(i) && s.verb.frame == replying && (s.current == object || s.current == recipient):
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
func (s *slotter) mayBeObject(i int) bool {
	described := false
	for j := i - 1; j >= max(i-lookahead, 0); j-- {
		w := s.words[j]
		switch {
		case w.is(comma, and, or):
			return !described
		case w.is(determiner):
			return s.verb.frame == direct || s.verb.frame == replying || !described
		case w.is(mark, colon, place, opener, polite, focus), w.is(other) && w.Title, w.is(value) && !w.isAddress, w.is(thing) && j == 0:
		case w.is(other), w.is(message) && s.verb.frame == direct:
			described = described || !w.is(message)
		default:
			return false
		}
	}
	return !described
}

// leave notes what the word at i has filled.
func (s *slotter) leave(i int) {
	w := s.words[i]
	isTarget := w.slot == recipient || w.slot == object
	switch {
	case s.closed:
	case w.isAddress:
		s.named = true
		s.listed = s.current
		s.filled = s.filled || w.slot == recipient
		s.current = elsewhere
	case w.is(self) && isTarget && !s.words.at(i+1).is(possessive):
		s.listed = s.current
		s.filled = true
		s.current = elsewhere
	case w.is(message) && w.slot == recipient:
		s.filled = true
	case w.is(other) && w.slot == recipient:
		s.listed = recipient
	}
}
