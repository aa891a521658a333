package label

import "strings"

// readElement reads the text of an XML element that the label names.
func (s site) readElement(r *reader, at int) outcome {
	start := s.start
	if r.at(start-1) == ':' {
		start = r.skipBack(start-1, isWordByte)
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
		inSection := until(func(r *reader, i int) bool { return r.has(i, "]]>") })
		return s.judge(r, measure(r, start, inSection), stated, nil)
	}
	inText := until(func(r *reader, i int) bool {
		if r.at(i) == '<' {
			return true
		}
		return s.escaped && r.afterNewline(i) > i
	})
	value := measure(r, at, inText)
	if !value.unfinished && !r.has(r.skipToText(value.end), endTag) {
		return s.readTruncatedElement(r, value)
	}
	if s.isHeader() {
		return s.readHeader(r, at, inText, nil)
	}
	return s.judge(r, value, stated, nil)
}

// readTruncatedElement judges a word that has no end tag because the text, or its string, ends there.
func (s site) readTruncatedElement(r *reader, value extent) outcome {
	word := measure(r, value.start, s.wholeWord())
	endsText := r.at(word.end) == 0 || s.isInside(r.at(word.end))
	if !endsText || r.at(value.start-1) != '>' {
		return outcome{}
	}
	return s.judge(r, word, hinted, nil)
}

// followsNameField reports whether the label is itself the value of a field, after "name": " or <key>.
func (s site) followsNameField(r *reader) bool {
	isPadding := func(c byte) bool { return isQuote(c) || isSpace(c) || isBackslash(c) }
	i := r.skipBack(s.start, isParameterByte)
	i = r.skipBack(i, isPadding)
	if !r.is(i-1, ":=>") {
		return false
	}
	i = r.skipBack(i-1, isPadding)
	return r.has(i-len("name"), "name") || r.has(i-len("key"), "key")
}

// readPair reads a setting whose name and value are two fields: {"name": "DB_PASSWORD", "value": "…"}.
func (s site) readPair(r *reader, at int) outcome {
	if s.quoted && strings.HasSuffix(s.before, "variable ") && r.has(at, " {") { // of Terraform
		return s.readValueField(r, at+len(" {"))
	}
	endsField := s.quoted || endsUnquotedField(r, at)
	if !endsField || !s.followsNameField(r) {
		return outcome{}
	}
	if s.quoted && r.at(at) == '>' {
		if out := s.readElementText(r, at+1, "</"); !out.isNothing() {
			return out
		}
	}
	return s.readValueField(r, at)
}

func endsUnquotedField(r *reader, i int) bool {
	return r.is(i, "<,") || r.endsLine(i) || r.has(i, " value:")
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
		sign := r.skipSpaces(skipQuote(r, end))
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
	sign := r.skipSpaces(skipQuote(r, at))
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

	afterComma := r.after(value.end+q.size(), ",")
	field := skipQuote(r, r.skipToText(afterComma))
	fieldEnd := r.after(field, "name", "key")
	if fieldEnd == field {
		return outcome{}
	}
	sign = r.skipSpaces(skipQuote(r, fieldEnd))
	if !r.is(sign, ":=") {
		return outcome{}
	}
	label := skipQuote(r, r.skipSpaces(sign+1))
	labelEnd := r.skip(label, maxWord, isParameterByte)
	s := site{name: name{text: r.slice(label, labelEnd)}}
	s.kind, s.strength = classify(s.text, "")
	if s.strength == none {
		return outcome{}
	}
	return s.readString(r, q, start, stated, nil)
}
