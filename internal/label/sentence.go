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
	return s.readAdjacentWord(r, i, i > at)
}

// readAdjacentWord reads the word at i, which follows the label with nothing between them but spaces, if that.
func (s site) readAdjacentWord(r *reader, i int, isSpaced bool) outcome {
	isNetrc := s.text == "password" && followsNetrcEntry(r, s.start)
	isDockerfile := strings.HasSuffix(s.before, "ENV ") && s.isFirst()
	isDirective := directives[s.text] && s.isFirst()
	isInConfiguration := isNetrc || isDockerfile || isDirective
	if s.isFlag() || isInConfiguration {
		return s.readWord(r, i, stated)
	}
	isSQLPassword := startsLiteral(r, i) && s.kind == Password && isInSQL(s)
	if isSQLPassword || strings.HasSuffix(s.before, "define ") {
		return s.readLiteral(r, i, stated)
	}
	if s.strength < strong || s.kind == Cookie {
		return outcome{}
	}
	// "the password Tr0ut-91", but not "password sha256".
	switch {
	case s.kind != Password:
		s.strength = weak
	case isSpaced:
		s.strength = medium
	}
	return s.readWord(r, i, hinted)
}

// readAfterOwner reads the rest of "Password for admin: …" and SET PASSWORD FOR app = '…'.
func (s site) readAfterOwner(r *reader, at int) outcome {
	const maxOwner = 48
	for i := at; i < at+maxOwner; i++ {
		endsClause := !isInLine(r.at(i)) || r.hasAny(i, ". ", ", ", `\n`, `"`)
		if endsClause {
			break
		}
		if end := r.after(i, ": ", " = ", " is "); end > i {
			s.strength = medium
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
	if !strings.Contains(before, "machine") && !strings.Contains(before, "default") { // spares most text the patterns
		return false
	}
	return netrcEntry.MatchString(before) && netrcStart.MatchString(before)
}

func isInSQL(s site) bool { return s.text == "PASSWORD" || sqlAccount.MatchString(s.before) }

// readIdentifiedBy reads the rest of SQL's IDENTIFIED [WITH plugin] BY '…'.
func readIdentifiedBy(r *reader, at int) outcome {
	start := at - len("identified ")
	i := at
	if r.has(i, "with ") {
		plugin := skipQuote(r, i+len("with "))
		pluginEnd := skipQuote(r, r.skipWord(plugin))
		i = r.skipToText(pluginEnd)
	}
	if !r.has(i, "by ") {
		return outcome{}
	}
	s := site{name: name{kind: Password, strength: strong}, line: lineBefore(r, start)}
	isSQL := isUpper(r.at(at-2)) || sqlAccount.MatchString(s.before) || strings.Contains(s.before, "@'")
	if !isSQL {
		return outcome{}
	}
	i = r.skipToText(i + len("by "))
	if startsLiteral(r, i) {
		return s.readLiteral(r, i, stated)
	}
	return s.readWord(r, i, hinted)
}
