package intent

// mayBeForeign reports whether the verb may be another language's noun: "Mail X zusammenfassen".
func (r *reading) mayBeForeign() bool {
	address := r.rest.index(value)
	if !r.verb.gives(borrowed) || address < 0 {
		return false
	}
	if r.words.gives(onlyEnglish) || r.lead.has(polite) || r.rest[:address].has(towards, self) {
		return false
	}
	tail := r.rest[address:]
	if tail.onlyHas(value, mark, comma) {
		tail = r.after.opening() // "Mail X, bitte zusammenfassen"
	}
	return !tail.isEnglish()
}

// opening returns the first words of p, between its punctuation.
func (p phrase) opening() phrase {
	start := min(p.skip(0, comma, colon, stop, question, newClause, mark), len(p))
	words := p[start:min(start+lookahead, len(p))]
	end := words.index(stop, question)
	if end < 0 {
		return words
	}
	return words[:end]
}

// isEnglish reports whether some word can only be English, or else every word is known as English.
func (p phrase) isEnglish() bool {
	hasEnglishNoun := p.has(indefinite) && p.gives(everyday)
	return p.gives(onlyEnglish) || hasEnglishNoun || !p.some((*word).mayBeForeign)
}

func (w *word) mayBeForeign() bool {
	if w.is(other, warns, negates) {
		return !w.gives(everyday)
	}
	return w.isHan() || russianWord.MatchString(w.Word)
}
