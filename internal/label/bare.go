package label

import (
	"strings"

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
	isMalformedPassword := s.kind == Password && isMalformed(text)
	isNoCode := isMalformedPassword || isGenerated(text)
	if isNoCode && s.endsItsLine(r, whole) && !s.startsForm(r, at) {
		return s.judge(r, whole, assigned, nil)
	}
	return s.readAmongOthers(r, at)
}

// readAmongOthers reads a value that need not have its line.
func (s site) readAmongOthers(r *reader, at int) outcome {
	out := s.readDelimited(r, at)
	if !out.isNothing() {
		return out
	}
	// What reads as code or as several fields may yet be a generator's password.
	if !s.isAssignedTightly() || !s.startsOwnWord() {
		return outcome{}
	}
	if s.previous() == ',' || r.is(at, "&;") {
		return outcome{}
	}
	whole := measure(r, at, s.wholeWord())
	if !isGenerated(whole.text(r)) {
		return outcome{}
	}
	word := measure(r, at, s.word())
	if r.at(word.end) == '&' {
		return outcome{}
	}
	return s.judge(r, whole, hinted, nil)
}

// startsOwnWord reports whether the label starts its line, or follows a space and is no field of an object.
func (s site) startsOwnWord() bool {
	if s.before == "" {
		return true
	}
	return strings.HasSuffix(s.before, " ") && !strings.Contains(s.text, ".")
}

// isAssignedTightly reports whether the value follows an equals sign with no space.
func (s site) isAssignedTightly() bool { return s.sign == "=" && !s.spaced }

// isInSettingsFile reports whether the label starts a line as in an env file, YAML, INI or properties.
func (s site) isInSettingsFile() bool {
	if !s.isFirst() {
		return false
	}
	if s.isConnectionKeyword() && isUpper(s.text[0]) {
		return false
	}
	switch s.sign {
	case "=":
		return s.isShellVariable() || s.spaced || !s.isIndented()
	case ":":
		return s.spaced
	}
	return false
}

// startsForm reports whether other fields follow the value at an offset, as in password=…&user=app.
func (s site) startsForm(r *reader, at int) bool {
	if s.spaced || s.isShellVariable() || s.isProperty() {
		return false
	}
	end := measure(r, at, s.word()).end
	return r.is(end, "&,;") && isLetter(r.at(end+1))
}

// isProperty reports whether the label is set as in a properties file: db.password=….
func (s site) isProperty() bool {
	owner, _, isDotted := strings.Cut(s.text, ".")
	isOwnField := owner == "this" || owner == "self"
	if !isDotted || isOwnField {
		return false
	}
	return s.sign == "=" && s.isFirst()
}

// withLastMarks extends a password over the punctuation after it, unless the text around has a use for that.
func (s site) withLastMarks(r *reader, out outcome) outcome {
	if out.isNothing() || out.unfinished || s.kind != Password {
		return out
	}
	out.end = s.withStrayMarks(r, out.end)
	marks := extent{end: r.skipAny(out.end, maxWord, ",;.")}
	ownsLine := s.isInSettingsFile() && !s.isCaption() && s.endsItsLine(r, marks)
	if ownsLine {
		out.end = marks.end
		return out
	}
	endsField := s.isAmongSpacedFields() && r.at(marks.end) <= ' '
	if endsField && hasOddSigns(r.slice(out.start, out.end)) {
		out.end = marks.end
	}
	return out
}

// isAmongSpacedFields reports whether only spaces part the label from its neighbours, as in a command or a log's line.
func (s site) isAmongSpacedFields() bool {
	isField := s.isFlag() || s.isAssignedTightly()
	return isField && strings.HasSuffix(s.before, " ") && !strings.ContainsAny(s.before, ",;")
}

// hasOddSigns reports whether text is from a generator that uses punctuation too.
func hasOddSigns(text string) bool {
	return strings.ContainsAny(text, "!#$%^&*()[]{}<>?|~") && placeholder.IsScrambled(text)
}

// readDelimited goes by a value's surroundings to say where it ends, and whether it could be code.
func (s site) readDelimited(r *reader, at int) outcome {
	word := measure(r, at, s.word())
	if s.sign == "%3d" { // in a query within a query
		word = measure(r, at, endingAlsoAt(s.word(), startsEncodedAmpersand))
	}
	text := word.text(r)
	if r.needsMore || text == "" || s.isExpression(text) {
		return outcome{}
	}
	isNextField := s.spaced && s.isInBraces() && startsField(r, at, ":") // so the value is empty
	if isNextField {
		return outcome{}
	}

	if setting, ok := s.asSetting(r, at); ok {
		return s.judge(r, setting, certain, nil)
	}
	if s.isInQuery(r, word.end) {
		return s.judge(r, word, s.evidenceInQuery(), nil)
	}

	ownsLine := s.isFirst() && !s.quoted && !s.isFlag()
	if ownsLine && s.goesOnPastMark(r, word.end) {
		word = measure(r, at, s.wholeWord())
	}
	isPrinted := s.sign == ":" && !s.spaced && s.isInBraces()
	mayHoldSpaces := ownsLine || isPrinted
	if mayHoldSpaces && s.strength == strong && !isCommon(text) {
		if phrase, ok := s.asPhrase(r, word); ok {
			return s.judge(r, phrase, s.evidenceOfBare(r, phrase), nil)
		}
	}
	return s.judge(r, word, s.evidenceOfBare(r, word), nil)
}

func startsEncodedAmpersand(r *reader, i int) bool { return r.has(i, "%26") }

// goesOnPastMark reports whether the punctuation at i is part of a value that has its line. In
// code, a comma or a semicolon there would end the value.
func (s site) goesOnPastMark(r *reader, i int) bool {
	if s.isShellVariable() {
		return true
	}
	if s.isProperty() && isLetter(r.at(i+1)) {
		return true
	}
	return !r.is(i, ",;")
}

// isShellVariable reports whether the label is set as in an env file or on a command line, where a value is never code.
func (s site) isShellVariable() bool {
	return s.isAssignedTightly() && (s.isCapitals() || s.isFlag())
}

// isExpression reports whether a value without quotes is code.
func (s site) isExpression(text string) bool {
	if s.isShellVariable() {
		return isCodeInShell(text)
	}
	isDeclaration := s.sign == ":=" && !s.isCapitals() // in Go, not in a makefile
	if isDeclaration || isCode(text) {
		return true
	}
	return !s.isFirst() && minified.MatchString(text)
}

// isCodeInShell reports whether text is so plainly code that it is no password even in an env file.
func isCodeInShell(text string) bool {
	isObject := strings.HasPrefix(text, "{") && !hasDigit(text)
	isJSON := strings.Contains(text, `":`)
	if isObject || isJSON || call.MatchString(text) {
		return true
	}
	return isField(text) && !hasDigit(text) && strings.Contains(text, "_") // as settings.DB_PASSWORD
}

// isConnectionKeyword reports whether the label is spelt as in a connection string.
func (s site) isConnectionKeyword() bool {
	isKeyword := strings.EqualFold(s.text, "password") || strings.EqualFold(s.text, "pwd")
	if !isKeyword || s.sign != "=" {
		return false
	}
	return !s.spaced || isUpper(s.text[0])
}

// asSetting returns the value if it is in a connection string such as Server=db;Password=a b;Uid=app.
func (s site) asSetting(r *reader, at int) (value extent, ok bool) {
	if !s.isConnectionKeyword() {
		return extent{}, false
	}
	value = measure(r, at, s.setting())
	followsSetting := s.previous() == ';' && strings.Contains(s.before, "=")
	isAmongSettings := followsSetting || startsSetting(r, value.end)
	return value, isAmongSettings && !isPath(value.text(r))
}

// readBraced reads a value as ODBC quotes it: PWD={a;b}. Without a setting beside it, it is a template's.
func (s site) readBraced(r *reader, at int) outcome {
	value := measure(r, at, quote{mark: "}"}.inside)
	isAmongSettings := s.previous() == ';' || startsSetting(r, value.end+1)
	if !isAmongSettings || placeholder.IsBlank("{"+value.text(r)+"}") {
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
	if !s.spaced && s.isAmongParameters(r, end) {
		return true
	}
	return s.text == "password" && s.isAmongLibpqKeywords(r, end)
}

func (s site) isAmongParameters(r *reader, end int) bool {
	if strings.HasSuffix(s.before, "?") || strings.HasSuffix(s.before, "&") {
		return true
	}
	return r.at(end) == '&' && !s.isShellVariable() && !s.isProperty()
}

func (s site) isAmongLibpqKeywords(r *reader, end int) bool {
	last := s.lastWord()
	for _, keyword := range libpqKeywords {
		followsKeyword := strings.HasPrefix(last, keyword) && !strings.HasSuffix(last, ",")
		if followsKeyword || r.has(end, " "+keyword) {
			return true
		}
	}
	return false
}

func (s site) evidenceInQuery() evidence {
	if s.isConnectionKeyword() {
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
		isSentence := isCommon(next) && !s.isShellVariable()
		if isArgument || isSentence {
			return extent{}, false
		}
	}
	return phrase, true
}

// endsItsLine reports whether no more than a comment follows a value.
func (s site) endsItsLine(r *reader, value extent) bool {
	next := r.skipSpaces(value.end)
	if value.unfinished || r.endsLine(next) {
		return true
	}
	return r.at(next) == '#' || s.closesString(r, next)
}

// isGenerated reports whether the rest of a line is a generator's password, and not a field of a literal in code.
func isGenerated(text string) bool {
	endsAsCode := strings.HasSuffix(text, ",") || strings.HasSuffix(text, ";")
	return !endsAsCode && placeholder.IsScrambled(text) && !isCode(text)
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
	isInOtherScript := s.foreign && !isLetter(s.text[0])
	isCapitalised := s.text != strings.ToLower(s.text) && !s.isCapitals()
	isIdentifier := strings.ContainsAny(s.text, "-_")
	return isInOtherScript || (isCapitalised && !isIdentifier)
}

// evidenceOfBare says whether a plain word would be a value here, and not a variable, a type or prose.
func (s site) evidenceOfBare(r *reader, value extent) evidence {
	if s.isShellVariable() {
		isKeywordArgument := s.isIndented() && r.is(value.end-1, ",)")
		if !isKeywordArgument {
			return assigned
		}
	}
	if !s.isFirst() || !s.endsItsLine(r, value) || s.quoted {
		return hinted
	}
	if s.statesValue(value.text(r)) {
		return stated
	}
	return hinted
}

// statesValue reports whether a line with only the label and text reads as a setting.
func (s site) statesValue(text string) bool {
	isCaption := s.isCaption()
	couldBeSentence := s.foreign || strings.Contains(text, " ")
	if isCaption && couldBeSentence {
		return false
	}
	switch {
	case s.sign == ":" && s.spaced:
		if text == strings.ToLower(text) {
			return true
		}
		return !isCaption && !s.couldBeType(text)
	case s.sign == "=":
		couldBeCode := s.spaced && (s.isCapitals() || strings.ContainsAny(text, "_ "))
		return !s.isIndented() && !couldBeCode
	}
	return false
}
