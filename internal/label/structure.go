package label

import (
	"regexp"
	"strings"
)

// readList reads the next item of a list in brackets.
func (s site) readList(r *reader, at int) outcome {
	at = r.skipToText(at)
	q, start, quoted := openQuote(r, at)
	if !quoted {
		return s.readPrintedList(r, at)
	}
	afterItem := func(r *reader, end int) outcome {
		comma := r.skipToText(end + q.size())
		if !q.standsAt(r, end) || r.at(comma) != ',' {
			return outcome{}
		}
		return outcome{resume: comma + 1, next: s.readList}
	}
	out := s.readString(r, q, start, hinted, afterItem)
	if !out.isNothing() {
		return out
	}
	item := measure(r, start, q.inside)
	if s.isPasswordInList(item.text(r)) {
		return item.masked(s.kind, afterItem)
	}
	if item.unfinished || strings.ContainsAny(item.text(r), "=:") { // it may hold a label of its own
		return outcome{}
	}
	return afterItem(r, item.end)
}

// isPasswordInList is for data such as {"passwords": ["sunshine"]}. In code, such a list is often of messages or rules.
func (s site) isPasswordInList(text string) bool {
	return s.quoted && s.kind == Password && s.givesAway(text, stated)
}

// readPrintedList reads a list without quotes, as in Go's map[X-Api-Key:[abc]], or a number in a list of JSON.
func (s site) readPrintedList(r *reader, at int) outcome {
	if s.sign != ":" {
		return outcome{}
	}
	inList := either(s.wholeWord(), func(r *reader, i int) bool { return r.is(i, "],") })
	if s.isHeader() {
		return s.readHeader(r, at, inList, nil)
	}
	item := measure(r, at, inList)
	if isCode(item.text(r)) {
		return outcome{}
	}
	return s.judge(r, item, hinted, func(r *reader, end int) outcome {
		if !r.is(end, ", ") {
			return outcome{}
		}
		return outcome{resume: end + 1, next: s.readList}
	})
}

// skipYAMLProperties passes over an anchor or the tag of a string.
func skipYAMLProperties(r *reader, at int) int {
	end := r.after(at, "!!str", "!!binary")
	if r.at(at) == '&' {
		end = r.skipWord(at + 1)
	}
	if end > at && r.at(end) == ' ' {
		return r.skipSpaces(end)
	}
	return at
}

// nextIndented returns the start of the next line's text, if that is indented by more than depth.
func nextIndented(r *reader, at, depth int) (start int, ok bool) {
	line := r.afterNewline(at)
	start = r.skipSpaces(line)
	return start, line > at && start-line > depth && !r.endsLine(start)
}

// readBlock reads a block scalar of YAML.
func (s site) readBlock(r *reader, at int) outcome {
	depth := len(s.before)
	start, ok := nextIndented(r, at, depth)
	if !ok {
		return outcome{}
	}
	inLine := until(s.closesString)
	block := func(r *reader, i int) int {
		if next, ok := nextIndented(r, i, depth); ok {
			return next - i
		}
		return inLine(r, i)
	}
	value := measure(r, start, block)
	if r.starved || !s.givesAway(measure(r, start, inLine).text(r), stated) {
		return outcome{}
	}
	return value.masked(s.kind, nil)
}

// readNextLine reads a value that stands on the line after its label, or the items of a list in YAML.
func (s site) readNextLine(r *reader, at int) outcome {
	start := r.skipToText(at)
	if r.has(start, "- ") && s.sign == ":" {
		return s.readItem(r, start+len("- "))
	}
	if _, indented := nextIndented(r, at, len(s.before)); !indented && !s.quoted {
		return outcome{}
	}
	if q, inside, quoted := openQuote(r, start); quoted {
		value := measure(r, inside, q.inside)
		if q.isTriple() || r.at(value.end+q.size()) == ':' { // a docstring, or a key
			return outcome{}
		}
		return s.readLiteral(r, start, stated)
	}
	if r.at(start) == '[' && s.quoted {
		return s.readList(r, start+1)
	}
	return s.readLoneWord(r, start, nil)
}

func (s site) readItem(r *reader, at int) outcome {
	afterItem := func(r *reader, end int) outcome {
		next := r.skipToText(skipClosingQuote(r, end))
		if !r.has(next, "- ") {
			return outcome{}
		}
		return outcome{resume: next + len("- "), next: s.readItem}
	}
	if q, start, quoted := openQuote(r, at); quoted {
		return s.readString(r, q, start, hinted, afterItem)
	}
	return s.readLoneWord(r, at, afterItem)
}

// readLoneWord reads a word that has the rest of its line to itself.
func (s site) readLoneWord(r *reader, at int, then step) outcome {
	value := measure(r, at, s.wholeWord())
	text := value.text(r)
	isAlone := value.unfinished || r.endsLine(value.end) || s.closesString(r, value.end)
	if !isAlone || isCode(text) || strings.HasSuffix(text, ":") || strings.Contains(strings.TrimRight(text, "="), "=") {
		return outcome{}
	}
	return s.judge(r, value, hinted, then)
}

// readElement reads the text of an XML element that the label names.
func (s site) readElement(r *reader, at int) outcome {
	start := s.start
	if r.at(start-1) == ':' {
		start = r.skipBack(start-1, maxWord, isWordByte)
	}
	if r.at(start-1) != '<' || !r.is(at, "> ") {
		return outcome{}
	}
	tagEnd := r.skip(at, maxLine, func(c byte) bool { return c >= ' ' && c != '>' })
	if r.at(tagEnd) != '>' {
		return outcome{}
	}
	if inner := r.skipToText(tagEnd + 1); r.has(inner, "<value>") {
		return s.readElementText(r, inner+len("<value>"), "</")
	}
	return s.readElementText(r, tagEnd+1, "</"+r.slice(start, at))
}

// readElementText reads up to an end tag that starts as given.
func (s site) readElementText(r *reader, at int, endTag string) outcome {
	at = r.skipToText(at)
	if start := r.after(at, "<![CDATA["); start > at {
		return s.judge(r, measure(r, start, until(func(r *reader, i int) bool { return r.has(i, "]]>") })), stated, nil)
	}
	inText := until(func(r *reader, i int) bool { return r.at(i) == '<' || s.escaped && r.afterNewline(i) > i })
	value := measure(r, at, inText)
	if !value.unfinished && !r.has(r.skipToText(value.end), endTag) {
		return outcome{}
	}
	if s.isHeader() {
		return s.readHeader(r, at, inText, nil)
	}
	return s.judge(r, value, stated, nil)
}

// nameField matches what comes before a label that is itself the value of a field: "name": " or <key>.
var nameField = regexp.MustCompile(`(?i)(?:name|key)\\*["']?[ \t]*[:=>][ \t]*\\*["']?[\w/:.-]*\z`)

// readPair reads a setting whose name and value are two fields: {"name": "DB_PASSWORD", "value": "…"}.
func (s site) readPair(r *reader, at int) outcome {
	endsField := s.quoted || r.is(at, "<,") || r.endsLine(at) || r.has(at, " value:")
	if !endsField || !nameField.MatchString(r.slice(s.start-maxWord, s.start)) {
		return outcome{}
	}
	if s.quoted && r.at(at) == '>' {
		if out := s.readElementText(r, at+1, "</"); !out.isNothing() {
			return out
		}
	}
	return s.readValueField(r, at)
}

// readValueField looks for the field that has the value, among the others of the same object.
func (s site) readValueField(r *reader, at int) outcome {
	for i := at; i < at+maxLine; {
		if next := r.afterNewline(i); next > i {
			i = r.skipSpaces(next)
			if r.endsLine(i) || r.has(i, "- ") {
				break
			}
			continue
		}
		if r.at(i) == 0 || r.is(i, "{}") || r.has(i, "/>") {
			break
		}
		end := r.skipWord(i)
		if end == i {
			i++
			continue
		}
		sign := r.skipSpaces(skipClosingQuote(r, end))
		if r.is(sign, ":=>") && r.at(i-1) != '/' {
			switch strings.ToLower(r.slice(i, end)) {
			case "value", "parametervalue", "secretstring", "default", "string":
				return s.readField(r, i, sign)
			case "name", "key":
				return outcome{}
			}
		}
		i = end
	}
	return outcome{}
}

// readField reads the value of the field that starts at an offset as if it were the label's.
func (s site) readField(r *reader, start, sign int) outcome {
	if r.at(sign) == '>' {
		return s.readElementText(r, sign+1, "</")
	}
	s.quoted = isQuote(r.at(start - 1))
	s.start = start
	s.line = lineBefore(r, s.startWithQuote(r))
	return s.readAssignment(r, sign)
}

// readValueThenName reads a pair that has its value first: {"value": "…", "name": "DB_PASSWORD"}.
func readValueThenName(r *reader, at int) outcome {
	sign := r.skipSpaces(skipClosingQuote(r, at))
	if !r.is(sign, ":=") {
		return outcome{}
	}
	q, start, quoted := openQuote(r, r.skipSpaces(sign+1))
	if !quoted {
		return outcome{}
	}
	value := measure(r, start, q.inside)
	if value.unfinished {
		return outcome{}
	}

	field := skipClosingQuote(r, r.skipToText(r.after(value.end+q.size(), ",")))
	fieldEnd := r.after(field, "name", "key")
	if fieldEnd == field {
		return outcome{}
	}
	sign = r.skipSpaces(skipClosingQuote(r, fieldEnd))
	if !r.is(sign, ":=") {
		return outcome{}
	}
	label := skipClosingQuote(r, r.skipSpaces(sign+1))
	s := site{name: name{text: r.slice(label, r.skip(label, maxWord, func(c byte) bool { return isPathByte(c) || c == '/' }))}}
	s.kind, s.strength = classify(s.text, "")
	if s.strength == none {
		return outcome{}
	}
	return s.readString(r, q, start, stated, nil)
}
