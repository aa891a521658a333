package label

import (
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// maxJudged is how much of a value is read before it is judged. The rest need not be held back.
const maxJudged = 256

// A syntax says how far a value goes. It returns the size of what comes next in the value at i, or 0 at its end.
// No value ends at a letter or a digit.
type syntax func(r *reader, i int) int

// An extent is a value, or the start of a long one.
type extent struct {
	start, end int
	syntax     syntax
	unfinished bool
}

func measure(r *reader, start int, s syntax) extent {
	e := extent{start: start, end: start, syntax: s}
	for e.end-start < maxJudged {
		if end := r.skipAlphanumerics(e.end, start+maxJudged); end > e.end {
			e.end = end
			continue
		}
		size := s(r, e.end)
		if size == 0 || r.needsMore {
			return e
		}
		e.end += size
	}
	e.unfinished = true
	return e
}

func (e extent) text(r *reader) string { return r.slice(e.start, e.end) }

// masked is the outcome for a value that is a secret. then, which may be nil, is the step to take at its end.
func (e extent) masked(kind Kind, then step) outcome {
	out := outcome{kind: kind, start: e.start, end: e.end, unfinished: e.unfinished, next: then}
	if e.unfinished {
		out.next = func(r *reader, at int) outcome { return measure(r, at, e.syntax).masked(kind, then) }
	}
	return out
}

// skipped is the outcome for a value that is no secret. then is the step to take at its end.
func (e extent) skipped(then step) outcome {
	if !e.unfinished {
		return outcome{resume: e.end, next: then}
	}
	return outcome{resume: e.end, next: func(r *reader, at int) outcome { return measure(r, at, e.syntax).skipped(then) }}
}

// until is the syntax of a value that ends with its line, or where ends says.
func until(ends func(r *reader, i int) bool) syntax {
	return func(r *reader, i int) int {
		c, size := r.runeAt(i)
		isControl := c < ' ' && c != '\t'
		if isControl || ends(r, i) {
			return 0
		}
		if c == '\\' {
			return r.skipBackslashes(i) - i
		}
		return size
	}
}

// endingAlsoAt is the syntax s, with one more way to end.
func endingAlsoAt(s syntax, ends func(r *reader, i int) bool) syntax {
	return func(r *reader, i int) int {
		if ends(r, i) {
			return 0
		}
		return s(r, i)
	}
}

// closesString reports whether the string that the label stands in ends at i, or its line does.
func (l line) closesString(r *reader, i int) bool {
	if l.escaped && r.afterNewline(i) > i {
		return true
	}
	quote := r.skipBackslashes(i)
	return l.isInside(r.at(quote)) && !isAlphanumeric(r.at(quote+1))
}

// closingMarks may follow a value in code or in a sentence.
const closingMarks = "\"'`,;.)]}>*\\"

// onlyMarksFollow reports whether the rest of the word at i is punctuation, or a link's or an object's end.
func (l line) onlyMarksFollow(r *reader, i int) bool {
	for end := i + maxWord; i < end && r.is(i, closingMarks); i++ {
		if l.closesString(r, i) || r.hasAny(i, "},", "],", ")](", `",`, "',") {
			return true
		}
	}
	return r.at(i) <= ' ' || isWideMark(r, i)
}

func isWideMark(r *reader, i int) bool {
	c, _ := r.runeAt(i)
	return c > '~' && strings.ContainsRune("，。；、！？（）「」【】“”»،", c)
}

// startsTag reports whether an end tag or a line break of HTML stands at i.
func startsTag(r *reader, i int) bool {
	if r.has(i, "</") {
		return r.is(r.skipWord(i+len("</")), ">:")
	}
	return r.hasAny(i, "<br>", "<br/", "<br ")
}

// startsField reports whether a name and one of the signs stand at i, as in "port=1".
func startsField(r *reader, i int, signs string) bool {
	end := r.skip(i, maxWord, isFieldByte)
	return end > i && !isDigit(r.at(i)) && r.is(end, signs)
}

// startsNamedField is startsField for a name that a person would choose, which the rest of a password seldom is.
func startsNamedField(r *reader, i int, signs string) bool {
	isQuery := r.at(i-1) == '&' && isLower(r.at(i)) && r.at(i+1) == '=' // where a letter will do
	if isQuery {
		return true
	}
	return startsField(r, i, signs) && isFieldName(r.wordAt(i))
}

func isFieldName(text string) bool {
	const minLowerCase, minWord = 2, 3
	stem := strings.TrimRight(text, "0123456789")
	isLowerCase := !strings.ContainsFunc(stem, func(c rune) bool { return unicode.IsUpper(c) || unicode.IsDigit(c) })
	if isLowerCase && len(text) >= minLowerCase {
		return true
	}
	return len(stem) >= minWord && placeholder.IsName(stem)
}

// startsSetting reports whether a connection string's next setting stands at i, as in ";User Id=app".
func startsSetting(r *reader, i int) bool {
	if r.at(i) != ';' {
		return false
	}
	end := r.skip(i+1, maxWord/2, isSettingByte)
	return end > i+2 && r.at(end) == '=' && isFieldName(r.wordAt(i+1))
}

// wholeWord is the syntax of a value that only white space ends, as in an env file.
func (l line) wholeWord() syntax {
	return until(func(r *reader, i int) bool {
		switch c := r.at(i); {
		case isSpace(c):
			return true
		case c == ';':
			return r.is(i+1, " \n")
		case c == '<':
			return startsTag(r, i)
		case c == '\\', isQuote(c):
			if l.closesString(r, i) {
				return true
			}
			return l.escaped && r.afterEscape(i, "t") > i
		}
		return isWideMark(r, i)
	})
}

// word is the syntax of a value among other things: in a sentence, a list, a call or a query.
func (l line) word() syntax {
	whole := l.wholeWord()
	inQuery := l.previous() == '?' || l.previous() == '&'
	return func(r *reader, i int) int {
		switch c := r.at(i); {
		case c == '&' && (inQuery || startsNamedField(r, r.after(i+1, "amp;"), "=%")):
			return 0
		case c == ',' && startsNamedField(r, i+1, "=:"), startsSetting(r, i):
			return 0
		case r.is(i, closingMarks) && l.onlyMarksFollow(r, i):
			return 0
		}
		return whole(r, i)
	}
}

// openers has the mark that each of closers closes.
const openers, closers = "([{<*", ")]}>*"

// withStrayMarks extends a password over the marks after it that close nothing on its line.
func (l line) withStrayMarks(r *reader, end int) int {
	limit := end + maxWord
	for i := end; i < limit && r.is(i, ",;."+closers); i++ {
		n := strings.IndexByte(closers, r.at(i))
		if n < 0 {
			continue
		}
		if strings.IndexByte(l.before, openers[n]) >= 0 {
			break
		}
		end = i + 1
	}
	return end
}

// phrase is the syntax of a value that may hold spaces. It ends at a comment or the next field.
func (l line) phrase() syntax {
	inBraces := l.isInBraces()
	return until(func(r *reader, i int) bool {
		if isSpace(r.at(i)) {
			return l.followsPhrase(r, r.skipSpaces(i))
		}
		if l.endsAnyValue(r, i) || r.has(i, "; ") {
			return true
		}
		return inBraces && r.at(i) == '}' && l.onlyMarksFollow(r, i)
	})
}

// followsPhrase reports whether what stands at i, after a space, is no part of the value before it.
func (l line) followsPhrase(r *reader, i int) bool {
	switch {
	case r.endsLine(i):
		return true
	case r.is(i, `#(|\`), r.hasAny(i, "&&", "//", "- ", "; "): // a comment, or more of a command
		return true
	case r.hasAny(i, marker.Opening), startsField(r, i, "=:"):
		return true
	}
	return l.closesString(r, i)
}

// endsAnyValue reports whether the string, the sentence or the element around the label ends at i.
func (l line) endsAnyValue(r *reader, i int) bool {
	return l.closesString(r, i) || isWideMark(r, i) || startsTag(r, i)
}

// setting is the syntax of a value in a connection string, which only a semicolon ends.
func (l line) setting() syntax {
	return until(func(r *reader, i int) bool {
		return r.at(i) == ';' || l.endsAnyValue(r, i)
	})
}
