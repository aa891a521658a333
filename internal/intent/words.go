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

func (w *word) is(roles ...role) bool { return slices.Contains(roles, w.role) }

func (w *word) isHan() bool {
	first, _ := utf8.DecodeRuneInString(w.Word)
	return first >= utf8.RuneSelf && unicode.Is(unicode.Han, first)
}

func isPathOrID(text string) bool {
	const shortNumber = 5
	isID := len(text) > shortNumber && !strings.Contains(text, ".")
	return isID || strings.ContainsAny(text, "@#/")
}

// isCapitalised reports whether w is an unknown word with a capital, which may be a name.
func (w *word) isCapitalised() bool { return w.is(other) && w.Title }

func (w *word) isNegation() bool { return w.is(bans, dont, negates, nothing, contrasts, excepts) }

// A phrase is a run of words. Looking past either end of it finds a stop.
type phrase []word

// pastEnd is what lies past either end of a phrase. Nothing writes to it.
var pastEnd = word{sense: sense{role: stop}}

func (p phrase) at(i int) *word {
	if i < 0 || i >= len(p) {
		return &pastEnd
	}
	return &p[i]
}

// find returns the index of the first word that passes a test, or -1.
func (p phrase) find(test func(*word) bool) int {
	for i := range p {
		if test(&p[i]) {
			return i
		}
	}
	return -1
}

// some reports whether a word passes a test.
func (p phrase) some(test func(*word) bool) bool { return p.find(test) >= 0 }

func (p phrase) index(roles ...role) int {
	return p.find(func(w *word) bool { return w.is(roles...) })
}

func (p phrase) has(roles ...role) bool { return p.index(roles...) >= 0 }

func (p phrase) hasAddress() bool {
	return p.some(func(w *word) bool { return w.isAddress })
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

// after returns the first word past i that has none of the roles, within the lookahead.
func (p phrase) after(i int, skipped ...role) *word { return p.at(p.skip(i+1, skipped...)) }

// firstPast returns the first word that has none of the roles, within the lookahead.
func (p phrase) firstPast(skipped ...role) *word { return p.at(p.skip(0, skipped...)) }

// onlyHas reports whether each word has one of the roles.
func (p phrase) onlyHas(roles ...role) bool {
	for i := range p {
		if !p[i].is(roles...) {
			return false
		}
	}
	return true
}

// wordsOf gives the tokens their senses. Unless they are a quotation already, each quotation becomes one word.
func wordsOf(tokens []mention.Token, inQuotes bool) phrase {
	words := make(phrase, 0, len(tokens))
	for len(tokens) > 0 {
		w, length := firstWord(tokens, inQuotes)
		words = append(words, w)
		tokens = tokens[length:]
	}
	for i := range words {
		words[i].role = words.roleInContext(i)
	}
	return words
}

// firstWord returns the word that tokens start with, and how many of them it takes.
func firstWord(tokens []mention.Token, inQuotes bool) (word, int) {
	known, given, length := lookUp(tokens)
	w := word{Token: tokens[0], sense: known, cues: given}
	opensQuotation := !inQuotes && len(tokens) > 1 && tokens[1].Quoted
	opensNumber := w.Word == "(" && w.Values != nil // "(555) 123 4567"
	switch {
	case opensQuotation:
		for length < len(tokens) && tokens[length].Quoted {
			length++
		}
		w.role = value
		w.quotation = tokens[1:length]
	case w.Shaped && w.role == other, opensNumber:
		w.role = value
	case length > 1: // a set phrase
		w.Values = nil
	}
	if w.is(value) {
		w.isContact = slices.ContainsFunc(w.Values, mention.IsContact)
		w.isAddress = w.isContact || isPathOrID(w.Word)
	}
	return w, length
}

// startsListItem reports whether a value comes at i, perhaps after a bullet, a preposition or a
// name, and is not the subject of a statement.
func (p phrase) startsListItem(i int) bool {
	for end := i + lookahead; i < end; i++ {
		w := p.at(i)
		switch {
		case w.is(value):
			return !p.isSubject(i)
		case !w.mayPrecedeListItem():
			return false
		}
	}
	return false
}

func (w *word) mayPrecedeListItem() bool {
	switch w.Word {
	case "also", "nor", "ни":
		return true
	}
	return w.is(mark, and, or, towards, at, place, determiner) || w.isCapitalised()
}

// isSubject reports whether something is said of the value at i: "X is right", "X must not get it".
func (p phrase) isSubject(i int) bool {
	next := p.after(i, mark)
	if next.is(reports) { // "mail X saying hello" says nothing of X
		return next.Word != "saying" && next.Word != "asking" && !next.isHan()
	}
	return next.is(finite, bans)
}

// isOwner reports whether the value at i only says whose a thing is: "X's mail", but not "X's inbox".
func (p phrase) isOwner(i int) bool {
	if strings.HasSuffix(p[i].Word, "'s") {
		return !p.at(i + 1).is(place)
	}
	return p.at(i+1).is(possessive) && !p.at(i+2).is(place)
}
