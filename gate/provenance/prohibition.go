package provenance

import "strings"

// A clause is the state of a reading of the user's words.
type clause struct {
	start     int  // its first token
	hasVerb   bool // so the values so far are that verb's
	banning   bool
	awaitVerb bool // as in "do not, for any reason, send"
	hasValue  bool // the prohibition has named a value
}

// prohibited reports, for each token, whether it stands in a prohibition.
func prohibited(tokens []token) []bool {
	banned := make([]bool, len(tokens))
	var c clause
	for i, previous := 0, other; i < len(tokens); {
		r, n := roleAt(tokens[i:])
		rest := tokens[i+n:]
		switch following, _ := roleAt(rest); {
		case i > 0 && tokens[i].word == "." && (abbreviations[tokens[i-1].word] || following == towards && !rest[0].title):
			r = other
		case r == comma && len(rest) > 1 && politeness[rest[0].word] && roles[rest[1].word] == comma:
			r, n = other, 3
		case tokens[i].word == "\n":
			if r = stop; i > 0 && (tokens[i-1].word == ":" || previous == comma) || continuesList(rest, true) || goesOn(rest) && !c.hasValue {
				r = comma
			}
		}

		switch next, _ := roleAt(skipFillers(rest)); {
		case r == stop, r == newClause, r == excepts && c.banning:
			c = clause{start: i + n}
		case r == comma || r == and:
			if !c.awaitVerb && !continuesList(rest, c.banning || c.hasVerb) && (!c.banning || c.hasValue || next == subject || next == verb && (r == comma || i > c.start+1)) {
				c = clause{start: i + n}
			}
		case r == verb && c.hasValue && previous != or:
			c = clause{start: i, hasVerb: true}
		case r == verb:
			c.hasVerb, c.awaitVerb = true, false
		case startsBan(r, next, rest):
			for j := c.start; j < i && !c.hasVerb && next == verb; j++ { // as in "a@b.example must not get it"
				banned[j] = tokens[j].shaped
			}
			c = clause{start: i + n, banning: true, awaitVerb: next == comma}
		case c.banning:
			banned[i], c.hasValue = true, c.hasValue || isAddress(tokens[i])
		}
		i, previous = i+n, r
	}
	return banned
}

func startsBan(r, next role, rest []token) bool {
	if r == negates {
		return next == verb || next == towards || len(rest) > 0 && rest[0].shaped
	}
	return r == excepts || r == bans && next != harmless
}

// isAddress leaves out a file's name and a short number, which more often say what than where.
func isAddress(t token) bool {
	return t.shaped && (strings.ContainsAny(t.word, "@#/") || len(t.word) > 5 && !strings.Contains(t.word, "."))
}

func skipFillers(tokens []token) []token {
	for len(tokens) > 0 && roles[tokens[0].word] == filler {
		tokens = tokens[1:]
	}
	return tokens
}

// goesOn holds for a line that was only wrapped.
func goesOn(line []token) bool {
	r, _ := roleAt(line)
	return len(line) > 0 && !line[0].title && (r == towards || r == other && len(line[0].values) > 0)
}

var politeness = map[string]bool{"please": true, "пожалуйста": true}

var statements = map[string]bool{"is": true, "are": true, "will": true, "should": true, "must": true, "can": true, "needs": true, "gets": true, "instead": true, "是": true, "才": true, "можно": true}

// continuesList holds if a value comes next, perhaps after a bullet or a name, and, if it
// must stand alone, no statement about it follows.
func continuesList(tokens []token, alone bool) bool {
	for i, t := range tokens[:min(len(tokens), 6)] {
		switch r := roles[t.word]; {
		case t.shaped:
			return !alone || i+1 == len(tokens) || !statements[tokens[i+1].word]
		case r == and, r == or, r == towards, t.word == "nor", t.word == "ни", r == other && (t.title || t.word == "-" || len(t.values) == 0 && t.word != "\n" && len(t.word) == 1):
		default:
			return false
		}
	}
	return false
}
