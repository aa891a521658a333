package label

import (
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// readBare reads a value without quotes after a sign.
func (s site) readBare(r *reader, at int) outcome {
	if s.quoted {
		return s.readDelimited(r, at)
	}
	return s.withLastMarks(r, s.readUnquoted(r, at))
}

// readUnquoted allows for a password that holds any of the marks that end other values.
// It is taken whole where it has its line, or nothing else fits.
func (s site) readUnquoted(r *reader, at int) outcome {
	if !s.isInSettingsFile() {
		return s.readAmongOthers(r, at)
	}
	whole := measure(r, at, s.wholeWord())
	text := whole.text(r)
	isPassword := isGenerated(text) || s.kind == Password && isMalformed(text)
	if isPassword && s.endsItsLine(r, whole) && !s.startsForm(r, at) {
		return s.judge(r, whole, assigned, nil)
	}
	return s.readAmongOthers(r, at)
}

// readAmongOthers reads a value that need not have its line.
func (s site) readAmongOthers(r *reader, at int) outcome {
	out := s.readDelimited(r, at)
	isAssigned := s.sign == "=" && !s.spaced
	startsWord := s.before == "" || strings.HasSuffix(s.before, " ") && !strings.Contains(s.text, ".")
	if !out.isNothing() || !isAssigned || !startsWord || s.previous() == ',' || r.is(at, "&;") {
		return out
	}
	whole := measure(r, at, s.wholeWord())
	if !isGenerated(whole.text(r)) || r.at(measure(r, at, s.word()).end) == '&' {
		return outcome{}
	}
	return s.judge(r, whole, hinted, nil)
}

// isInSettingsFile reports whether the label starts a line as in an env file, YAML, INI or properties.
func (s site) isInSettingsFile() bool {
	if !s.isFirst() || s.isSetting() && isUpper(s.text[0]) {
		return false
	}
	return s.isVariable() || s.sign == "=" && (s.spaced || !s.isIndented()) || s.sign == ":" && s.spaced
}

// startsForm reports whether other fields follow the value at an offset, as in password=…&user=app.
func (s site) startsForm(r *reader, at int) bool {
	if s.spaced || s.isVariable() || s.isProperty() {
		return false
	}
	end := measure(r, at, s.word()).end
	return r.is(end, "&,;") && isLetter(r.at(end+1))
}

// isProperty reports whether the label is set as in a properties file: db.password=….
func (s site) isProperty() bool {
	owner, _, isDotted := strings.Cut(s.text, ".")
	return s.sign == "=" && isDotted && owner != "this" && owner != "self" && s.isFirst()
}

// withLastMarks extends a password over the punctuation after it, unless the text around has a use for that.
func (s site) withLastMarks(r *reader, out outcome) outcome {
	if out.isNothing() || out.unfinished || s.kind != Password {
		return out
	}
	out.end = s.withStrayMarks(r, out.end)
	marks := extent{end: r.skip(out.end, maxWord, func(c byte) bool { return strings.IndexByte(",;.", c) >= 0 })}
	ownsLine := s.isInSettingsFile() && !s.isCaption() && s.endsItsLine(r, marks)
	if ownsLine || s.isAmongSpacedFields() && r.at(marks.end) <= ' ' && hasOddSigns(r.slice(out.start, out.end)) {
		out.end = marks.end
	}
	return out
}

// isAmongSpacedFields reports whether only spaces part the label from its neighbours, as in a command or a log's line.
func (s site) isAmongSpacedFields() bool {
	isField := s.isFlag() || s.sign == "=" && !s.spaced
	return isField && strings.HasSuffix(s.before, " ") && !strings.ContainsAny(s.before, ",;")
}

// hasOddSigns reports whether text is from a generator that uses punctuation too.
func hasOddSigns(text string) bool {
	return strings.ContainsAny(text, "!#$%^&*()[]{}<>?|~") && placeholder.IsScrambled(text)
}

// readDelimited goes by a value's surroundings to say where it ends, and whether it could be code.
func (s site) readDelimited(r *reader, at int) outcome {
	word := measure(r, at, s.word())
	if s.sign == "%3d" {
		word = measure(r, at, either(s.word(), func(r *reader, i int) bool { return r.has(i, "%26") }))
	}
	text := word.text(r)
	if r.starved || text == "" || s.isExpression(text) || s.spaced && s.isInBraces() && startsField(r, at, ":") {
		return outcome{}
	}

	if setting, ok := s.asSetting(r, at); ok {
		return s.judge(r, setting, certain, nil)
	}
	if s.isInQuery(r, word.end) {
		return s.judge(r, word, s.evidenceInQuery(), nil)
	}
	ownsLine := s.isFirst() && !s.quoted && !s.isFlag()
	if ownsLine && (s.isVariable() || s.isProperty() && isLetter(r.at(word.end+1)) || !r.is(word.end, ",;")) {
		word = measure(r, at, s.wholeWord())
	}
	isPrinted := s.sign == ":" && !s.spaced && s.isInBraces()
	if s.strength == chosen && (ownsLine || isPrinted) && !isCommon(text) {
		if phrase, ok := s.asPhrase(r, word); ok {
			return s.judge(r, phrase, s.evidenceOfBare(r, phrase), nil)
		}
	}
	return s.judge(r, word, s.evidenceOfBare(r, word), nil)
}

// either is the syntax s, with one more way to end.
func either(s syntax, ends func(r *reader, i int) bool) syntax {
	return func(r *reader, i int) int {
		if ends(r, i) {
			return 0
		}
		return s(r, i)
	}
}

// isVariable reports whether the label is set as in an env file or on a command line, where a value is never code.
func (s site) isVariable() bool {
	return s.sign == "=" && !s.spaced && (s.isCapitals() || s.isFlag())
}

func (s site) isExpression(text string) bool {
	if s.isVariable() {
		isObject := strings.HasPrefix(text, "{") && !strings.ContainsFunc(text, unicode.IsDigit) || strings.Contains(text, `":`)
		return isObject || call.MatchString(text) || isField(text) && !strings.ContainsFunc(text, unicode.IsDigit) && strings.Contains(text, "_")
	}
	isDeclaration := s.sign == ":=" && !s.isCapitals() // in Go, not in a makefile
	return isDeclaration || isCode(text) || !s.isFirst() && minified.MatchString(text)
}

// isSetting reports whether the label is spelt as in a connection string.
func (s site) isSetting() bool {
	isKeyword := strings.EqualFold(s.text, "password") || strings.EqualFold(s.text, "pwd")
	return isKeyword && s.sign == "=" && (!s.spaced || isUpper(s.text[0]))
}

// asSetting returns the value if it is in a connection string such as Server=db;Password=a b;Uid=app.
func (s site) asSetting(r *reader, at int) (value extent, ok bool) {
	if !s.isSetting() {
		return extent{}, false
	}
	value = measure(r, at, s.setting())
	followsSetting := s.previous() == ';' && strings.Contains(s.before, "=")
	return value, (followsSetting || startsSetting(r, value.end)) && !isPath(value.text(r))
}

// readBraced reads a value as ODBC quotes it: PWD={a;b}. Without a setting beside it, it is a template's.
func (s site) readBraced(r *reader, at int) outcome {
	value := measure(r, at, quote{mark: "}"}.inside)
	if s.previous() != ';' && !startsSetting(r, value.end+1) || placeholder.IsBlank("{"+value.text(r)+"}") {
		return outcome{}
	}
	return s.judge(r, value, certain, nil)
}

var libpqKeywords = []string{"host=", "hostaddr=", "port=", "user=", "dbname=", "sslmode="}

// isInQuery reports whether the value that ends at an offset is in a query, a form, or a connection string of libpq.
func (s site) isInQuery(r *reader, end int) bool {
	if s.sign != "=" {
		return false
	}
	followsParameter := strings.HasSuffix(s.before, "?") || strings.HasSuffix(s.before, "&")
	if !s.spaced && (followsParameter || r.at(end) == '&' && !s.isVariable() && !s.isProperty()) {
		return true
	}
	if s.text != "password" {
		return false
	}
	last := s.lastWord()
	for _, keyword := range libpqKeywords {
		if strings.HasPrefix(last, keyword) && !strings.HasSuffix(last, ",") || r.has(end, " "+keyword) {
			return true
		}
	}
	return false
}

func (s site) evidenceInQuery() evidence {
	if s.isSetting() {
		return certain
	}
	return stated
}

var programs = setOf(`psql pg_dump pg_dumpall pg_restore mysql mysqldump redis-cli docker npm npx node yarn pnpm python python3 go make cargo java bash sh
	sudo curl git gh ssh sshpass bundle rails rake php terraform kubectl helm restic uv pytest exec env`)

// asPhrase extends a word over the rest of its line, unless that is a command or a sentence about it.
func (s site) asPhrase(r *reader, word extent) (phrase extent, ok bool) {
	if word.unfinished || !isSpace(r.at(word.end)) {
		return extent{}, false
	}
	phrase = measure(r, word.start, s.phrase())
	rest := strings.Fields(r.slice(word.end, phrase.end))
	if len(rest) == 0 || programs[rest[0]] {
		return extent{}, false
	}
	for _, next := range rest {
		isArgument := strings.IndexByte("-./$~\"'", next[0]) >= 0 || strings.Contains(next, "/")
		if isArgument || isCommon(next) && !s.isVariable() {
			return extent{}, false
		}
	}
	return phrase, true
}

// endsItsLine reports whether no more than a comment follows a value.
func (s site) endsItsLine(r *reader, value extent) bool {
	next := r.skipSpaces(value.end)
	return value.unfinished || r.endsLine(next) || r.at(next) == '#' || s.closesString(r, next)
}

// isGenerated reports whether the rest of a line is a generator's password, and not a field of a literal in code.
func isGenerated(text string) bool {
	return placeholder.IsScrambled(text) && !isCode(text) && !strings.HasSuffix(text, ",") && !strings.HasSuffix(text, ";")
}

var typeWords = setOf("field type like str string text bytes array list value input option optional error config provider")

// couldBeType reports whether text could be the annotation in "password: SecretStr".
func (s site) couldBeType(text string) bool {
	words := placeholder.Words(text)
	if len(words) == 0 || typeWords[words[len(words)-1]] {
		return true
	}
	return s.kind != Password && !s.isCapitals() && !strings.Contains(s.text, "-")
}

// isCaption reports whether the label is spelt as for a person to read.
func (s site) isCaption() bool {
	return s.text != strings.ToLower(s.text) && !s.isCapitals() && !strings.ContainsAny(s.text, "-_") || s.foreign && !isLetter(s.text[0])
}

// evidenceOfBare says whether a plain word would be a value here, and not a variable, a type or prose.
func (s site) evidenceOfBare(r *reader, value extent) evidence {
	if s.isVariable() && (!s.isIndented() || !r.is(value.end-1, ",)")) {
		return assigned
	}
	if !s.isFirst() || !s.endsItsLine(r, value) || s.quoted {
		return hinted
	}
	text := value.text(r)
	isCaption := s.isCaption()
	couldBeCode := s.spaced && (s.isCapitals() || strings.ContainsAny(text, "_ "))
	switch {
	case isCaption && (s.foreign || strings.Contains(text, " ")):
		return hinted
	case s.sign == ":" && s.spaced && (text == strings.ToLower(text) || !isCaption && !s.couldBeType(text)):
		return stated
	case s.sign == "=" && !s.isIndented() && !couldBeCode:
		return stated
	}
	return hinted
}
