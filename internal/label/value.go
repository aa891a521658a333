package label

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// judge masks a value if it is a secret. then, which may be nil, is the step to take after it.
func (s site) judge(r *reader, value extent, e evidence, then step) outcome {
	if r.needsMore || !s.givesAway(value.text(r), e) {
		return outcome{}
	}
	return value.masked(s.kind, then)
}

// readValue reads what follows a label's sign.
func (s site) readValue(r *reader, at int) outcome {
	if s.sign == ":" {
		at = skipYAMLProperties(r, at)
		if r.at(at) == '!' && r.at(r.skip(at+1, maxWord, isLetter)) == ' ' { // a tag such as !Ref
			return outcome{}
		}
		if r.is(at, "|>") {
			headerEnd := r.after(at+1, "-", "+")
			if r.endsLine(headerEnd) {
				return s.readBlock(r, headerEnd)
			}
		}
	}
	if r.endsLine(at) {
		return s.readNextLine(r, at)
	}
	if startsLiteral(r, skipWrapper(r, at)) {
		return s.readLiteral(r, at, s.evidenceOfLiteral())
	}
	switch {
	case s.bracketIsText(r, at):
		return s.readBare(r, at)
	case r.at(at) == '[' && !r.has(at, marker.Opening):
		return s.readList(r, at+1)
	case r.at(at) == '{' && s.isConnectionKeyword() && !r.has(at, "{{"):
		return s.readBraced(r, at+1)
	case r.at(at) == '{' && s.quoted:
		return s.readValueField(r, at+1)
	case s.isHeader():
		return s.readHeader(r, at, s.word(), nil)
	}
	return s.readBare(r, at)
}

// bracketIsText reports whether a bracket at an offset is a password's first character, and opens nothing.
func (s site) bracketIsText(r *reader, at int) bool {
	if !r.is(at, "[{") || r.is(at+1, `"'\`) {
		return false
	}
	if s.quoted || s.isHeader() || !s.isFirst() {
		return false
	}
	whole := measure(r, at, s.wholeWord())
	text := whole.text(r)
	isInEnvFile := s.isShellVariable() && !s.isConnectionKeyword()
	if isInEnvFile || placeholder.IsScrambled(text) {
		return true
	}
	return s.kind == Password && isMalformed(text) && s.endsItsLine(r, whole)
}

func (s site) isHeader() bool {
	return s.strength == strong && (s.kind == Authorization || s.kind == Cookie)
}

// evidenceOfLiteral allows for the colon of a ? b : c, and for that of a case in a switch.
func (s site) evidenceOfLiteral() evidence {
	isTernary := s.previous() == '?' && s.sign == ":"
	if isTernary || s.lastWord() == "case" {
		return hinted
	}
	return stated
}

// wrapper matches what makes a string into bytes, a secret or a list.
var wrapper = regexp.MustCompile(`\A(?:\[\]byte\(|\[\]string\{|(?:new )?(?:Secret(?:Str|Bytes|String)?|String|String::from|Some|bytes|(?:\w+\.)?(?:from[Hh]ex|unhexlify|b64decode|atob|DecodeString)|Buffer\.from|aws\.String|ptr\.To)\(|\(|ConvertTo-SecureString )\z`)

func skipWrapper(r *reader, at int) int {
	end := r.after(at, "new ", "[]")
	end = r.skip(end, maxWord/2, func(c byte) bool { return isPathByte(c) || c == ':' })
	if r.is(end, "({ ") && wrapper.MatchString(r.slice(at, end+1)) {
		return end + 1
	}
	return at
}

// readLiteral reads a string literal, if one stands at an offset.
func (s site) readLiteral(r *reader, at int, e evidence) outcome {
	q, start, ok := openQuote(r, skipWrapper(r, at))
	if !ok || s.endsEnclosingString(r, q, start) {
		return outcome{}
	}
	return s.readString(r, q, start, e, s.continuation(q))
}

// endsEnclosingString tells the last quote of input("Password: ") from the first of a value.
func (s site) endsEnclosingString(r *reader, q quote, start int) bool {
	if s.quoted || !s.isInside(q.mark[0]) {
		return false
	}
	return r.at(start) <= ' ' || r.is(start, `),;+.]}%\`)
}

func (s site) readString(r *reader, q quote, start int, e evidence, then step) outcome {
	if s.isHeader() {
		return s.readHeader(r, start, q.inside, then)
	}
	value := measure(r, start, q.inside)
	if !value.unfinished && !q.standsAt(r, value.end) {
		e = hinted
	}
	return s.judge(r, value, e, then)
}

// continuation masks the strings that are added to a secret one, as in "abc" + "def", or that replace it, as in "abc" -> "def".
func (s site) continuation(q quote) step {
	return func(r *reader, at int) outcome {
		sign := r.skipToText(at + q.size())
		end := r.after(sign, "+", "->")
		if !q.standsAt(r, at) || end == sign {
			return outcome{}
		}
		next, start, ok := openQuote(r, r.skipToText(end))
		if !ok || next != q {
			return outcome{}
		}
		value := measure(r, start, q.inside)
		if !isAlphanumeric(r.at(start)) {
			return outcome{}
		}
		return value.masked(s.kind, s.continuation(q))
	}
}

// readWord reads a literal or a single word.
func (s site) readWord(r *reader, at int, e evidence) outcome {
	if startsLiteral(r, at) {
		return s.readLiteral(r, at, e)
	}
	value := measure(r, r.after(at, "**"), s.word())
	text := value.text(r)
	if r.needsMore {
		return outcome{}
	}
	isNextFlag := strings.HasPrefix(text, "-")
	if isNextFlag || isCode(text) || isMetavariable(text) {
		return outcome{}
	}
	return s.withLastMarks(r, s.judge(r, value, e, nil))
}

// isMetavariable reports whether text is like the FILE of a usage message.
func isMetavariable(text string) bool {
	return !strings.ContainsFunc(text, unicode.IsLower) && !hasDigit(text) && placeholder.IsName(text)
}
