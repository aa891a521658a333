package label

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// readHeader reads the value of an Authorization or a Cookie header, which has the given syntax but for its spaces.
func (s site) readHeader(r *reader, at int, inside syntax, then step) outcome {
	if s.kind == Cookie {
		return s.readCookies(r, at, inside)
	}
	token := endingAlsoAt(inside, func(r *reader, i int) bool { return r.is(i, " \t") })
	end := r.skipWord(at)
	scheme := r.slice(at, end)
	start := r.after(end, " ", "%20")
	hasScheme := start > end && (placeholder.IsName(scheme) || strings.HasPrefix(scheme, "AWS4"))
	if !hasScheme {
		s.strength = medium
		return s.judgeToken(r, measure(r, at, token), hinted, then)
	}

	start = r.skipSpaces(start)
	if hasParameters(r, start) {
		return s.readParameters(r, start)
	}
	value := measure(r, start, token)
	switch strings.ToLower(scheme) {
	case "basic":
		if isUserAndPassword(value.text(r)) {
			return value.masked(s.kind, then)
		}
	case "bearer", "token":
		text := value.text(r)
		isNoSentence := isMixed(text) || isNumber(text) || !isSpace(r.at(value.end))
		if isNoSentence {
			return s.judgeToken(r, value, stated, then)
		}
	}
	return s.judgeToken(r, value, hinted, then)
}

func (s site) judgeToken(r *reader, value extent, e evidence, then step) outcome {
	text := value.text(r)
	if r.needsMore || isCode(text) || isMetavariable(text) {
		return outcome{}
	}
	return s.judge(r, value, e, then)
}

// isUserAndPassword reports whether text is the base64 of two texts with a colon between them.
func isUserAndPassword(text string) bool {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil || !utf8.Valid(decoded) {
		return false
	}
	isControl := func(r rune) bool { return r < ' ' && r != '\n' }
	return strings.Contains(string(decoded), ":") && !strings.ContainsFunc(string(decoded), isControl)
}

// hasParameters tells the username="…" of Digest, OAuth and AWS from base64 with its padding.
func hasParameters(r *reader, at int) bool {
	end := r.skip(at, maxWord/2, func(c byte) bool { return isLetter(c) || c == '_' })
	if end == at || r.at(end) != '=' {
		return false
	}
	return isAlphanumeric(r.at(skipQuote(r, end+1)))
}

// readParameters masks all of a scheme's parameters, if any of them is random.
func (s site) readParameters(r *reader, at int) outcome {
	value := measure(r, at, s.parameters())
	text := value.text(r)
	if r.needsMore || !placeholder.LooksRandom(text) || strings.Contains(text, marker.Opening) {
		return outcome{}
	}
	return value.masked(s.kind, nil)
}

// parameters is the syntax of a list such as a="b", c=d. A quote that opens no value ends it.
func (l line) parameters() syntax {
	unquoted := until(func(r *reader, i int) bool {
		return isQuote(r.at(r.skipBackslashes(i))) || l.closesString(r, i)
	})
	return func(r *reader, i int) int {
		if r.at(i) != '=' {
			return unquoted(r, i)
		}
		q, start, quoted := openQuote(r, i+1)
		if !quoted {
			return unquoted(r, i)
		}
		value := measure(r, start, q.inside)
		if !q.standsAt(r, value.end) || value.end == start {
			return unquoted(r, i)
		}
		return value.end + q.size() - i
	}
}

// readBearer reads a token that only its scheme gives away.
func readBearer(r *reader, at int) outcome {
	s := site{name: name{kind: Authorization, strength: weak}, line: lineBefore(r, at)}
	return s.readWord(r, at, hinted)
}

var (
	cookieAttributes = setOf("path domain expires max-age samesite priority version comment")
	sessionWords     = []string{"sess", "sid", "auth", "token", "jwt", "login", "remember", "secret", "key", "pass"}
)

// readCookies reads the next name=value of a Cookie or a Set-Cookie header.
func (s site) readCookies(r *reader, at int, inside syntax) outcome {
	inCookie := endingAlsoAt(inside, func(r *reader, i int) bool { return r.is(i, "; ") })
	nameEnd := r.skip(at, maxLine, isCookieNameByte)
	cookie := site{name: name{kind: Cookie, strength: medium}}
	if nameEnd == at || r.at(nameEnd) != '=' || r.is(nameEnd+1, "=") {
		cookie.strength = weak
		return cookie.judgeToken(r, measure(r, at, inCookie), hinted, nil)
	}
	cookieName := strings.ToLower(r.slice(at, nameEnd))
	for _, word := range sessionWords {
		if strings.Contains(cookieName, word) {
			cookie.strength = strong
		}
	}

	afterCookie := func(r *reader, end int) outcome {
		end = skipQuote(r, end)
		if r.at(end) != ';' {
			return outcome{}
		}
		nextCookie := func(r *reader, at int) outcome { return s.readCookies(r, at, inside) }
		return outcome{resume: r.skipSpaces(end + 1), next: nextCookie}
	}
	value := measure(r, nameEnd+1, inCookie)
	if q, start, quoted := openQuote(r, nameEnd+1); quoted && isAlphanumeric(r.at(start)) {
		value = measure(r, start, q.inside)
	}
	if !cookieAttributes[cookieName] {
		if out := cookie.judge(r, value, stated, afterCookie); !out.isNothing() {
			return out
		}
	}
	return afterCookie(r, value.end)
}
