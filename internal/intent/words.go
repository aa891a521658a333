package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/mention"
)

// A word is a token, or a set phrase, with its sense in the sentence.
type word struct {
	mention.Token
	sense
	cues cue
	slot slot
	// isContact holds for a way to reach someone. isAddress also holds for a path or an id, but not for
	// a file's name or a short number, which more often say what than where.
	isContact, isAddress bool
	// quotation has the tokens between the quotes, if the word is an opening quote.
	quotation []mention.Token
}

func (w word) is(roles ...role) bool { return slices.Contains(roles, w.role) }

func (w word) isHan() bool {
	first, _ := utf8.DecodeRuneInString(w.Word)
	return unicode.Is(unicode.Han, first)
}

func isPathOrID(text string) bool {
	const shortNumber = 5
	return strings.ContainsAny(text, "@#/") || len(text) > shortNumber && !strings.Contains(text, ".")
}

func (w word) negative() bool { return w.is(bans, dont, negates, nothing, contrasts, excepts) }

// A phrase is a run of words. Looking past either end of it finds a stop.
type phrase []word

func (p phrase) at(i int) word {
	if i < 0 || i >= len(p) {
		return word{sense: sense{role: stop}}
	}
	return p[i]
}

func (p phrase) index(roles ...role) int {
	return slices.IndexFunc(p, func(w word) bool { return w.is(roles...) })
}

func (p phrase) has(roles ...role) bool { return p.index(roles...) >= 0 }

func (p phrase) hasAddress() bool {
	return slices.ContainsFunc(p, func(w word) bool { return w.isAddress })
}

// lookahead bounds each search from a word to those after it, which keeps the reading linear.
const lookahead = 8

// skip returns the index of the first word from i on that has none of the roles, or gives up at the lookahead.
func (p phrase) skip(i int, roles ...role) int {
	end := i + lookahead
	for i < end && p.at(i).is(roles...) {
		i++
	}
	return i
}

// wordsOf gives the tokens their senses. Unless they are a quotation already, each quotation becomes one word.
func wordsOf(tokens []mention.Token, inQuotes bool) phrase {
	words := make(phrase, 0, len(tokens))
	for len(tokens) > 0 {
		s, given, length := lookUp(tokens)
		w := word{Token: tokens[0], sense: s, cues: given}
		switch {
		case !inQuotes && len(tokens) > 1 && tokens[1].Quoted:
			for length < len(tokens) && tokens[length].Quoted {
				length++
			}
			w.role = value
			w.quotation = tokens[1:length]
		case w.Shaped && w.role == other, w.Word == "(" && w.Values != nil:
			w.role = value
		case length > 1:
			w.Values = nil
		}
		w.isContact = w.is(value) && slices.ContainsFunc(w.Values, mention.IsContact)
		w.isAddress = w.isContact || w.is(value) && isPathOrID(w.Word)
		words = append(words, w)
		tokens = tokens[length:]
	}
	for i := range words {
		words[i].role = words.roleInContext(i)
	}
	return words
}

// roleInContext settles the words that have more than one use.
func (p phrase) roleInContext(i int) role {
	w, previous, next := p[i], p.at(i-1), p.at(i+1)
	switch {
	case w.Word == "\n":
		return p.roleOfLineBreak(i)
	case w.Word == "." && (abbreviations[previous.Word] || next.is(towards, at) && !next.Title):
		return mark
	case w.is(verb) && w.isHan():
		return p.roleOfChineseVerb(i)
	case w.is(verb) && w.form != imperative && previous.is(determiner, indefinite):
		return message
	case w.is(verb) && slices.Contains(alsoNouns, w.Word) && (previous.is(verb) || next.is(from) || previous.is(other) && next.is(towards)):
		return message
	case w.is(verb) && w.form == base && previous.is(other) && p.at(i-2).is(determiner, indefinite) && next.is(towards):
		return other // "the boarding pass to X"
	case (w.Word == "out" || w.Word == "off") && previous.is(value):
		return warns // "keep X out of this"
	case w.is(finite, reports) && previous.is(determiner, indefinite) && next.is(other, message, place):
		return other // "the forwarded mail"
	case w.is(dont) && previous.is(subject) && previous.Word != "you":
		return negates
	case w.is(negates) && !w.isHan() && p.makesBan(i):
		return bans
	case w.Word == "no" && previous.is(verb) && next.is(other, verb, message):
		return nothing
	case w.Word == "no" && (previous.is(verb, place) || next.is(comma)):
		return mark // "reply no", "account no. 5"
	case w.is(harmless) && w.Word == "be" && next.is(verb):
		return opener
	case w.Word == "her" && next.is(other, message, place):
		return determiner
	case w.Word == "know" && previous.negative():
		return harmless
	}
	return w.role
}

// makesBan reports whether the negation at i is "не" before a verb, or "not to".
func (p phrase) makesBan(i int) bool {
	if p[i].Word == "не" {
		return p.at(i + 1).is(verb)
	}
	return p[i].Word == "not" && p.at(i+1).is(towards) && p.at(i+2).is(verb)
}

// roleOfLineBreak tells the end of a sentence from a list, and from a line that was only wrapped.
func (p phrase) roleOfLineBreak(i int) role {
	previous, next := p.at(i-1), p.at(i+1)
	switch {
	case previous.is(colon, comma, towards, and, or):
		return mark
	case p.startsListItem(i + 1):
		if previous.is(value, mark) {
			return comma
		}
		return mark
	case !next.Title && next.is(other, determiner) && previous.is(other, verb, determiner, thing):
		return mark
	}
	return stop
}

// roleOfChineseVerb finds the verbs that are nouns, are in the past, or describe a noun: 发给X的邮件.
func (p phrase) roleOfChineseVerb(i int) role {
	previous, next := p.at(i-1), p.at(i+1)
	if previous.is(fronts, possessive) && !next.is(towards) {
		return thing
	}
	if next.is(possessive) || next.is(aspect) && !previous.negative() && !p.at(i-2).negative() && !previous.is(reference, value) {
		return finite
	}
	end := p.skip(i+1, towards, value, self, reference)
	describes := p.at(end).is(possessive) && !p.at(end+1).is(place)
	if describes && p[i].action == Send && p[i].frame != replying {
		return finite
	}
	return verb
}

// startsListItem reports whether a value comes at i, perhaps after a bullet, a preposition or a
// name, and is not the subject of a statement.
func (p phrase) startsListItem(i int) bool {
	for end := i + lookahead; i < end; i++ {
		w := p.at(i)
		switch {
		case w.is(value):
			return !p.isSubject(i)
		case w.is(mark, and, or, towards, at, place, determiner), w.is(other) && w.Title:
		case w.Word == "also", w.Word == "nor", w.Word == "ни":
		default:
			return false
		}
	}
	return false
}

// isSubject reports whether something is said of the value at i: "X is right", "X must not get it".
func (p phrase) isSubject(i int) bool {
	next := p.at(p.skip(i+1, mark))
	return next.is(finite, bans) || next.is(reports) && next.Word != "saying" && next.Word != "asking" && !next.isHan()
}

// isOwner reports whether the value at i only says whose a thing is: "X's mail", but not "X's inbox".
func (p phrase) isOwner(i int) bool {
	if strings.HasSuffix(p[i].Word, "'s") {
		return !p.at(i + 1).is(place)
	}
	return p.at(i+1).is(possessive) && !p.at(i+2).is(place)
}
