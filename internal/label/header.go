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
	token := either(inside, func(r *reader, i int) bool { return r.is(i, " \t") })
	end := r.skipWord(at)
	scheme := r.slice(at, end)
	start := r.after(end, " ", "%20")
	if start == end || !placeholder.IsName(scheme) && !strings.HasPrefix(scheme, "AWS4") {
		s.strength = issued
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
		if text := value.text(r); isMixed(text) || isNumber(text) || !isSpace(r.at(value.end)) {
			return s.judgeToken(r, value, stated, then)
		}
	}
	return s.judgeToken(r, value, hinted, then)
}

func (s site) judgeToken(r *reader, value extent, e evidence, then step) outcome {
	if text := value.text(r); r.starved || isCode(text) || isMetavariable(text) {
		return outcome{}
	}
	return s.judge(r, value, e, then)
}

// isUserAndPassword reports whether text is the base64 of two texts with a colon between them.
func isUserAndPassword(text string) bool {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	isControl := func(r rune) bool { return r < ' ' && r != '\n' }
	return err == nil && utf8.Valid(decoded) && strings.Contains(string(decoded), ":") && !strings.ContainsFunc(string(decoded), isControl)
}

// hasParameters tells the username="…" of Digest, OAuth and AWS from base64 with its padding.
func hasParameters(r *reader, at int) bool {
	end := r.skip(at, maxWord/2, func(c byte) bool { return isLetter(c) || c == '_' })
	if end == at || r.at(end) != '=' {
		return false
	}
	return isAlphanumeric(r.at(skipClosingQuote(r, end+1)))
}

// readParameters masks all of a scheme's parameters, if any of them is random.
func (s site) readParameters(r *reader, at int) outcome {
	parameter := func(r *reader, i int) int {
		if r.at(i) == '=' {
			if q, start, quoted := openQuote(r, i+1); quoted {
				if value := measure(r, start, q.inside); q.standsAt(r, value.end) && value.end > start {
					return value.end + q.size() - i
				}
			}
		}
		return until(func(r *reader, i int) bool { return isQuote(r.at(r.skipBackslashes(i))) || s.closesString(r, i) })(r, i)
	}
	value := measure(r, at, parameter)
	if text := value.text(r); r.starved || !placeholder.LooksRandom(text) || strings.Contains(text, marker.Opening) {
		return outcome{}
	}
	return value.masked(s.kind, nil)
}

// readBearer reads a token that only its scheme gives away.
func readBearer(r *reader, at int) outcome {
	s := site{name: name{kind: Authorization, strength: possible}, line: lineBefore(r, at)}
	return s.readWord(r, at, hinted)
}

var (
	cookieAttributes = setOf("path domain expires max-age samesite priority version comment")
	sessionWords     = []string{"sess", "sid", "auth", "token", "jwt", "login", "remember", "secret", "key", "pass"}
)

// readCookies reads the next name=value of a Cookie or a Set-Cookie header.
func (s site) readCookies(r *reader, at int, inside syntax) outcome {
	inCookie := either(inside, func(r *reader, i int) bool { return r.is(i, "; ") })
	nameEnd := r.skip(at, maxLine, func(c byte) bool { return isPathByte(c) || c == '%' || c == '$' })
	cookie := site{name: name{kind: Cookie, strength: issued}}
	if nameEnd == at || r.at(nameEnd) != '=' || r.is(nameEnd+1, "=") {
		cookie.strength = possible
		return cookie.judgeToken(r, measure(r, at, inCookie), hinted, nil)
	}
	cookieName := strings.ToLower(r.slice(at, nameEnd))
	for _, word := range sessionWords {
		if strings.Contains(cookieName, word) {
			cookie.strength = chosen
		}
	}

	afterCookie := func(r *reader, end int) outcome {
		end = skipClosingQuote(r, end)
		if r.at(end) != ';' {
			return outcome{}
		}
		return outcome{resume: r.skipSpaces(end + 1), next: func(r *reader, at int) outcome { return s.readCookies(r, at, inside) }}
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
