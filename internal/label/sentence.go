package label

import (
	"regexp"
	"strings"
)

// connectives come between a label and its value in a sentence or a table.
var connectives = []string{"is:", "is ", "was ", "ist ", "ist:", "lautet ", "lautet:", "- ", "es ", "est ", "é ", "è ", "— ", "是:", "是", "为:", "为", "為", "は", "는 ", "은 ", "| "}

var changesPassword = regexp.MustCompile(`(?i)\b(?:(?:re)?set|chang|updat)`)

var prepositions = []string{"for ", "of ", "(", "für ", "de ", "del ", "do ", "du ", "para ", "pour ", "от ", "для "}

var directives = setOf("requirepass masterauth rootpw bindpw auth_pass")

// readNextWord reads a value that no sign joins to its label: after a flag, in SQL, in a .netrc, or in a sentence.
func (s site) readNextWord(r *reader, at int) outcome {
	if s.quoted {
		return outcome{}
	}
	i := r.skipSpaces(at)
	switch {
	case s.text == "htpasswd" && r.at(i) == '-':
		return s.readHtpasswd(r, i)
	case strings.EqualFold(s.text, "auth") && i > at:
		if out := s.readRedisAuth(r, i); !out.isNothing() {
			return out
		}
	}
	if end := r.after(i, connectives...); end > i {
		return s.readWord(r, r.skipSpaces(end), hinted)
	}
	if r.has(i, "to ") && changesPassword.MatchString(s.before) {
		return s.readWord(r, i+len("to "), hinted)
	}
	needsNoSpace := s.foreign && isAlphanumeric(r.at(i)) // as in Chinese
	if i == at && !needsNoSpace {
		return outcome{}
	}
	if s.kind == Password && r.hasAny(i, prepositions...) {
		return s.readAfterOwner(r, i)
	}

	isNetrc := s.text == "password" && followsNetrcEntry(r, s.start)
	isDockerfile := strings.HasSuffix(s.before, "ENV ") && s.isFirst()
	if s.isFlag() || isNetrc || isDockerfile || directives[s.text] && s.isFirst() {
		return s.readWord(r, i, stated)
	}
	_, _, isLiteral := openQuote(r, i)
	if strings.HasSuffix(s.before, "define ") || isLiteral && s.kind == Password && isInSQL(s) {
		return s.readLiteral(r, i, stated)
	}
	if s.strength < chosen || s.kind == Cookie {
		return outcome{}
	}
	// "the password Tr0ut-91", but not "password sha256".
	switch {
	case s.kind != Password:
		s.strength = possible
	case i > at:
		s.strength = issued
	}
	return s.readWord(r, i, hinted)
}

// readAfterOwner reads the rest of "Password for admin: …" and SET PASSWORD FOR app = '…'.
func (s site) readAfterOwner(r *reader, at int) outcome {
	const maxOwner = 48
	for i := at; i < at+maxOwner && r.at(i) >= ' ' && !r.hasAny(i, ". ", ", ", `\n`, `"`); i++ {
		if end := r.after(i, ": ", " = ", " is "); end > i {
			s.strength = issued
			return s.readWord(r, end, hinted)
		}
	}
	return outcome{}
}

var (
	netrcEntry = regexp.MustCompile(`(?:machine|login)[ \t]+[^\s\\]+(?:\s|\\[nrt])+\z`)
	netrcStart = regexp.MustCompile(`(?:\A|\n|\\n|")(?:machine[ \t]|default\s)`)
	sqlAccount = regexp.MustCompile(`(?i)\b(?:create|alter) (?:user|role|login)\b|\b(?:with|login|encrypted) +\z`)
)

func followsNetrcEntry(r *reader, at int) bool {
	before := r.slice(at-maxLine, at)
	return (strings.Contains(before, "machine") || strings.Contains(before, "default")) && netrcEntry.MatchString(before) && netrcStart.MatchString(before)
}

func isInSQL(s site) bool { return s.text == "PASSWORD" || sqlAccount.MatchString(s.before) }

// readIdentifiedBy reads the rest of SQL's IDENTIFIED [WITH plugin] BY '…'.
func readIdentifiedBy(r *reader, at int) outcome {
	start := at - len("identified ")
	i := at
	if r.has(i, "with ") {
		i = r.skipToText(skipClosingQuote(r, r.skipWord(skipClosingQuote(r, i+len("with ")))))
	}
	if !r.has(i, "by ") {
		return outcome{}
	}
	s := site{name: name{kind: Password, strength: chosen}, line: lineBefore(r, start)}
	isSQL := isUpper(r.at(at-2)) || sqlAccount.MatchString(s.before) || strings.Contains(s.before, "@'")
	if !isSQL {
		return outcome{}
	}
	i = r.skipToText(i + len("by "))
	if _, _, quoted := openQuote(r, i); quoted {
		return s.readLiteral(r, i, stated)
	}
	return s.readWord(r, i, hinted)
}
