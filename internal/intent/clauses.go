package intent

import "iter"

// A clause is a run of words with at most one main verb.
type clause struct {
	words phrase
	joint role   // what joins it to the clause before
	end   role   // what follows it
	after phrase // the rest of the text
}

// A splitter has what is known of the clause under way.
type splitter struct {
	words      phrase
	start      int
	verb       word // its first, if it has one
	hasAddress bool
	awaitsVerb bool // as in "do not, for any reason, send"
}

// clausesOf yields the clauses of a text, in order.
func clausesOf(words phrase) iter.Seq[clause] {
	return func(yield func(clause) bool) {
		s := splitter{words: words}
		joint := stop
		for i := 0; i <= len(words); i++ {
			boundary, isWord := s.boundaryAt(i)
			if boundary == other {
				s.note(i)
				continue
			}
			if !yield(clause{words: words[s.start:i], joint: joint, end: boundary, after: words[i:]}) {
				return
			}
			joint = boundary
			s = splitter{words: words, start: i + 1}
			if !isWord {
				s.start = i
				s.note(i)
			}
		}
	}
}

// note takes the word at i into the clause.
func (s *splitter) note(i int) {
	w := &s.words[i]
	switch {
	case w.is(verb) && !s.verb.is(verb):
		s.verb = *w
		s.awaitsVerb = false
	case w.is(bans, dont) && !w.isHan() && !s.verb.is(verb):
		s.awaitsVerb = s.words.after(i, opener).is(comma)
	case w.isAddress:
		s.hasAddress = true
	}
}

// boundaryAt returns what ends the clause at i, or other if it goes on. Either the word there is
// the boundary, or it is the first of the next clause.
func (s *splitter) boundaryAt(i int) (boundary role, isWord bool) {
	w := s.words.at(i)
	switch {
	case w.is(stop, question), w.is(newClause) && !s.awaitsVerb:
		return w.role, true
	case w.is(comma, and, or) && !s.goesOnAfter(i):
		return w.role, true
	case w.is(colon) && !s.words.startsListItem(i+1):
		return colon, true
	case i == s.start:
		return other, false
	case w.isNegation() && s.startsNegatedClause(i):
		return newClause, false
	case w.is(focus) && s.verb.is(verb) && s.words.at(i+1).is(verb):
		return comma, false
	case w.is(verb):
		return s.jointBeforeVerb(i), false
	}
	return other, false
}

// goesOnAfter reports whether the comma or conjunction at i joins the items of a list, and not two clauses.
func (s *splitter) goesOnAfter(i int) bool {
	next := s.words.after(i, and, or, comma, mark)
	opensAside := next.is(polite) && s.words.at(i+2).is(comma) // "send, please, the file"
	closesAside := s.words.at(i - 1).is(polite)
	switch {
	case s.awaitsVerb:
		return true
	case (opensAside || closesAside) && !s.hasAddress:
		return true
	case s.words.startsListItem(i + 1):
		return true
	case !s.verb.is(verb):
		opening := s.words.at(s.start)
		listsValues := opening.is(value) && next.is(value)
		listsFrontedObjects := opening.is(fronts) && s.words[i].is(and)
		return listsValues || listsFrontedObjects
	case s.hasAddress:
		return false
	}
	// The verb still lacks its destination: "send the plan and the notes to X".
	return next.is(other, determiner, indefinite, value, message, place, finite) && !s.statementFollows(i+1)
}

// statementFollows reports whether the words from i on say something of a subject.
func (s *splitter) statementFollows(i int) bool {
	end := s.words.skip(i, other, determiner, indefinite, value, message, place)
	return end > i && s.words.at(end).is(finite, bans, negates)
}

// startsNegatedClause reports whether the negation at i leaves the words before it alone.
func (s *splitter) startsNegatedClause(i int) bool {
	w := &s.words[i]
	switch {
	case w.is(excepts, contrasts):
		return true
	case w.is(negates):
		return w.Word != "nor" && w.Word != "ни" && s.words.startsListItem(i+1)
	case w.is(nothing):
		return s.hasAddress && s.verb.is(verb) && !s.words.at(i+1).is(stop)
	}
	return s.verb.is(verb) && s.verb.form != inflected
}

// jointBeforeVerb finds a clause that starts without a conjunction: "mail X cc Y", 写个摘要发给X.
func (s *splitter) jointBeforeVerb(i int) role {
	w := &s.words[i]
	hasHead := s.verb.is(verb) || s.words[s.start].is(contrasts)
	switch {
	case !hasHead || w.form == inflected:
		return other
	case s.words.at(i - 1).isAddress:
		return and
	case w.isHan() && s.words.at(i+1).is(towards) && !s.words.at(i-1).is(self, reference):
		return or // what is said of the first verb holds for the second
	}
	return other
}
