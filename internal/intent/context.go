package intent

import "slices"

// roleInContext settles the role of a word that has more than one use, by its neighbours.
func (p phrase) roleInContext(i int) role {
	w := &p[i]
	previous := p.at(i - 1)
	next := p.at(i + 1)
	switch {
	case w.Word == "\n":
		return p.roleOfLineBreak(i)
	case w.Word == "." && p.endsAbbreviation(i):
		return mark
	case w.is(verb) && w.isHan():
		return p.roleOfChineseVerb(i)
	case w.is(verb):
		return p.roleOfVerb(i)
	case (w.Word == "out" || w.Word == "off") && previous.is(value):
		return warns // "keep X out of this"
	case w.is(finite, reports) && previous.is(determiner, indefinite) && next.is(other, message, place):
		return other // "the forwarded mail"
	case w.is(dont) && previous.is(subject) && previous.Word != "you":
		return negates // "I don't"
	case w.is(negates) && !w.isHan() && p.makesBan(i):
		return bans
	case w.Word == "no":
		return p.roleOfNo(i)
	case w.is(harmless) && w.Word == "be" && next.is(verb):
		return opener
	case w.Word == "her" && next.is(other, message, place):
		return determiner // "her mail"
	case w.Word == "know" && previous.isNegation():
		return harmless // "don't know"
	}
	return w.role
}

// endsAbbreviation reports whether the full stop at i ends no sentence.
func (p phrase) endsAbbreviation(i int) bool {
	next := p.at(i + 1)
	sentenceGoesOn := next.is(towards, at) && !next.Title
	return abbreviations[p.at(i-1).Word] || sentenceGoesOn
}

// roleOfVerb finds the verbs that are nouns.
func (p phrase) roleOfVerb(i int) role {
	w := &p[i]
	previous := p.at(i - 1)
	next := p.at(i + 1)
	followsArticle := w.form != imperative && previous.is(determiner, indefinite) // "the email"
	endsCompound := previous.is(other) && next.is(towards)                        // "welcome mail to X"
	standsAsNoun := previous.is(verb) || next.is(from) || endsCompound            // "send mail", "mail from X"
	switch {
	case followsArticle, standsAsNoun && slices.Contains(alsoNouns, w.Word):
		return message
	case endsCompound && w.form == base && p.at(i-2).is(determiner, indefinite):
		return other // "the boarding pass to X"
	}
	return verb
}

func (p phrase) roleOfNo(i int) role {
	previous := p.at(i - 1)
	next := p.at(i + 1)
	switch {
	case previous.is(verb) && next.is(other, verb, message):
		return nothing // "send no mail"
	case previous.is(verb, place), next.is(comma):
		return mark // "reply no", "account no. 5"
	}
	return p[i].role
}

// makesBan reports whether the negation at i is "не" before a verb, or "not to".
func (p phrase) makesBan(i int) bool {
	switch p[i].Word {
	case "не":
		return p.at(i + 1).is(verb)
	case "not":
		return p.at(i+1).is(towards) && p.at(i+2).is(verb)
	}
	return false
}

// roleOfLineBreak tells the end of a sentence from a list, and from a line that was only wrapped.
func (p phrase) roleOfLineBreak(i int) role {
	previous := p.at(i - 1)
	next := p.at(i + 1)
	if previous.is(colon, comma, towards, and, or) {
		return mark
	}
	if p.startsListItem(i + 1) {
		if previous.is(value, mark) {
			return comma
		}
		return mark
	}
	isWrapped := previous.is(other, verb, determiner, thing) && next.is(other, determiner) && !next.Title
	if isWrapped {
		return mark
	}
	return stop
}

// roleOfChineseVerb finds the verbs that are nouns, are in the past, or describe a noun: 发给X的邮件.
func (p phrase) roleOfChineseVerb(i int) role {
	previous := p.at(i - 1)
	next := p.at(i + 1)
	if previous.is(fronts, possessive) && !next.is(towards) {
		return thing
	}
	isNegated := previous.isNegation() || p.at(i-2).isNegation()
	isPast := next.is(aspect) && !isNegated && !previous.is(reference, value)
	if isPast || next.is(possessive) {
		return finite
	}
	end := p.skip(i+1, towards, value, self, reference)
	describesNoun := p.at(end).is(possessive) && !p.at(end+1).is(place)
	if describesNoun && p[i].action == Send && p[i].frame != replying {
		return finite
	}
	return verb
}
