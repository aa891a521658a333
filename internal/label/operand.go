package label

import (
	"regexp"
	"strings"
)

// maxOperands is how many words of a command are read in search of its password.
const maxOperands = 8

// operands returns the words of a command from an offset on, with their quotes.
func (l line) operands(r *reader, at int) (words []extent) {
	for len(words) < maxOperands && !r.is(at, "|&;<>#") {
		word := measure(r, at, l.wholeWord())
		q, start, quoted := openQuote(r, at)
		if quoted {
			word = measure(r, start, q.inside)
			word.start = at
		}
		if quoted && q.standsAt(r, word.end) {
			word.end += q.size()
		} else if word.end == at || l.closesString(r, at) {
			break
		}
		words = append(words, word)
		if word.unfinished || !isSpace(r.at(word.end)) {
			break
		}
		at = r.skipSpaces(word.end)
	}
	return words
}

// readHtpasswd reads the arguments of htpasswd -b FILE USER PASSWORD. With -n there is no file.
func (s site) readHtpasswd(r *reader, at int) outcome {
	var flags strings.Builder
	words := s.operands(r, at)
	for len(words) > 0 && (r.at(words[0].start) == '-' || isNumber(words[0].text(r))) {
		flags.WriteString(words[0].text(r))
		words = words[1:]
	}
	place := 2
	if strings.Contains(flags.String(), "n") {
		place = 1
	}
	if !strings.Contains(flags.String(), "b") || len(words) <= place {
		return outcome{}
	}
	return s.readWord(r, words[place].start, stated)
}

var redisPrompt = regexp.MustCompile(`(?::\d+(?:\[\d+\])?|redis)> \z`)

func isAfterRedisPrompt(before string) bool {
	if strings.HasSuffix(before, "> ") {
		return redisPrompt.MatchString(before)
	}
	return startOfCommand(before, "redis-cli") >= 0 || startOfCommand(before, "valkey-cli") >= 0
}

// readRedisAuth reads the arguments of AUTH [USER] PASSWORD.
func (s site) readRedisAuth(r *reader, at int) outcome {
	e := hinted
	switch {
	case isAfterRedisPrompt(s.before):
		e = stated
	case !s.isCapitals() || !s.isFirst():
		return outcome{}
	}
	words := s.operands(r, at)
	if len(words) == 0 || len(words) > 2 {
		return outcome{}
	}
	password := words[len(words)-1]
	text := password.text(r)
	if e == hinted && text == strings.ToUpper(text) && !isNumber(text) { // a mechanism of SMTP, such as CRAM-MD5
		return outcome{}
	}
	s.name = name{kind: Password, strength: strong}
	return s.readWord(r, password.start, e)
}
